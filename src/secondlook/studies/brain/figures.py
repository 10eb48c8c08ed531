"""The brain chapter's plots of results. They take tables, so `results/` can redraw them."""

import pandas as pd
from matplotlib.figure import Figure

from secondlook.report.plots import (
    BLUE,
    DASHES,
    GREEN,
    INK,
    ORANGE,
    RED,
    draw_confusion,
    panels,
    with_legend,
)
from secondlook.studies.brain import published
from secondlook.studies.brain.plan import LADDER, OFFICIAL, PATIENTS, SHUFFLED, TWINS

SPLIT_STYLES = {
    OFFICIAL: (RED, "v", "official folders"),
    SHUFFLED: (ORANGE, "s", "shuffled"),
    TWINS: (GREEN, "D", "twins together"),
    PATIENTS: (BLUE, "o", "patients together"),
}


def confusions(cells: pd.DataFrame) -> Figure:
    figure, axes = panels(1, len(published.PICTURED), 2.3)
    for axis in axes:
        axis.set_visible(False)
    for axis, (model, part) in zip(axes, cells.groupby("model", sort=False), strict=False):
        classes = list(part["true"].unique())
        draw_confusion(axis, part["images"].to_numpy().reshape(len(classes), -1), classes)
        axis.set_title(str(model), fontsize=8.5)
        axis.tick_params("x", rotation=90)
        axis.tick_params("y", labelleft=axis is axes[0])
        axis.set_visible(True)
    return figure


def precision_recall(curves: pd.DataFrame) -> Figure:
    models = curves.groupby("model", sort=False)
    figure, axes = panels(1, len(models), 2.6, sharex=True, sharey=True)
    for axis, (model, part) in zip(axes, models, strict=True):
        for number, (name, curve) in enumerate(part.groupby("class", sort=False)):
            axis.plot(curve["recall"], curve["precision"], DASHES[number % 4], label=name)
        axis.set_title(str(model), fontsize=8.5)
        axis.set(xlabel="recall (%)", box_aspect=1)
    axes[0].set(ylabel="precision (%)", ylim=(0, 103))
    return with_legend(figure, axes[0])


def learning_curves(curves: pd.DataFrame) -> Figure:
    """The line is the mean over the folds or seeds, and the band their range."""
    figure, (axis,) = panels(1, 1, 2.8)
    for split, part in curves.groupby("split", sort=False):
        colour, marker, label = SPLIT_STYLES[str(split)]
        axis.fill_between(part["epoch"], part["min"], part["max"], color=colour, alpha=0.15, lw=0)
        axis.plot(part["epoch"], part["mean"], f"{marker}-", color=colour, ms=3, label=label)
    axis.set(xlabel="epoch", ylabel="validation accuracy (%)")
    axis.locator_params(axis="x", integer=True, min_n_ticks=1)
    return with_legend(figure, axis)


def ladder(scores: pd.DataFrame) -> Figure:
    """A row for each model, and a panel for each set of `files`."""
    models, parts = list(scores["model"].unique()), scores.groupby("files", sort=False)
    figure, axes = panels(1, len(parts), 1.1 + 0.32 * len(models), sharey=True)
    for axis, (files, table) in zip(axes, parts, strict=True):
        for place in range(0, len(models), 2):
            axis.axhspan(place - 0.5, place + 0.5, color=INK, alpha=0.05, lw=0)
        for number, split in enumerate(LADDER):
            (colour, marker, label), rows = SPLIT_STYLES[split], table[table["split"] == split]
            places = rows["model"].map(models.index) + 0.24 * (number - 1)
            axis.hlines(places, rows["low"], rows["high"], colour, lw=0.9)
            axis.plot(rows["accuracy"], places, marker, color=colour, ms=3.5, label=label)
        axis.set(title=files, xlabel="accuracy (%)")
        axis.set_xlim(right=100)
        axis.grid(axis="x", lw=0.3)
    axes[0].set_yticks(range(len(models)), models)
    axes[0].set_ylim(len(models) - 0.5, -0.5)
    return with_legend(figure, axes[0])


def by_split(scores: pd.DataFrame) -> dict[str, Figure]:
    """For each rung of the ladder, a bar for each model. All have the same axes."""
    models, frames = list(scores["model"].unique()), {}
    for split in LADDER:
        (colour, _, label), rows = SPLIT_STYLES[split], scores[scores["split"] == split]
        frames[label], (axis,) = panels(1, 1, 0.7 + 0.22 * len(models))
        places = rows["model"].map(models.index)
        axis.barh(places, rows["accuracy"], 0.7, color=colour, alpha=0.6)
        axis.hlines(places, rows["low"], rows["high"], INK, lw=0.9)
        for place, value in zip(places, rows["accuracy"], strict=True):
            axis.text(1, place, f"{value:.1f}", va="center", fontsize=8)
        axis.set(xlim=(0, 100), ylim=(len(models) - 0.5, -0.5), xlabel=f"accuracy (%), {label}")
        axis.set_yticks(range(len(models)), models)
    return frames
