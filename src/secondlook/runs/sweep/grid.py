"""The combinations of a sweep, each with its own run folder."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock

from secondlook._support.fingerprint import fingerprint
from secondlook.errors import InputError
from secondlook.runs.runner import is_current, run_study
from secondlook.runs.settings import refuse_unknown, with_whole_paths
from secondlook.runs.study import Study

MOST_RUNS, LONGEST_NAME = 1000, 120


@dataclass(frozen=True)
class Combination:
    """One run of a sweep: the `varied` parameters' values, and the `fixed` ones."""

    study: Study
    varied: dict[str, str]
    fixed: dict[str, str]
    sweep_folder: Path
    start: Path = field(
        default_factory=Path.cwd
    )  # for relative paths, as a worker starts elsewhere

    def __str__(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.varied.items())

    @property
    def folder(self) -> Path:
        name = ",".join(f"{key}={quote(value, '')}" for key, value in sorted(self.varied.items()))
        return self.sweep_folder / (name if len(name) <= LONGEST_NAME else fingerprint(name))

    @property
    def parameters(self) -> dict[str, str]:
        given = self.fixed | self.varied | {"out_dir": str(self.folder)}
        return with_whole_paths(given, self.start)

    def execute(self) -> None:
        # A run outlives a killed worker. Its second try waits here, and then finds it done.
        with FileLock(self.start / self.sweep_folder / ".locks" / self.folder.name):
            if not is_current(self.study, self.parameters):
                run_study(self.study, self.parameters)


def combinations(
    study: Study, grids: Sequence[str], fixed: Mapping[str, str], out: Path
) -> list[Combination]:
    """Each grid reads like `seed=0,1,2`, or `stricter=[0.9],[0.9,0.95]`."""
    axes: dict[str, list[str]] = {}
    count = 1
    for grid in grids:
        name, _, text = (part.strip() for part in grid.partition("="))
        values = [value.strip() for value in re.split(r",(?![^\[]*\])", text)]
        if not name or not all(values):
            raise InputError(f"Write a grid like seed=0,1,2, not '{grid}'.")
        if name in axes or name in fixed:
            raise InputError(f"{name} is given twice.")
        axes[name] = list(dict.fromkeys(values))
        if (count := count * len(axes[name])) > MOST_RUNS:
            raise InputError(f"This sweep has over {MOST_RUNS:,} combinations, which is the limit.")
    if "out_dir" in {*axes, *fixed}:
        raise InputError("A sweep names its own run folders. Use --out for the folder of them all.")
    if {"experiments", "missing"} & {*axes, *fixed}:
        raise InputError("A sweep gathers whole runs, so it cannot be limited to some experiments.")
    refuse_unknown([*axes, *fixed], study.settings.model_fields)
    return [
        Combination(study, dict(zip(axes, values, strict=True)), dict(fixed), out)
        for values in product(*axes.values())
    ]
