"""The reference run of each study, kept in `results/`: numbers only."""

from pathlib import Path

from secondlook._support.files import RESULTS
from secondlook.errors import InputError, listing
from secondlook.runs import folder
from secondlook.runs.folder import RunFolder
from secondlook.runs.settings import StudySettings


def open_reference(study: str) -> RunFolder | None:
    """None if the study has not been recorded yet."""
    path = RESULTS / study
    return RunFolder.open(path) if (path / folder.RECORD).exists() else None


def record_reference(run: RunFolder, full: StudySettings, results: Path = RESULTS) -> Path:
    """Copy a run's tables and record, if it is the unchanged `full` profile on the real data."""
    settings = run.record["settings"]
    if settings["profile"] != "full":
        raise InputError(f"{run.path} is a {settings['profile']} run; the reference is a full one.")
    expected = full.without_paths() | {"device": settings["device"]}
    if changed := [name for name, value in expected.items() if settings.get(name) != value]:
        raise InputError(f"{run.path} differs from the full profile in {listing(changed)}.")
    if run.record["data"]["origin"] != "official":
        raise InputError(f"{run.path} was not run on the paper's data set.")
    if run.record.get("edited"):
        raise InputError(f"{run.path} comes from an edited notebook.")
    tables = [name for name in run.record["files"] if name.endswith(".csv")]
    target = results / run.record["study"]
    folder.write(target, run.record, {name: (run.path / name).read_bytes() for name in tables})
    return target
