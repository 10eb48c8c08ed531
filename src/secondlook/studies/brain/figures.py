"""The brain chapter's plots of results. They take tables, so `results/` can redraw them."""

import pandas as pd
from matplotlib.figure import Figure

from secondlook.report.plots import (
    BLUE,
    DASHES,
    GREEN,
    INK,
    MARKERS,
    ORANGE,
    RED,
    draw_confusion,
    panels,
    with_legend,
)
from secondlook.report.tables import Runs
from secondlook.studies.brain import published

OFFICIAL, UNSEEN, SHUFFLED, GROUPED = SPLITS = (
    "official folders",
    "official, no twins",
    "pooled, shuffled",
    "pooled, twins together",
)
SPLIT_STYLES = dict(
    zip(SPLITS, [(ORANGE, "s"), (RED, "v"), (GREEN, "D"), (BLUE, "o")], strict=True)
)


def confusions(runs: Runs) -> Figure:
    """A row of matrices for each run."""
    columns = max(table["model"].nunique() for table in runs.values())
    figure, axes = panels(len(runs), columns, 0.4 + 1.9 * len(runs))
    for row, (run, table) in enumerate(runs.items()):
        parts = list(table.groupby("model", sort=False))
        for axis, (model, part) in zip(axes[row * columns :], parts, strict=False):
            classes = list(part["true"].unique())
            draw_confusion(axis, part["images"].to_numpy().reshape(len(classes), -1), classes)
            axis.set_title(str(model), fontsize=8.5)
            axis.tick_params("x", rotation=90, labelbottom=row == len(runs) - 1)
            axis.tick_params("y", labelleft=axis is axes[row * columns])
        axes[row * columns].set_ylabel(run)
        for axis in axes[row * columns + len(parts) : (row + 1) * columns]:
            axis.set_axis_off()
    return figure


def precision_recall(runs: Runs) -> Figure:
    columns = max(table["model"].nunique() for table in runs.values())
    figure, axes = panels(len(runs), columns, 0.7 + 1.6 * len(runs), sharex=True, sharey=True)
    for row, (run, table) in enumerate(runs.items()):
        parts = list(table.groupby("model", sort=False))
        for axis, (model, part) in zip(axes[row * columns :], parts, strict=False):
            for number, (name, curve) in enumerate(part.groupby("class", sort=False)):
                dashes = DASHES[number % 4]
                axis.plot(curve["recall"], curve["precision"], dashes, label=name)
            axis.set_title(str(model), fontsize=8.5)
        axes[row * columns].set(ylabel=f"{run}\nprecision (%)", ylim=(0, 103))
        for axis in axes[row * columns + len(parts) : (row + 1) * columns]:
            axis.set_axis_off()
    for axis in axes[-columns:]:
        axis.set_xlabel("recall (%)")
    return with_legend(figure, axes[0])


def learning_curves(runs: Runs) -> Figure:
    figure, axes = panels(1, len(runs), 2.6, sharey=True)
    for axis, (run, table) in zip(axes, runs.items(), strict=True):
        for split, part in table.groupby("way", sort=False):
            colour, marker = SPLIT_STYLES[str(split)]
            axis.plot(
                part["epoch"], part["accuracy"], f"{marker}-", color=colour, ms=3, label=split
            )
        axis.set(title=run, xlabel="epoch")
        axis.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes[0].set_ylabel("validation accuracy (%)")
    return with_legend(figure, axes[0])


def accuracy_by_split(runs: Runs, paper: bool) -> Figure:
    models = list(pd.concat(runs.values())["model"].unique())
    figure, axes = panels(1, len(runs), 1 + 0.36 * len(models), sharex=True, sharey=True)
    printed = published.table(1)["accuracy"].reindex(models)
    for axis, (run, table) in zip(axes, runs.items(), strict=True):
        for place in range(0, len(models), 2):
            axis.axhspan(place - 0.5, place + 0.5, color=INK, alpha=0.05, lw=0)
        if paper:
            axis.plot(printed, range(len(models)), "x", color=INK, mew=1.3, label="paper", zorder=3)
        for number, (split, (colour, marker)) in enumerate(SPLIT_STYLES.items()):
            rows = table[table["way"] == split]
            places = rows["model"].map(models.index) + 0.18 * (number - 1.5)
            axis.hlines(places, rows["low"], rows["high"], colour, lw=0.9)
            axis.plot(rows["accuracy"], places, marker, color=colour, ms=3.5, label=split)
        axis.set(title=run, xlabel="accuracy (%)", xlim=(0, 100))
    axes[0].set_yticks(range(len(models)), models)
    axes[0].set_ylim(len(models) - 0.5, -0.5)
    return with_legend(figure, axes[0], columns=5)


def feature_spaces(runs: Runs) -> Figure:
    columns = max(table["variant"].nunique() for table in runs.values())
    figure, axes = panels(len(runs), columns, 0.4 + 2.3 * len(runs))
    for row, (run, table) in enumerate(runs.items()):
        parts = table.groupby("variant", sort=False)
        for axis, (variant, part) in zip(axes[row * columns :], parts, strict=False):
            for number, (name, points) in enumerate(part.groupby("label")):
                axis.plot(
                    points["x"], points["y"], MARKERS[number % 4], ms=2.5, alpha=0.7, label=name
                )
            axis.set(title=f"{run}: {variant}", xticks=[], yticks=[])
    return with_legend(figure, axes[0])
