"""A finished experiment, and its folder: `experiments/<profile>/<name>/`.

Each has a folder to itself, so that experiments from many machines can be brought together.
"""

import gzip
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
import safetensors.numpy

from secondlook._support.spreadsheets import from_csv, to_csv
from secondlook.runs import folder
from secondlook.runs.experiments.plan import Experiment
from secondlook.runs.folder import RunFolder

if TYPE_CHECKING:
    from secondlook.training.backbones import Backbone

RECORD, WEIGHTS = "experiment.json", "weights.safetensors"
MOST_BYTES_OF_WEIGHTS = 5_000_000  # larger ones are not kept, or git would swell
# A class may be called 007, which must not come back as 7.
TEXT_COLUMNS = dict.fromkeys(["file", "label", "class", "predicted", "patient"], str)


@dataclass(frozen=True)
class Outcome:
    """What a notebook's function returns for one experiment."""

    tables: Mapping[str, pd.DataFrame]  # `predictions`, or measurements under other names
    split: tuple[np.ndarray, ...] = ()  # the rows of each side
    pretrained: Mapping[str, str | None] = field(default_factory=dict)  # checksums of weights
    weights: Mapping[str, np.ndarray] = field(default_factory=dict)  # only if a picture needs them
    stand_in: str = ""  # what took the place of weights that could not be had

    def using(self, backbone: Backbone) -> Self:
        """With the checksum of the pretrained weights behind it."""
        return replace(self, pretrained={backbone.name: backbone.weights_checksum})


@dataclass(frozen=True)
class Finished:
    """An experiment as it is saved. Live or recorded, tables are computed from these bytes."""

    record: dict[str, Any]
    files: dict[str, bytes]

    @classmethod
    def of(cls, experiment: Experiment, outcome: Outcome, about: Mapping[str, Any]) -> Self:
        files = {
            f"{name}.csv.gz": gzip.compress(to_csv(table), mtime=0)
            for name, table in outcome.tables.items()
        }
        halved = {name: _halved(array) for name, array in outcome.weights.items()}
        if 0 < sum(array.nbytes for array in halved.values()) <= MOST_BYTES_OF_WEIGHTS:
            files[WEIGHTS] = safetensors.numpy.save(halved)
        sides = repr([side.tolist() for side in outcome.split])
        record = {
            "experiment": asdict(experiment),
            "split": sha256(sides.encode()).hexdigest()[:16] if outcome.split else None,
            "weights": dict(outcome.pretrained),
            "stand_in": outcome.stand_in,
        }
        return cls(record | dict(about), files)

    @classmethod
    def open(cls, path: Path) -> Self:
        record = RunFolder.open(path, RECORD).record
        files = {name: (path / name).read_bytes() for name in record["files"]}
        return cls({key: record[key] for key in record if key not in ("format", "files")}, files)

    @property
    def experiment(self) -> Experiment:
        return Experiment(**self.record["experiment"])

    @property
    def path(self) -> str:
        """Within a run folder, or a study's folder in `results/`."""
        return _path(self.record["profile"], self.experiment)

    def save(self, root: Path) -> None:
        folder.write(root / self.path, self.record, self.files, name=RECORD)

    def as_files(self) -> dict[str, bytes]:
        """What `save` writes, by each file's path."""
        files = self.files | {RECORD: folder.record_file(self.record, self.files, RECORD)}
        return {f"{self.path}/{name}": content for name, content in files.items()}

    def table(self, name: str) -> pd.DataFrame | None:
        if (content := self.files.get(f"{name}.csv.gz")) is None:
            return None
        return from_csv(BytesIO(gzip.decompress(content)), TEXT_COLUMNS)

    def weights(self) -> dict[str, np.ndarray]:
        return safetensors.numpy.load(self.files[WEIGHTS]) if WEIGHTS in self.files else {}


def find(root: Path, profile: str, experiment: Experiment) -> Finished | None:
    """None unless it is there, with these very settings."""
    path = root / _path(profile, experiment)
    finished = Finished.open(path) if (path / RECORD).exists() else None
    return finished if finished and finished.experiment == experiment else None


def all_in(root: Path) -> list[Finished]:
    return [Finished.open(file.parent) for file in sorted(root.glob(f"experiments/*/*/*/{RECORD}"))]


def _path(profile: str, experiment: Experiment) -> str:
    return f"experiments/{profile}/{experiment.name}"


def _halved(array: np.ndarray) -> np.ndarray:
    """Kernels and matrices in float16. The rest is small, and a variance could overflow."""
    return np.array(array, np.float16 if array.ndim > 1 else array.dtype, order="C")
