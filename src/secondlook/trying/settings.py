"""What every notebook of `secondlook try` takes."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from secondlook.runs.settings import StudySettings, parameter


def _split_at_commas(value: Any) -> Any:
    """YAML, which reads the other lists, gives a colon a meaning of its own."""
    if isinstance(value, str):
        return [name.strip() for name in value.strip("[]").split(",")]
    return value


class TrySettings(StudySettings):
    """A study adds the sizes of its own trial."""

    candidates: Annotated[list[str], BeforeValidator(_split_at_commas)] = parameter(
        "what to try, such as [mine.py:first,mine.py:second]", []
    )
