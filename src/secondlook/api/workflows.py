"""Whole jobs: run a chapter, audit or split a set, train a model, and open what they saved."""

# Some types are imported only for type checkers, and Jupyter's help would fail to look them up.
from __future__ import annotations

import os
from collections.abc import Sequence
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

from secondlook.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from secondlook.auditing.audit import Audit
    from secondlook.data.labels.roles import Hints
    from secondlook.models.model import Model
    from secondlook.models.train import Training
    from secondlook.runs.folder import RunFolder
    from secondlook.scoring.scores import Scores

PathName = str | os.PathLike[str]


def run(study: str, **parameters: Any) -> RunFolder:
    """Execute a chapter's notebook, as `secondlook run` does.

    `parameters` are the notebook's, such as `profile`, `out_dir` and `seed`. Returns the run
    folder, which has a `path`, a `record`, and each table by name: `result["claims"]`.
    """
    from secondlook.runs.runner import run_study
    from secondlook.studies import study_named

    if study_named(study).settings.resolve(parameters).is_limited:
        raise InputError("A limited run has no tables to return. Use the command `secondlook run`.")
    return load_run(run_study(study_named(study), parameters))


def try_out(study: str, /, *candidates: str, **parameters: Any) -> RunFolder:
    """Test your own ideas against a paper's method, as `secondlook try` does.

    Each candidate is written `"mine.py:function"`. Returns the run folder: `result["answer"]` is
    the table, and `result.record["answer"]` has the sentences.
    """
    from secondlook.runs.runner import run_study
    from secondlook.studies import trial_named

    if "candidates" in parameters:
        raise InputError("Give the candidates after the study's name, and not as a parameter.")
    return load_run(run_study(trial_named(study), {**parameters, "candidates": list(candidates)}))


def load_run(folder: PathName) -> RunFolder:
    """Open the folder that `run` wrote."""
    from secondlook.runs.folder import RunFolder

    return RunFolder.open(as_path(folder))


def audit(
    folder: PathName,
    out: PathName | None = None,
    *,
    labels: PathName | None = None,
    label_column: str | None = None,
    group_column: str | None = None,
    folds: int = 5,
    seed: int = 0,
    exact: bool = False,
) -> Audit:
    """Find twins, leaks and shortcuts among the images in a folder, and make sound folds.

    `labels` names the only table to read, and the columns say what is in it. With `out`, the report
    is written there. `exact` searches faster, for whole copies only. The result has `findings()`,
    the `actions` to take, and a table of the `images` with their folds.
    """
    from secondlook.auditing import audit as auditing
    from secondlook.auditing import report

    _require_whole("folds", folds, 2, 20)
    _require_whole("seed", seed, 0, 2**31 - 1)
    _check_out(out, folder, report.RECORD, *report.FILES)
    hints = _hints(labels, label_column, group_column)
    result = auditing.audit(as_path(folder), hints, int(folds), int(seed), exact)
    if out is not None:
        report.write_audit(result, as_path(out))
    return result


def split(
    folder: PathName,
    out: PathName,
    *,
    val: float = 0.15,
    test: float = 0.15,
    labels: PathName | None = None,
    label_column: str | None = None,
    group_column: str | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Copy labelled images into `out`, as train, val and test folders that part no twin or patient.

    `val` and `test` are the shares of each class to hold out. Returns a row for each copy: its new
    `file`, its `label`, `side` and `group`, and its `original` name. Its `attrs["notes"]` say how
    the labels were read.
    """
    from secondlook.auditing.split import write_split
    from secondlook.data.catalogue import catalogue

    _require_whole("seed", seed, 0, 2**31 - 1)
    if not (val >= 0 and test >= 0 and 0 < val + test < 1):
        raise InputError(f"val and test must be shares, such as 0.15, not {val} and {test}.")
    found = catalogue(as_path(folder), _hints(labels, label_column, group_column))
    table = write_split(found, as_path(out), (1 - val - test, val, test), seed)
    table.attrs["notes"] = list(found.notes)
    if left_out := len(found) - len(table):
        table.attrs["notes"].append(f"{left_out:,} images have no label, and were left out.")
    return table


def train(
    folder: PathName,
    recipe: str,
    out: PathName | None = None,
    *,
    labels: PathName | None = None,
    label_column: str | None = None,
    group_column: str | None = None,
    seed: int = 0,
    device: str = "auto",
) -> Training:
    """Fit a chapter's method to the labelled images in a folder, and score it soundly.

    The labels are read as `audit` reads them. With `out`, the model is saved there. The result has
    the `model`, its `scores`, each class's `recall`, the `confusion` matrix, and each image's
    held-out `predictions`.
    """
    from secondlook.models import model
    from secondlook.models import train as training
    from secondlook.studies import recipe_named

    _require_whole("seed", seed, 0, 2**31 - 1)
    _check_out(out, folder, model.RECORD, model.WEIGHTS, *training.TABLES)
    hints = _hints(labels, label_column, group_column)
    result = training.train(as_path(folder), recipe, recipe_named(recipe), hints, int(seed), device)
    if out is not None:
        result.save(as_path(out))
    return result


def score(
    first: PathName,
    second: PathName | None = None,
    *,
    group: str | None = None,
    experiment: str | Sequence[str] = (),
) -> Scores:
    """Score a file of predictions, or compare two, as `secondlook score` does.

    `group` names the column of patients. The result has a `table`, its `notes`, and
    `format("markdown")`.
    """
    from secondlook.scoring import scores

    paths = [as_path(first), *([] if second is None else [as_path(second)])]
    return scores.score(paths, group, [experiment] if isinstance(experiment, str) else experiment)


def load_model(folder: PathName) -> Model:
    """Open the folder that `train` wrote. The model has its `classes`, and can `predict`."""
    from secondlook.models.model import Model
    from secondlook.studies import recipe_named

    return Model.open(as_path(folder), recipe_named)


def as_path(name: PathName) -> Path:
    if not isinstance(name, str | os.PathLike) or not os.fspath(name):
        raise InputError(f"{name!r} is not the name of a file or a folder.")
    return Path(name).expanduser()


def _hints(labels: PathName | None, label_column: str | None, group_column: str | None) -> Hints:
    from secondlook.data.labels.roles import Hints

    if labels is not None and not as_path(labels).is_file():
        raise InputError(f"There is no file {labels}.")
    return Hints(None if labels is None else as_path(labels), label_column, group_column)


def _check_out(out: PathName | None, images: PathName, record: str, *files: str) -> None:
    """Before any work, so that none is lost."""
    from secondlook.runs import folder

    if out is not None:
        folder.check_outside(as_path(out), as_path(images))
        folder.check_free(as_path(out), files, record)


def _require_whole(name: str, value: int, least: int, most: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= value <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
