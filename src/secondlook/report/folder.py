"""A run folder on disk. `run.json` lists the files that are ours; nothing else is touched."""

import json
import os
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, Self

import pandas as pd

from secondlook.errors import InputError, listing
from secondlook.files import RESULTS, replacing

FORMAT = 1
RECORD = "run.json"


@dataclass(frozen=True)
class RunFolder:
    path: Path
    record: dict[str, Any]

    @classmethod
    def open(cls, path: Path) -> Self:
        try:
            record = json.loads((path / RECORD).read_bytes())
            version, files = record["format"], [PurePosixPath(file) for file in record["files"]]
        except (OSError, ValueError, KeyError, TypeError):
            raise InputError(f"{path} has no {RECORD} of a finished Second Look run.") from None
        if version != FORMAT:
            raise InputError(f"{path} has format {version}; this version reads format {FORMAT}.")
        if any(file.is_absolute() or ".." in file.parts for file in files):
            raise InputError(f"{path / RECORD} lists files outside its folder.")
        return cls(path, record)

    def table(self, name: str) -> pd.DataFrame | None:
        file = table_file(name)
        if file not in self.record["files"]:
            return None
        return pd.read_csv(self.path / file, keep_default_na=False, na_values=[""])


def table_file(name: str) -> str:
    return f"{name}.csv" if name in ("claims", "predictions") else f"tables/{name}.csv"


def to_csv(table: pd.DataFrame) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.replace(r"^([=+\-@\t\r])", r"'\1", regex=True)
    return safe.to_csv(index=False, float_format="%.6g", lineterminator="\n").encode()


def check_writable(path: Path, *extras: str) -> None:
    """Stop now if a run could not be saved here without replacing someone else's files."""
    existing = next(folder for folder in (path, *path.absolute().parents) if folder.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"out_dir: {existing} is not a folder that can be written to.")
    if path.resolve().is_relative_to(RESULTS):
        raise InputError("out_dir: results/ is written only by `secondlook record`.")
    owned = _owned(path)
    needed = [path / name for name in {"claims.csv", "predictions.csv", *extras} - owned]
    if not owned:
        needed += [*path.glob("tables/[!.]*"), *path.glob("figures/[!.]*")]
    if others := [file.name for file in needed if file.exists()]:
        raise InputError(
            f"out_dir: {path} holds {listing(others)}, which no run wrote. Choose another folder."
        )


def write(
    path: Path, record: Mapping[str, Any], files: Mapping[str, bytes], keep: bool = False
) -> None:
    """Replace the previous run's files, or add to them. All are written before any is in place."""
    previous = _owned(path)
    if others := [name for name in files if name not in previous and (path / name).exists()]:
        raise InputError(f"{path} holds {listing(others)}, which no run wrote. Move those away.")
    owned = previous | set(files) if keep else set(files)
    text = json.dumps({"format": FORMAT, **record, "files": sorted(owned)}, indent=2) + "\n"
    with ExitStack() as drafts:
        for name, content in {RECORD: text.encode(), **files}.items():
            drafts.enter_context(replacing(path / name)).write_bytes(content)
    for name in previous - owned:
        (path / name).unlink(missing_ok=True)


def _owned(path: Path) -> set[str]:
    return set(RunFolder.open(path).record["files"]) if (path / RECORD).exists() else set()
