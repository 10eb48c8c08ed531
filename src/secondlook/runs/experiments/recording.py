"""What `secondlook record` does with experiments: add them to `results/`, and redo the tables."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from secondlook.errors import InputError
from secondlook.runs import folder
from secondlook.runs.experiments import recorded, store
from secondlook.runs.experiments.plan import Experiment, experiments_in
from secondlook.runs.experiments.settings import RECORDED_PROFILES, REFERENCE, ExperimentSettings
from secondlook.runs.experiments.store import Finished
from secondlook.runs.folder import RunFolder
from secondlook.runs.runner import execute
from secondlook.runs.study import Study


def add_experiments(study: Study, finished: list[Finished], replace: bool) -> list[Finished]:
    """Returns those that were added. If any is not fit to be recorded, none is."""
    root = recorded.folder_of(study.name)
    new = [
        own
        for own in finished
        if replace or not store.find(root, own.record["profile"], own.experiment)
    ]
    replaced, planned = {own.path for own in new}, _planned(study)
    kept = [own for own in store.all_in(root) if own.path not in replaced and _key(own) in planned]
    require_fit(study, [*kept, *new])
    for own in new:
        own.save(root)
    return new


def remove_unplanned(study: Study) -> list[Finished]:
    """Delete and return the recorded experiments that a changed plan no longer has."""
    root, planned = recorded.folder_of(study.name), _planned(study)
    unplanned = [own for own in store.all_in(root) if _key(own) not in planned]
    for own in unplanned:
        shutil.rmtree(root / own.path)
    return unplanned


def require_fit(study: Study, finished: list[Finished]) -> None:
    """Stop unless each is in the study's plan, on the paper's data, and on the others' folds."""
    planned = _planned(study)
    splits: dict[tuple[str, str, int], str] = {}
    for own in finished:
        record = own.record
        fold = record["profile"], own.experiment.split, own.experiment.fold
        is_split_alike = record["split"] == splits.setdefault(fold, record["split"])
        faults = {
            "is neither a full nor a paper run": record["profile"] not in RECORDED_PROFILES,
            "was not run on the paper's data set": record["data"]["origin"] != "official",
            "comes from an edited notebook": record["edited"],
            "has other settings than its profile's plan": _key(own) not in planned,
            "has another split than those that it is compared with": not is_split_alike,
        }
        for fault, is_so in faults.items():
            if is_so:
                raise InputError(f"{own.path} {fault}.")


def compute_tables(study: Study) -> tuple[dict[str, object], dict[str, bytes]]:
    """The record and the tables that the notebook makes of the recorded experiments."""
    with TemporaryDirectory() as scratch:
        out = Path(scratch, "run")
        execute(study.notebook, {"profile": REFERENCE, "pictures": False, "out_dir": str(out)})
        run = RunFolder.open(out)
        if run.record["edited"]:
            raise InputError(
                f"{study.notebook.name} was edited. To publish the edit, run `make parameters`."
            )
        return run.record, {name: (out / name).read_bytes() for name in run.record["files"]}


def write_tables(study: Study) -> None:
    folder.write(recorded.folder_of(study.name), *compute_tables(study))


def _planned(study: Study) -> set[tuple[str, Experiment]]:
    if not issubclass(study.settings, ExperimentSettings):
        raise InputError(f"The {study.name} chapter has no experiments.")
    return {
        (profile, own)
        for profile in RECORDED_PROFILES
        for own in experiments_in(study.settings.resolve({"profile": profile}).plan())
    }


def _key(finished: Finished) -> tuple[str, Experiment]:
    return finished.record["profile"], finished.experiment
