"""The steganography chapter's plots and tables. They take tables, so `results/` can redraw them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from secondlook.report.plots import DASHES, MARKERS, WIDTH, panels, with_legend
from secondlook.report.tables import Runs

FORMATS = {"ssim": ("SSIM", "{:z.3f}"), "mse": ("MSE", "{:z.5f}"), "psnr": ("PSNR", "{:z.1f}")}


def formatted(table: pd.DataFrame) -> pd.DataFrame:
    """The three measures as text, each with the digits that it deserves."""
    texts = {
        name: table[key].map(form.format) for key, (name, form) in FORMATS.items() if key in table
    }
    return pd.DataFrame(texts).replace("inf", "exact")


def with_mean(table: pd.DataFrame) -> pd.DataFrame:
    pairs = table.set_index(table["image_set"].astype(str))[list(FORMATS)]
    return formatted(pd.concat([pairs, pairs.mean().to_frame("mean").T]))


def lines(runs: Runs, x: str, y: str, by: str, labels: tuple[str, str], log: str = "") -> Figure:
    """A panel for each run, and a line for each value of `by`. `log` names logarithmic axes."""
    figure, axes = panels(1, len(runs), 2.9, sharey=True)
    for axis, (run, table) in zip(axes, runs.items(), strict=True):
        for number, (name, part) in enumerate(table.groupby(by, sort=False)):
            marker = MARKERS[number % 4] if len(part) < 8 else ""
            axis.plot(part[x], part[y], marker + DASHES[number % 4], label=name)
        scales = {f"{name}scale": "log" if name in log else "linear" for name in "xy"}
        axis.set(title=run, xlabel=labels[0], **scales)
    for name in log:
        for axis in axes:
            getattr(axis, f"{name}axis").set_major_formatter("{x:g}")
            getattr(axis, f"{name}axis").set_minor_formatter("")
    axes[0].set_ylabel(labels[1])
    return with_legend(figure, axes[0], columns=2)


def in_rows(rows: Mapping[str, np.ndarray], columns: int = 10, width: float = WIDTH) -> Figure:
    """The first images of each stack side by side, with its name beside them."""
    count = min(columns, *map(len, rows.values()))
    figure, axes = panels(len(rows), columns, len(rows) * (width - 0.4) / columns)
    figure.set_figwidth(width)
    for number, axis in enumerate(axes):
        row, column = divmod(number, columns)
        name, images = list(rows.items())[row]
        axis.set(xticks=[], yticks=[], frame_on=False)
        if column < count:
            axis.imshow(images[column])
        if column == 0:
            axis.set_ylabel(name, fontsize=8)
    return figure
