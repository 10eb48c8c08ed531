"""The scores of one or two tables of predictions, and their paired differences."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pandas as pd

from secondlook.errors import InputError
from secondlook.evaluation import metrics, statistics
from secondlook.evaluation.metrics import Measure
from secondlook.evaluation.statistics import Statistic
from secondlook.scoring import formats
from secondlook.scoring.pairing import pair
from secondlook.scoring.reading import read

DIFFERENCE = "difference"


@dataclass(frozen=True)
class Scores:
    """`table` has the columns `measure`, `of`, `value`, `low` and `high`, in percent."""

    table: pd.DataFrame
    notes: list[str]

    def format(self, style: str = "text") -> str:
        """As `text`, `csv`, `markdown` or `latex`."""
        if style not in formats.STYLES:
            raise InputError(f"There is no format '{style}'. Use {', '.join(formats.STYLES)}.")
        return formats.STYLES[style](self.table)

    def __str__(self) -> str:
        return "\n".join([self.format(), *self.notes])


def score(paths: Sequence[Path], group: str | None, experiments: Sequence[str]) -> Scores:
    """With two files, or two `experiments` of one, the difference is the first less the second."""
    if len(experiments) > 2:
        raise InputError("At most two experiments can be compared.")
    count = max(len(paths), len(experiments))
    files = list(islice(cycle(paths), count))
    chosen = list(islice(cycle(experiments or [""]), count))
    given = [read(path, group, name) for path, name in zip(files, chosen, strict=True)]
    paired = pair(given, group)
    names, rows = _names(files, chosen), []
    for title, measure in measures(paired.tables[0]["label"], paired.classes).items():
        known = [own for own in zip(names, paired.tables, strict=True) if _has(title, own[1])]
        rows += [(title, name, *measure(table)) for name, table in known]
        if len(known) == 2:
            rows.append((title, DIFFERENCE, *measure.gain(*paired.tables)))
    table = pd.DataFrame(rows, columns=["measure", "of", "value", "low", "high"])
    notes = [f"{len(paired.tables[0]):,} images. Scores are in percent, with 95% intervals."]
    if count == 2:
        notes.append(f"The difference is {names[0]} less {names[1]}, paired.")
    return Scores(table, list(dict.fromkeys([*notes, *paired.notes])))


def measures(labels: pd.Series, classes: Sequence[str]) -> dict[str, Measure]:
    return {
        "accuracy": metrics.accuracy,
        "balanced accuracy": metrics.mean_recall,
        "kappa": metrics.kappa,
        "AUC": Measure(_mean_auc),
        **{f"recall of {classes[n]}": Measure(partial(_recall, n)) for n in np.unique(labels)},
    }


def _has(title: str, table: pd.DataFrame) -> bool:
    return title != "AUC" or f"p{table['label'].min()}" in table


def _recall(number: int, predictions: pd.DataFrame) -> Statistic:
    rows = predictions["label"].to_numpy() == number
    return metrics.accuracy.statistic(
        predictions.loc[rows, ["label", "predicted", "group", "cluster"]]
    )


def _mean_auc(predictions: pd.DataFrame) -> Statistic:
    """Each class against the rest, averaged. With two classes, those are one and the same."""
    tested = np.unique(labels := predictions["label"])
    numbers = tested[1:] if len(tested) == 2 else tested
    each = [metrics.auc_of(labels == n, predictions[f"p{n}"], predictions) for n in numbers]
    return statistics.average(each)


def _names(paths: Sequence[Path], experiments: Sequence[str]) -> list[str]:
    """The shortest that tell the two apart."""
    for names in ([path.name for path in paths], experiments, [path.as_posix() for path in paths]):
        if all(names) and len({*names, DIFFERENCE}) > len(paths):
            return list(names)
    return ["first", "second"]
