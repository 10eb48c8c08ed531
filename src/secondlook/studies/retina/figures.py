"""The retina chapter's plots of results. They take tables, so `results/` can redraw them."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from secondlook.report.plots import (
    BLUE,
    GREEN,
    INK,
    MARKERS,
    ORANGE,
    PROTOCOL_STYLES,
    SKY,
    panels,
    with_legend,
)
from secondlook.report.tables import Runs
from secondlook.studies.retina import published
from secondlook.studies.retina.published import SCENARIOS

SCENARIO_COLOURS = dict(zip(SCENARIOS, (BLUE, ORANGE, GREEN), strict=True))


def class_counts(runs: Runs) -> Figure:
    figure, axes = panels(1, len(runs), 2.3, sharey=True)
    for axis, (run, counts) in zip(axes, runs.items(), strict=True):
        originals, copies = counts["originals"], counts["copies"]
        axis.barh(counts["grade"], originals, color=BLUE, label="originals")
        added = axis.barh(counts["grade"], copies, left=originals, color=SKY, label="copies")
        axis.bar_label(
            added, [f"{a} + {b}" for a, b in zip(originals, copies, strict=True)], padding=3
        )
        axis.set(title=run, xlabel="images", xlim=(0, 1.35 * originals.max()))
    axes[0].invert_yaxis()
    return with_legend(figure, axes[0])


def per_grade(runs: Runs, scenario: str, paper: bool) -> Figure:
    """A row of panels for each run: each protocol's scores, and the paper's recalls."""
    figure, axes = panels(len(runs), 3, 0.5 + 1.7 * len(runs), sharex=True, sharey=True)
    grades = next(iter(runs.values()))["grade"].unique()
    places = np.arange(len(grades))
    printed = [published.RECALLS.get((scenario, grade), np.nan) for grade in grades]
    for row, (run, table) in enumerate(runs.items()):
        for axis, metric in zip(axes[3 * row :], ("precision", "recall", "f1"), strict=False):
            for protocol, (colour, _, shift) in PROTOCOL_STYLES.items():
                scores = table.loc[table["protocol"] == protocol, metric]
                label = protocol.replace("_", " ")
                axis.barh(places + 1.6 * shift, scores, 0.38, color=colour, label=label)
            if paper and metric == "recall" and not np.isnan(printed).all():
                axis.plot(printed, places, "x", color=INK, markeredgewidth=1.3, label="paper")
            axis.set_title(f"{run}: {metric.replace('f1', 'F1')} (%)")
    axes[0].set_yticks(places, grades)
    axes[0].set(xlim=(0, 102), ylim=(len(grades) - 0.5, -0.5))
    return with_legend(figure, axes[1])


def time_against_accuracy(runs: Runs, paper: bool) -> Figure:
    """The paper gives times for EfficientNet only."""
    printed = [
        ("backbone", name, *published.table(numbers[0]).loc[1e-3], 0)
        for name, numbers in published.ITEMS.items()
    ]
    columns = ["network", "scenario", "accuracy", "seconds", "enhancement_seconds"]
    tables = {"paper (on an A100)": pd.DataFrame(printed, columns=columns)} if paper else {}
    tables |= runs
    figure, axes = panels(1, len(tables), 3, sharey=True)
    markers = {"backbone": "o", "rival": "^"}
    for axis, (run, table) in zip(axes, tables.items(), strict=True):
        for row in table.to_dict("records"):
            minutes = np.cumsum([row["seconds"], row["enhancement_seconds"]]) / 60
            colour, style = SCENARIO_COLOURS[row["scenario"]], markers[row["network"]] + "-"
            axis.plot(minutes, 2 * [row["accuracy"]], style, color=colour, markevery=[1], ms=6)
        axis.set(title=run, xlabel="minutes", xlim=(0, 1.05 * axis.get_xlim()[1]))
    axes[0].set_ylabel("accuracy (%)")
    keys = [Line2D([], [], color=colour, label=name) for name, colour in SCENARIO_COLOURS.items()]
    for marker, name in zip(markers.values(), ("backbone", "rival"), strict=True):
        keys.append(Line2D([], [], color=INK, marker=marker, linestyle="", label=name))
    figure.legend(handles=keys, loc="outside lower center", ncols=5)
    return figure


def learning_curves(runs: Runs) -> Figure:
    figure, axes = panels(len(runs), 2, 0.7 + 1.9 * len(runs), sharey="row")  # type: ignore[arg-type]
    for row, (run, table) in enumerate(runs.items()):
        for axis, protocol in zip(axes[2 * row :], PROTOCOL_STYLES, strict=False):
            for name, part in table[table["protocol"] == protocol].groupby("scenario", sort=False):
                colour = SCENARIO_COLOURS[str(name)]
                axis.plot(part["epoch"], part["validation_loss"], "o-", color=colour, label=name)
                axis.plot(part["epoch"], part["loss"], ".:", color=colour)
            axis.set(title=f"{run}: {protocol.replace('_', ' ')}", xlabel="epoch")
            axis.locator_params(axis="x", integer=True, min_n_ticks=1)
        axes[2 * row].set(ylabel="cross-entropy", ylim=(0, None))
    return with_legend(figure, axes[0])


def scenario_by_protocol(runs: Runs, paper: bool) -> Figure:
    """Accuracy and its interval, a panel for each run and way of training."""
    figure, axes = panels(len(runs), 2, 0.7 + 1.5 * len(runs), sharex=True, sharey=True)
    printed = [claim.published for claim in published.ACCURACIES.values()]
    for row, (run, table) in enumerate(runs.items()):
        parts = table[table["measure"] == "accuracy"].groupby("training", sort=False)
        for axis, (training, part) in zip(axes[2 * row :], parts, strict=False):
            if paper:
                axis.plot(printed, range(len(printed)), "x", color=INK, mew=1.3, label="paper")
            for protocol, (colour, marker, shift) in PROTOCOL_STYLES.items():
                rows = part[part["protocol"] == protocol]
                places, label = (
                    rows["scenario"].map(SCENARIOS.index) + shift,
                    protocol.replace("_", " "),
                )
                axis.hlines(places, rows["low"], rows["high"], colour)
                axis.plot(rows["value"], places, marker, color=colour, label=label)
            axis.set_title(f"{run}: {training}")
    axes[0].set_yticks(range(len(SCENARIOS)), SCENARIOS)
    axes[0].set_ylim(len(SCENARIOS) - 0.5, -0.5)
    for axis in axes[-2:]:
        axis.set_xlabel("accuracy (%)")
    return with_legend(figure, axes[0])


def reliability(runs: Runs) -> Figure:
    figure, axes = panels(1, len(runs), 3.4, sharex=True, sharey=True)
    for axis, (run, table) in zip(axes, runs.items(), strict=True):
        axis.plot([0, 100], [0, 100], ":", color=INK)
        for (method, bins), marker in zip(
            table.groupby("method", sort=False), MARKERS, strict=False
        ):
            (line,) = axis.plot(bins["predicted"], bins["observed"], f"{marker}-", label=method)
            axis.vlines(bins["predicted"], bins["low"], bins["high"], line.get_color(), lw=0.7)
        axis.set(title=run, xlabel="predicted risk of referable disease (%)")
    axes[0].set_ylabel("eyes that had it (%)")
    return with_legend(figure, axes[0])
