"""The retina chapter's plots of results. They take tables, so `results/` can redraw them."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from secondlook.report import plots
from secondlook.report.plots import BLUE, GREEN, INK, MARKERS, ORANGE, SKY, panels, with_legend
from secondlook.studies.retina import published
from secondlook.studies.retina.plan import AS_PUBLISHED, BACKBONE, RIVAL, SCENARIOS, SOUND
from secondlook.studies.retina.tables import STATED

SCENARIO_COLOURS = dict(zip(SCENARIOS, (BLUE, ORANGE, GREEN), strict=True))
# Each split's colour, marker, and shift from the middle of its row.
SPLIT_STYLES = {
    AS_PUBLISHED: (ORANGE, "s", -0.25),
    STATED: (GREEN, "D", 0),
    SOUND: (BLUE, "o", 0.25),
}


def class_counts(counts: pd.DataFrame) -> Figure:
    figure, (axis,) = panels(1, 1, 2.3)
    originals, copies = counts["originals"], counts["copies"]
    axis.barh(counts["grade"], originals, color=BLUE, label="originals")
    added = axis.barh(counts["grade"], copies, left=originals, color=SKY, label="copies")
    axis.bar_label(added, [f"{a} + {b}" for a, b in zip(originals, copies, strict=True)], padding=3)
    axis.set(xlabel="images", xlim=(0, 1.2 * originals.max()))
    axis.invert_yaxis()
    return with_legend(figure, axis)


def per_grade(table: pd.DataFrame, paper: bool) -> Figure:
    """One scenario's scores under each split, and the paper's recalls."""
    figure, axes = panels(1, 3, 2.6, sharex=True, sharey=True)
    grades, (scenario,) = list(table["grade"].unique()), table["scenario"].unique()
    printed = [published.RECALLS.get((scenario, grade), np.nan) for grade in grades]
    for axis, metric in zip(axes, ("precision", "recall", "f1"), strict=True):
        for split, (colour, _, shift) in SPLIT_STYLES.items():
            rows = table[table["split"] == split]
            places = rows["grade"].map(grades.index) + shift
            axis.barh(places, rows[metric], 0.25, color=colour, label=split.replace("_", " "))
        if paper and metric == "recall" and not np.isnan(printed).all():
            axis.plot(printed, range(len(grades)), "x", color=INK, mew=1.3, label="paper")
        axis.set_title(f"{metric.replace('f1', 'F1')} (%)")
    axes[0].set_yticks(range(len(grades)), grades)
    axes[0].set(xlim=(0, 102), ylim=(len(grades) - 0.5, -0.5))
    return with_legend(figure, axes[1])


def time_against_accuracy(costs: pd.DataFrame, paper: bool) -> Figure:
    """The paper gives times for EfficientNet only."""
    printed = [
        (BACKBONE, name, *published.table(numbers[0]).loc[1e-3], 0)
        for name, numbers in published.ITEMS.items()
    ]
    columns = ["role", "scenario", "accuracy", "seconds", "enhancement_seconds"]
    tables = {"paper": pd.DataFrame(printed, columns=columns)} if paper else {}
    tables["ours"] = costs
    figure, axes = panels(1, len(tables), 3, sharey=True)
    markers = {BACKBONE: "o", RIVAL: "^"}
    for axis, (run, table) in zip(axes, tables.items(), strict=True):
        for row in table.to_dict("records"):
            minutes = np.cumsum([row["seconds"], row["enhancement_seconds"]]) / 60
            colour, style = SCENARIO_COLOURS[row["scenario"]], markers[row["role"]] + "-"
            axis.plot(minutes, 2 * [row["accuracy"]], style, color=colour, markevery=[1], ms=6)
        axis.set(title=run, xlabel="minutes", xlim=(0, 1.05 * axis.get_xlim()[1]))
    axes[0].set_ylabel("accuracy (%)")
    keys = [Line2D([], [], color=colour, label=name) for name, colour in SCENARIO_COLOURS.items()]
    for role, marker in markers.items():
        keys.append(Line2D([], [], color=INK, marker=marker, linestyle="", label=role))
    figure.legend(handles=keys, loc="outside lower center", ncols=5)
    return figure


def learning_curves(curves: pd.DataFrame) -> Figure:
    splits = curves.groupby("split", sort=False)
    figure, axes = panels(1, len(splits), 2.7, sharey=True)
    for axis, (split, table) in zip(axes, splits, strict=True):
        for name, part in table.groupby("scenario", sort=False):
            colour = SCENARIO_COLOURS[str(name)]
            axis.plot(part["epoch"], part["validation_loss"], "o-", color=colour, label=name)
            axis.plot(part["epoch"], part["loss"], ".:", color=colour)
        axis.set(title=str(split).replace("_", " "), xlabel="epoch")
        axis.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes[0].set(ylabel="cross-entropy", ylim=(0, None))
    return with_legend(figure, axes[0])


def scenario_by_split(scores: pd.DataFrame, paper: bool) -> Figure:
    """Accuracy and its interval, with a panel for each model."""
    models = scores.groupby("model", sort=False)
    columns = min(2, len(models))
    rows = -(-len(models) // columns)
    figure, axes = panels(rows, columns, 0.7 + 1.6 * rows, sharex=True, sharey=True)
    for axis, (model, part) in zip(axes, models, strict=False):
        if paper:
            network = "inception_v3" if RIVAL in str(model) else "efficientnet_b7"
            printed = published.NETWORKS[network]
            axis.plot(printed, range(len(printed)), "x", color=INK, mew=1.3, label="paper")
        for split, (colour, marker, shift) in SPLIT_STYLES.items():
            own = part[part["split"] == split]
            places = own["scenario"].map(SCENARIOS.index) + shift
            axis.hlines(places, own["low"], own["high"], colour)
            axis.plot(own["value"], places, marker, color=colour, label=split.replace("_", " "))
        axis.set_title(str(model))
    axes[0].set_yticks(range(len(SCENARIOS)), SCENARIOS)
    axes[0].set_ylim(len(SCENARIOS) - 0.5, -0.5)
    for axis in axes[-columns:]:
        axis.set_xlabel("accuracy (%)")
    return with_legend(figure, axes[0])


def confusions(cells: pd.DataFrame) -> Figure:
    classes = list(cells["true"].unique())
    counts = {
        str(test): part["images"].to_numpy().reshape(len(classes), -1)
        for test, part in cells.groupby("test", sort=False)
    }
    return plots.confusions(counts, classes)


def reliability(table: pd.DataFrame) -> Figure:
    figure, (axis,) = panels(1, 1, 3.4)
    axis.plot([0, 100], [0, 100], ":", color=INK)
    for (test, bins), marker in zip(table.groupby("test", sort=False), MARKERS, strict=False):
        (line,) = axis.plot(bins["predicted"], bins["observed"], f"{marker}-", label=test)
        axis.vlines(bins["predicted"], bins["low"], bins["high"], line.get_color(), lw=0.7)
    axis.set(xlabel="predicted risk of referable disease (%)", ylabel="eyes that had it (%)")
    axis.set_box_aspect(1)
    return with_legend(figure, axis)
