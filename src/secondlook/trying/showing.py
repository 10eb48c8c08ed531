"""The table and the plot of a trial."""

import textwrap

import pandas as pd
from matplotlib.figure import Figure

from secondlook.report.plots import BLUE, GREEN, INK, RED, panels
from secondlook.report.tables import with_interval
from secondlook.trying.answer import BETTER, UNDECIDED, WORSE

MARKS = {BETTER: (GREEN, "^"), WORSE: (RED, "v"), UNDECIDED: (BLUE, "o")}


def view(answers: pd.DataFrame) -> pd.DataFrame:
    gains = answers[["difference", "difference_low", "difference_high"]]
    columns = {
        "accuracy": with_interval(answers),
        "against": answers["rival"],
        "which scores": answers["rival_accuracy"].map("{:.1f}".format),
        "difference": with_interval(gains.set_axis(["accuracy", "low", "high"], axis=1)),
        "answer": answers["answer"],
    }
    return pd.DataFrame(columns).set_axis(answers["candidate"])


def plot(answers: pd.DataFrame) -> Figure:
    """A panel for each rival, with every candidate's difference from it."""
    rivals, count = answers.groupby("rival", sort=False), answers["candidate"].nunique()
    figure, axes = panels(1, len(rivals), 1.3 + 0.4 * count, sharex=True, sharey=True)
    for axis, (rival, rows) in zip(axes, rivals, strict=True):
        axis.axvline(0, color=INK, lw=0.8)
        for place, row in enumerate(rows.to_dict("records")):
            colour, marker = MARKS[row["answer"]]
            axis.hlines(place, row["difference_low"], row["difference_high"], colour)
            axis.plot(row["difference"], place, marker, color=colour)
            above = {"textcoords": "offset points", "ha": "center", "fontsize": 8.5}
            axis.annotate(row["answer"], (row["difference"], place), (0, 6), **above)  # type: ignore[arg-type]
        axis.set_yticks(range(count), rows["candidate"])
        axis.set(title=textwrap.fill(f"Against {rival}", 45), ylim=(count - 0.5, -0.7))
        axis.set_xlabel("difference in accuracy (points)")
        axis.margins(x=0.1)
    return figure
