"""From files of predictions to numbered tables, with the same images in the same rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from secondlook.data.grouping import joined
from secondlook.data.labels.classes import distinct_spellings, number_classes
from secondlook.data.labels.names import Finder, composed, plain
from secondlook.errors import InputError, listing
from secondlook.scoring.reading import Predictions

MOST_CLASSES, STRAY_SHARE = 2000, 0.05


@dataclass
class Paired:
    tables: list[pd.DataFrame]  # as `evaluation.predictions` describes them
    classes: tuple[str, ...]
    notes: list[str] = field(default_factory=list)


def pair(given: Sequence[Predictions], group: str | None) -> Paired:
    for own in given:
        _require_distinct(own)
    orders = [np.arange(len(given[0].predicted)), *(_rows_of(given[0], own) for own in given[1:])]
    truths = [
        own.labels.take(order)
        for own, order in zip(given, orders, strict=True)
        if own.labels is not None
    ]
    if not truths:
        raise InputError(f"{given[0].path} needs a column of true labels, named 'label'.")
    guesses = [own.predicted.take(order) for own, order in zip(given, orders, strict=True)]
    texts = pd.concat([*truths, *guesses]).tolist()
    numbers, classes = number_classes(texts, distinct_spellings([], [], set(texts)))
    labels, predicted = np.split(numbers.reshape(-1, len(orders[0])), [len(truths)])
    if len(differing := np.flatnonzero(labels[0] != labels[-1])):
        names = differing + 1 if given[0].files is None else given[0].files.take(differing)
        raise InputError(f"The files give different true labels to {listing(names, 5)}.")

    paired = Paired([], classes)
    clusters = _clusters(given, orders, group, paired.notes)
    for own, order, answers in zip(given, orders, predicted, strict=True):
        _require_same_classes(own, labels[0], answers, classes, paired.notes)
        columns = {
            "label": labels[0],
            "predicted": answers,
            "group": orders[0],
            "cluster": clusters,
        }
        chances = _chances(own, classes, answers[order.argsort()], labels[0], paired.notes)
        paired.tables.append(pd.DataFrame(columns | {n: p[order] for n, p in chances.items()}))
    return paired


def _require_distinct(own: Predictions) -> None:
    if own.files is not None and (again := own.files.map(composed).duplicated()).any():
        raise InputError(
            f"{own.path} has more than one row for {listing(own.files[again].unique(), 5)}. Keep "
            "one for each image, or, if those are patients, name their column 'patient'."
        )


def _rows_of(first: Predictions, second: Predictions) -> np.ndarray:
    """The second file's row for each of the first's."""
    if first.files is None or second.files is None:
        path = (first if first.files is None else second).path
        raise InputError(f"To be compared, {path} needs a column that names the images: 'file'.")
    names, finder = first.files.tolist(), Finder(second.files.tolist())
    exact = pd.Index(second.files).get_indexer(names)
    found = [[row] if row >= 0 else finder(name) for name, row in zip(names, exact, strict=True)]
    if unclear := [name for name, rows in zip(names, found, strict=True) if len(rows) > 1]:
        raise InputError(f"{second.path} has several images that could be {listing(unclear, 5)}.")
    rows = np.array([own[0] if own else -1 for own in found])
    only = {
        first.path: first.files[(rows < 0) | pd.Index(rows).duplicated()],
        second.path: second.files[~np.isin(np.arange(len(second.files)), rows)],
    }
    if lacking := [f"Only {path} has {listing(own, 5)}." for path, own in only.items() if len(own)]:
        raise InputError(" ".join(["The files cover different images.", *lacking]))
    return rows


def _clusters(
    given: Sequence[Predictions], orders: Sequence[np.ndarray], group: str | None, notes: list[str]
) -> np.ndarray:
    columns = [
        (name, cells.take(order).replace("", None))
        for own, order in zip(given, orders, strict=True)
        for name, cells in own.groups.items()
    ]
    if group and not columns:
        raise InputError(f"{given[0].path} has no column '{group}'.")
    clusters = joined(orders[0], *(pd.factorize(cells)[0] for _, cells in columns))
    count, names = len(np.unique(clusters)), listing(dict.fromkeys(name for name, _ in columns))
    if not columns:
        notes.append("Each image counts as independent. If some share a patient, give --group.")
    elif count == 1:
        raise InputError(f"By {names}, all the images are one group, which allows no interval.")
    else:
        notes.append(f"The intervals count {count:,} groups, by {names}.")
    return clusters


def _require_same_classes(
    own: Predictions,
    labels: np.ndarray,
    predicted: np.ndarray,
    classes: Sequence[str],
    notes: list[str],
) -> None:
    """Names against numbers, or numbers from 1 against numbers from 0, would score near zero."""
    present, called = ({classes[n] for n in np.unique(own)} for own in (labels, predicted))
    if len(present) < 2:
        raise InputError(f"Every true label is '{present.pop()}'. Scores need two classes or more.")
    if not (strange := sorted(called - present)) and len(classes) <= MOST_CLASSES:
        return
    # A test set may lack a class that is predicted now and then. One in another's place is a slip.
    is_misnamed = present - called and np.mean(~np.isin(predicted, labels)) >= STRAY_SHARE
    if is_misnamed or len(strange) >= 10 * len(present):
        raise InputError(
            f"{own.path} predicts {listing(sorted(called), 5)}, but the true labels are "
            f"{listing(sorted(present), 5)}. Give both as classes, named or numbered alike."
        )
    if len(classes) > MOST_CLASSES:
        raise InputError(f"There are {len(classes):,} classes; the most is {MOST_CLASSES:,}.")
    notes.append(f"No image is labelled {listing(strange, 5)}; those answers count as wrong.")


def _chances(
    own: Predictions,
    classes: Sequence[str],
    predicted: np.ndarray,
    labels: np.ndarray,
    notes: list[str],
) -> dict[str, np.ndarray]:
    """The columns `p0`, `p1` and so on, if every tested class has one."""
    by_name = {plain(name): cells for name, cells in own.chances.items()}
    tested = np.unique(labels)
    found = {n: by_name[plain(classes[n])] for n in tested if plain(classes[n]) in by_name}
    values = {number: _numbers(cells, own) for number, cells in found.items()}
    if len(tested) == 2 and not found and "" in by_name:
        # With no class in its heading, it is of the class that is predicted where it is high.
        lone = _numbers(by_name[""], own)
        for one, other in (tested, tested[::-1]):
            high, low = lone[predicted == one], lone[predicted == other]
            if len(high) and len(low) and high.min() >= low.max():
                values = {one: lone}
    is_numbered_otherwise = by_name.keys() - {"", *map(plain, classes)}
    if len(tested) == 2 and len(values) == 1 and not is_numbered_otherwise:
        ((number, chance),) = values.items()
        values[tested.sum() - number] = -chance  # only the order counts
    if len(values) < len(tested):
        if own.chances:
            notes.append(
                f"{own.path} has no AUC, which needs a probability_<class> for each class."
            )
        return {}
    return {f"p{number}": chance for number, chance in values.items()}


def _numbers(cells: pd.Series, own: Predictions) -> np.ndarray:
    values = pd.to_numeric(cells.str.removesuffix("%").str.replace(",", "."), errors="coerce")
    if bad := list(cells.index[~np.isfinite(values)] + 1):
        raise InputError(
            f"In {own.path}, '{cells.name}' is not a number in row {listing(bad, 5)} of the data."
        )
    return values.to_numpy(float)
