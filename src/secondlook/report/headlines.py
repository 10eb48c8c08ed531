"""Each paper's main number, beside ours."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from secondlook.evaluation.intervals import Estimate
from secondlook.report.plots import BLUE, GREEN, INK, ORANGE, panels

MARKS = {
    "paper": (INK, "x"),
    "as published": (ORANGE, "s"),
    "sound": (BLUE, "o"),
    "our best": (GREEN, "D"),
}


@dataclass(frozen=True)
class Headline:
    """`note` names what was scaled down or substituted."""

    title: str
    unit: str
    paper: float
    as_published: Estimate
    sound: Estimate
    best: Estimate
    note: str

    @property
    def estimates(self) -> list[Estimate]:
        return [Estimate(*3 * [self.paper]), self.as_published, self.sound, self.best]


def estimates_in(rows: pd.DataFrame, value: str = "accuracy") -> list[Estimate]:
    """Each row's `value`, `low` and `high`."""
    return [Estimate(*row) for row in rows[[value, "low", "high"]].itertuples(index=False)]


def chart(headlines: Sequence[Headline]) -> Figure:
    """A panel for each headline: the paper's number, and ours with their intervals."""
    figure, axes = panels(len(headlines), 1, 1.25 * len(headlines))
    for axis, headline in zip(axes, headlines, strict=True):
        marks = zip(headline.estimates, MARKS.values(), strict=True)
        for place, ((value, low, high), (colour, marker)) in enumerate(marks):
            axis.hlines(place, low, high, colour)
            axis.plot(value, place, marker, color=colour, mew=1.3)
            beside = {"textcoords": "offset points", "va": "center", "fontsize": 8.5}
            axis.annotate(f"{value:.1f}", (high, place), (6, 0), **beside)  # type: ignore[arg-type]
        # One scale for each unit.
        ends = [e for h in headlines if h.unit == headline.unit for es in h.estimates for e in es]
        room = 0.07 * (max(ends) - min(ends))
        axis.set(xlim=(min(ends) - room / 2, max(ends) + room), ylim=(len(MARKS) - 0.4, -0.6))
        axis.set_yticks(range(len(MARKS)), list(MARKS))
        axis.set_title(f"{headline.title} ({headline.unit})", loc="left")
    return figure
