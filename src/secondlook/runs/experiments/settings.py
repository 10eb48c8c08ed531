"""The parameters of a chapter that is made of experiments."""

import re
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, model_validator

from secondlook._support.files import RESULTS
from secondlook.errors import listing
from secondlook.runs.experiments.plan import Plan, experiments_in, named
from secondlook.runs.settings import PROFILES, InputFolder, StudySettings, parameter

REFERENCE = "reference"
RECORDED_PROFILES = ("full", "paper")
# These say which experiments are run and shown, and change none of them.
CHOICES = {"experiments", "missing", "pictures"}


def _names(value: Any) -> Any:
    """`a,b` or `[a,b]`. YAML, which reads the other lists, gives `*` a meaning of its own."""
    return re.findall(r"[^\s,\[\]'\"]+", value) if isinstance(value, str) else value


class ExperimentSettings(StudySettings):
    """A study adds its own parameters, and its `plan`."""

    profiles = (REFERENCE, *PROFILES)

    profile: Literal["reference", "smoke", "quick", "full", "paper"] = parameter(  # type: ignore[assignment]
        "reference reads the recorded experiments; smoke, quick, full and paper train", "quick"
    )
    experiments: Annotated[list[str], BeforeValidator(_names)] = parameter(
        "run only these, and save them without tables; * in a name stands for anything", []
    )
    missing: bool = parameter("run only the experiments that are not recorded yet", False)
    experiments_dir: InputFolder | None = parameter(
        "the folder of such a limited run, whose experiments need not be trained again", None
    )
    pictures: bool = parameter("false leaves out the figures, and the prose on the reference", True)

    def plan(self) -> Plan:
        raise NotImplementedError

    @property
    def is_limited(self) -> bool:
        return bool(self.experiments) or self.missing

    @property
    def limited_folder(self) -> Path:
        """A folder beside `out_dir`, for experiments with these very settings."""
        name = f"{self.out_dir.absolute().name}-{self.profile}-experiments"
        if self.changed() or self.seed:
            name += "-" + sha256(repr(self.without_paths()).encode()).hexdigest()[:6]
        return self.out_dir.absolute().with_name(name)

    def without_paths(self) -> dict[str, Any]:
        values = super().without_paths()
        return {name: value for name, value in values.items() if name not in CHOICES}

    @classmethod
    def resolve(cls, given: Mapping[str, Any]) -> Self:
        settings = super().resolve(given)
        if settings.is_limited and given.get("out_dir") in (None, "None"):
            return super().resolve({**given, "out_dir": settings.limited_folder})
        return settings

    @classmethod
    def _defaults(cls, profile: str) -> dict[str, Any]:
        return super()._defaults("full" if profile == REFERENCE else profile)

    @model_validator(mode="after")
    def _choices_fit_the_profile(self) -> Self:
        if self.profile == REFERENCE:
            full = self.resolve({"profile": "full"})
            free = {"profile", "data_dir", "out_dir", "device", "pictures"}
            if changed := [n for n, value in self if n not in free and value != getattr(full, n)]:
                raise ValueError(
                    f"The reference profile reads recorded experiments, so {listing(changed)} "
                    "cannot be set. Use the profile quick or full"
                )
        elif self.missing and self.profile not in RECORDED_PROFILES:
            raise ValueError("Only full and paper are recorded, so missing needs one of those")
        if self.experiments_dir and self.experiments_dir.resolve().is_relative_to(RESULTS):
            raise ValueError("A live run never answers from results/. Use the reference profile")
        named(experiments_in(self.plan()), self.experiments)
        return self
