"""All that the commands need to know about one paper."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from secondlook._support.files import NOTEBOOKS
from secondlook.runs.settings import StudySettings

if TYPE_CHECKING:
    from secondlook.report.headlines import Headline
    from secondlook.runs.folder import RunFolder
    from secondlook.training.recipe import Recipe

Downloads = Mapping[str, Callable[[], Path]]  # by name, what fetches each and says where it is


@dataclass(frozen=True)
class Chapter:
    """A notebook, and the settings that it takes."""

    settings: type[StudySettings]

    @property
    def name(self) -> str:
        return self.settings.study

    @property
    def notebook(self) -> Path:
        return NOTEBOOKS / f"{self.name}.ipynb"


@dataclass(frozen=True)
class Study(Chapter):
    """The functions import what they need when they are called, so that commands start quickly."""

    gigabytes: float  # the most memory that the quick profile takes
    downloads: Callable[[], Downloads]  # all that the full profile needs
    headlines: Callable[[RunFolder], list[Headline]]  # a run's main numbers
    recipes: Mapping[str, Callable[[], Recipe]] = field(default_factory=dict)  # for `train`
    trial: Chapter | None = None  # for `try`
