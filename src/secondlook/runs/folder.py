"""A folder of results. Its record, such as `run.json`, lists our files; no other is touched."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, Self

import pandas as pd

from secondlook._support.files import RESULTS, write_together
from secondlook.errors import InputError, listing

FORMAT = 1
LATER_FORMATS = {"model.json": 2}  # by the record's name; its earlier formats are still read
RECORD = "run.json"


@dataclass(frozen=True)
class RunFolder:
    """A saved run: its `record`, and its tables by name, such as `run["claims"]`."""

    path: Path
    record: dict[str, Any]

    @classmethod
    def open(cls, path: str | Path, name: str = RECORD) -> Self:
        path = Path(path).expanduser()
        try:
            record = json.loads((path / name).read_bytes())
            version, files = record["format"], [PurePosixPath(file) for file in record["files"]]
        except OSError, ValueError, KeyError, TypeError:
            raise InputError(f"{path} has no {name} that Second Look wrote.") from None
        if version not in range(1, (newest := LATER_FORMATS.get(name, FORMAT)) + 1):
            raise InputError(f"{path} has format {version}; this version reads format {newest}.")
        if any(file.is_absolute() or ".." in file.parts for file in files):
            raise InputError(f"{path / name} lists files outside its folder.")
        if "conditions" in record and "substitutes" not in record:  # as version 0.1.0 wrote it
            topics = [key for key, text in record["conditions"].items() if "SUBSTITUTE" in text]
            record["substitutes"] = [topic for topic in topics if topic != "data"]
        return cls(path, record)

    @property
    def origin(self) -> str:
        """That of the images, but `stand-in` too if the weights or filters were substitutes."""
        origin = self.record["data"]["origin"]
        return "stand-in" if self.record["substitutes"] and origin == "official" else origin

    def __getitem__(self, name: str) -> pd.DataFrame:
        return pd.read_csv(self.path / table_file(name), keep_default_na=False, na_values=[""])

    def table(self, name: str) -> pd.DataFrame | None:
        """`claims`, `predictions`, or one such as `table-2`. None if the run has no such table."""
        return self[name] if table_file(name) in self.record["files"] else None


def table_file(name: str) -> str:
    return f"{name}.csv" if name in ("claims", "predictions") else f"tables/{name}.csv"


def check_writable(path: Path, *extras: str) -> None:
    """Stop now if a run could not be saved here without replacing someone else's files."""
    needed = ["claims.csv", "predictions.csv", *extras]
    if not (path / RECORD).exists():
        others = [*path.glob("tables/[!.]*"), *path.glob("figures/[!.]*")]
        needed += [file.relative_to(path).as_posix() for file in others]
    check_free(path, needed)


def check_outside(path: Path, images: Path) -> None:
    """Stop if results would be written among the user's images."""
    if path.resolve().is_relative_to(images.resolve()):
        raise InputError(f"{path} is inside {images}, which is only read. Choose another folder.")


def check_free(path: Path, files: Iterable[str], name: str = RECORD) -> None:
    """The same for any `files`, in a folder whose record has this `name`."""
    existing = next(folder for folder in (path, *path.absolute().parents) if folder.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"{existing} is not a folder that can be written to.")
    if path.resolve().is_relative_to(RESULTS):
        raise InputError("results/ is written only by `secondlook record`.")
    if others := sorted(file for file in set(files) - owned(path, name) if (path / file).exists()):
        raise InputError(
            f"{path} holds {listing(others)}, which no run wrote. Choose another folder."
        )


def write(
    path: Path,
    record: Mapping[str, Any],
    files: Mapping[str, bytes],
    keep: bool = False,
    name: str = RECORD,
) -> None:
    """Replace the previous run's files, or add to them. After an error, nothing has changed."""
    previous = owned(path, name)
    if others := [file for file in files if file not in previous and (path / file).exists()]:
        raise InputError(f"{path} holds {listing(others)}, which no run wrote. Move those away.")
    listed = previous | set(files) if keep else set(files)
    contents = {path / file: content for file, content in files.items()}
    contents[path / name] = record_file(record, listed, name)
    write_together(contents, remove=[path / file for file in sorted(previous - listed)])


def record_file(record: Mapping[str, Any], files: Iterable[str], name: str) -> bytes:
    whole = {"format": LATER_FORMATS.get(name, FORMAT), **record, "files": sorted(files)}
    return (json.dumps(whole, indent=2) + "\n").encode()


def owned(path: Path, name: str = RECORD) -> set[str]:
    """The files that the folder's record lists."""
    return set(RunFolder.open(path, name).record["files"]) if (path / name).exists() else set()
