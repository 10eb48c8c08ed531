"""What `secondlook record` does with experiments: add them to `results/`, and redo the tables."""

from pathlib import Path
from tempfile import TemporaryDirectory

from secondlook.errors import InputError
from secondlook.runs import folder
from secondlook.runs.experiments import recorded, store
from secondlook.runs.experiments.plan import experiments_in
from secondlook.runs.experiments.settings import RECORDED_PROFILES, REFERENCE, ExperimentSettings
from secondlook.runs.experiments.store import Finished
from secondlook.runs.folder import RunFolder
from secondlook.runs.runner import execute
from secondlook.runs.study import Study

MOST_BYTES = 5_000_000  # of one experiment, weights included


def add_experiments(study: Study, finished: list[Finished], replace: bool) -> list[Finished]:
    """Returns those that were added. If any is not fit to be recorded, none is."""
    root = recorded.folder_of(study.name)
    new = [
        own
        for own in finished
        if replace or not store.find(root, own.record["profile"], own.experiment)
    ]
    kept = [own for own in store.all_in(root) if own.path not in {other.path for other in new}]
    require_fit(study, [*kept, *new])
    for own in new:
        own.save(root)
    return new


def require_fit(study: Study, finished: list[Finished]) -> None:
    """Stop unless each is in the study's plan, on the paper's data, and on the others' folds."""
    if not issubclass(study.settings, ExperimentSettings):
        raise InputError(f"The {study.name} chapter has no experiments.")
    planned = {
        profile: set(experiments_in(study.settings.resolve({"profile": profile}).plan()))
        for profile in RECORDED_PROFILES
    }
    splits: dict[tuple[str, str, int], str] = {}
    for own in finished:
        record, experiment = own.record, own.experiment
        fold = record["profile"], experiment.split, experiment.fold
        faults = {
            "is neither a full nor a paper run": record["profile"] not in planned,
            "was not run on the paper's data set": record["data"]["origin"] != "official",
            "comes from an edited notebook": record["edited"],
            "has other settings than its profile's plan": experiment
            not in planned.get(record["profile"], ()),
            "has another split than the experiments that it is compared with": record["split"]
            != splits.setdefault(fold, record["split"]),
            "is over 5 MB": sum(map(len, own.files.values())) > MOST_BYTES,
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
