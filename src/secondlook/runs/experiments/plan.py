"""What a chapter is to train. Its notebook says how."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

from secondlook.errors import InputError, nearest
from secondlook.evaluation.fidelity import Fidelity


@dataclass(frozen=True)
class Experiment:
    """One model, trained and scored on one fold of one split, with one seed.

    `settings` are the parameters that bear on it. A measurement of the data has no split.
    """

    model: str
    variant: str = ""
    split: str = ""
    fold: int = 1
    seed: int = 0
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @property
    def name(self) -> str:
        """Such as `ssdhr-no-attention/patients-fold2-seed1`. It is also its folder."""
        trial = f"{self.split} fold{self.fold} seed{self.seed}" if self.split else "all"
        return f"{_slug(f'{self.model} {self.variant}')}/{_slug(trial)}"


@dataclass(frozen=True)
class Part:
    """Experiments that are compared with one another, and so share their conditions."""

    experiments: Sequence[Experiment]
    conditions: str
    fidelity: Fidelity
    is_light: bool = False  # so a worker takes all of a model's experiments, and not just one
    is_needed: bool = False  # by the other parts, so that even a limited run computes it


Plan = Mapping[str, Part]  # by topic, the most valuable first


def experiments_in(plan: Plan) -> list[Experiment]:
    """Each once, though two parts may share one."""
    return list(dict.fromkeys(own for part in plan.values() for own in part.experiments))


def named(experiments: Sequence[Experiment], patterns: Sequence[str]) -> list[Experiment]:
    """Those whose name, or its first half, fits a pattern. `*` stands for anything."""
    found = []
    for pattern in map(str.lower, patterns):
        fitting = [
            own
            for own in experiments
            if fnmatchcase(own.name, pattern) or fnmatchcase(own.name, f"{pattern}/*")
        ]
        if not fitting:
            names = [own.name if "/" in pattern else own.name.split("/")[0] for own in experiments]
            raise InputError(
                f"No experiment is named '{pattern}'. Did you mean '{nearest(pattern, names)}'? "
                "`secondlook experiments` lists them."
            )
        found += fitting
    return list(dict.fromkeys(found))


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9.]+", "-", text.lower().replace("×", "x")).strip("-")
