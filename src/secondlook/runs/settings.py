"""A notebook's parameters, converted and checked before any work starts."""

import ast
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

import yaml
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from secondlook.errors import InputError, nearest

Profile = Literal["smoke", "quick", "full", "paper"]
PROFILES: tuple[str, ...] = get_args(Profile)

# The first line of a notebook's own parameters cell, and of the one that papermill adds.
OWN_CELL, INJECTED_CELL = "# Parameters.", "# Parameters\n"


def _as_list(value: Any) -> Any:
    """papermill passes `[3,4]` and `3,4` as text, and `3` as a number."""
    if isinstance(value, str):
        try:
            return yaml.safe_load(f"[{value.strip().removeprefix('[').removesuffix(']')}]")
        except yaml.YAMLError:
            raise ValueError("write a list like [3,4]") from None
    return value if isinstance(value, list | tuple) else [value]


def _folder_name(value: Any) -> Path:
    if not str(value).strip():
        raise ValueError("it is empty")
    return Path(str(value)).expanduser()


def _existing_folder(value: Any) -> Path:
    if (folder := _folder_name(value)).is_dir():
        return folder
    beside = [path.name for path in folder.parent.glob("[!.]*") if path.is_dir()]
    hint = f"; the nearest is '{folder.parent / nearest(folder.name, beside)}'" if beside else ""
    raise ValueError(f"there is no such folder{hint}")


AsList = BeforeValidator(_as_list)
InputFolder = Annotated[Path, BeforeValidator(_existing_folder)]


class StudySettings(BaseModel):
    """What every study takes. A study adds its paper's settings, and their value by profile."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
    study: ClassVar[str]
    image_folders: ClassVar[tuple[str, ...]] = ("data_dir",)
    by_profile: ClassVar[Mapping[str, Mapping[str, Any]]]

    profile: Profile = "quick"
    data_dir: InputFolder | None = None
    out_dir: Annotated[Path, BeforeValidator(_folder_name)]
    seed: int = Field(0, ge=0, lt=2**32)
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"

    @property
    def allows_substitutes(self) -> bool:
        return self.profile in ("smoke", "quick")

    @classmethod
    def resolve(cls, given: Mapping[str, Any]) -> Self:
        """The profile's settings, overridden by every given value that is not None."""
        refuse_unknown(given, cls.model_fields)
        values = {name: value for name, value in given.items() if value not in (None, "None")}
        profile = str(values.get("profile", "quick"))
        if profile not in PROFILES:
            raise InputError(
                f"There is no profile '{profile}'. Did you mean '{nearest(profile, PROFILES)}'? "
                f"The profiles are {', '.join(PROFILES)}."
            )
        try:
            return cls(**{"out_dir": Path("runs", cls.study), **cls.by_profile[profile], **values})
        except ValidationError as error:
            raise InputError(" ".join(map(_explain, error.errors()))) from None

    @classmethod
    def from_notebook(cls, namespace: Mapping[str, Any]) -> Self:
        """Resolve whatever the parameters cells assigned, misspelt names included."""
        names = {name for name in cls.model_fields if name in namespace}
        names |= assigned_parameters(namespace)
        return cls.resolve({name: namespace.get(name) for name in sorted(names)})

    def without_paths(self) -> dict[str, Any]:
        """The settings that bear on the results."""
        values = self.model_dump(mode="json")
        return {name: value for name, value in values.items() if not name.endswith("_dir")}

    @field_validator("*", mode="before")
    @classmethod
    def _no_truth_values_for_numbers(cls, value: Any, info: Any) -> Any:
        if isinstance(value, bool) and cls.model_fields[info.field_name].annotation is not bool:
            raise ValueError("it is not a yes-or-no setting")
        return value

    @model_validator(mode="after")
    def _data_is_only_read(self) -> Self:
        for name in self.image_folders:
            folder = getattr(self, name)
            if folder and self.out_dir.resolve().is_relative_to(folder.resolve()):
                raise ValueError(
                    f"out_dir '{self.out_dir}' is inside {name}, where its figures would be taken "
                    "for data. Choose another out_dir"
                )
        return self


def refuse_unknown(given: Iterable[str], known: Collection[str]) -> None:
    hints = [
        f"There is no parameter '{name}'. Did you mean '{nearest(name, known)}'?"
        for name in given
        if name not in known
    ]
    if hints:
        raise InputError(" ".join(hints))


def assigned_parameters(namespace: Mapping[str, Any]) -> set[str]:
    """The names that a running notebook's parameters cells assigned."""
    names: set[str] = set()
    for cell in reversed(namespace.get("In", [])):
        if cell.startswith((OWN_CELL, INJECTED_CELL)):
            names |= _assigned_names(cell)
        if cell.startswith(OWN_CELL):
            break
    return names


def _assigned_names(cell: str) -> set[str]:
    names = (node for node in ast.walk(ast.parse(cell)) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _explain(problem: Any) -> str:
    reason = problem["msg"].removeprefix("Value error, ")
    if not problem["loc"]:
        return f"{reason}."
    return (
        f"Bad value '{problem['input']}' for {problem['loc'][0]}: {reason[0].lower()}{reason[1:]}."
    )
