"""Each paper's main number, beside ours."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import pandas as pd
from matplotlib.figure import Figure

from secondlook.evaluation.intervals import Estimate
from secondlook.report.page import as_image
from secondlook.report.plots import BLUE, GREEN, INK, ORANGE, WIDTH, panels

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


def chart(headlines: Sequence[Headline], width: float = WIDTH, height: float = 1.25) -> Figure:
    """A panel of this `height` for each headline: the paper's number, and ours with intervals."""
    figure, axes = panels(len(headlines), 1, height * len(headlines))
    figure.set_figwidth(width)
    for axis, headline in zip(axes, headlines, strict=True):
        marks = zip(headline.estimates, MARKS.values(), strict=True)
        for place, ((value, low, high), (colour, marker)) in enumerate(marks):
            axis.hlines(place, low, high, colour)
            axis.plot(value, place, marker, color=colour, mew=1.3)
            beside = {"textcoords": "offset points", "va": "center", "fontsize": 8.5}
            axis.annotate(f"{value:.1f}", (high, place), (6, 0), **beside)  # type: ignore[arg-type]
        # One scale for each unit.
        ends = [e for h in headlines if h.unit == headline.unit for es in h.estimates for e in es]
        room = 0.6 / width * (max(ends) - min(ends))
        axis.set(xlim=(min(ends) - room / 2, max(ends) + room), ylim=(len(MARKS) - 0.4, -0.6))
        axis.set_yticks(range(len(MARKS)), list(MARKS))
        axis.set_title(f"{headline.title} ({headline.unit})", loc="left")
    return figure


def card(study: str, title: str, headline: Headline, claims: pd.DataFrame, summary: str) -> str:
    """HTML for one paper: its chart, the answers to its central claims, and what they mean."""
    answers = claims[claims["central"] & (claims["protocol"] == "sound")]
    items = (
        f"<li>{escape(claim)}: <b>{verdict}</b></li>"
        for claim, verdict in zip(answers["claim"], answers["verdict"], strict=True)
    )
    picture = as_image(chart([headline], width=4.6, height=1.15), headline.title)
    return (
        f'<div><p><a href="{study}.html">{escape(title)}</a></p>{picture}'
        f"<ul>{''.join(items)}</ul><p>{escape(summary)}</p></div>"
    )
