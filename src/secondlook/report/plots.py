"""The book's one plotting style, and plots that any study can use."""

from collections.abc import Mapping, Sequence

import matplotlib as mpl
import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

WIDTH = 8.0
# Okabe and Ito's colours, which stay distinct under colour blindness.
BLUE, ORANGE, GREEN, RED, PINK, SKY = PALETTE = (
    *("#0072B2", "#E69F00", "#009E73"),
    *("#D55E00", "#CC79A7", "#56B4E9"),
)
INK = "#333333"
DASHES, MARKERS = ("-", "--", "-.", ":"), "os^D"
# Each protocol's colour, marker, and shift from the middle of its row.
PROTOCOL_STYLES = {"as_published": (ORANGE, "s", -0.12), "sound": (BLUE, "o", 0.12)}


def use_style() -> None:
    sns.set_theme("paper", "ticks", list(PALETTE), font="DejaVu Sans")
    mpl.rcParams.update(
        {
            "savefig.dpi": 170,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "legend.frameon": False,
            "text.parse_math": False,  # a class name may hold a dollar sign
        }
    )


def panels(rows: int, columns: int, height: float, **sharing: bool) -> tuple[Figure, list[Axes]]:
    """A figure as wide as the page, and its axes in reading order."""
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)  # type: ignore[call-overload]


def gallery(images: Sequence[np.ndarray | None], titles: Sequence[str], columns: int) -> Figure:
    """Images in a grid, each under its title. None leaves a gap."""
    rows = -(-len(images) // columns)
    lines = 1 + max(title.count("\n") for title in titles)
    figure, axes = panels(rows, columns, rows * (WIDTH / columns + 0.14 * lines))
    for axis in axes:
        axis.set_axis_off()
    for axis, image, title in zip(axes, images, titles, strict=False):
        if image is not None:
            axis.imshow(image, cmap="gray", vmin=0, vmax=255)
            axis.set_title(title, fontsize=8.5, pad=3)
    return figure


def with_legend(figure: Figure, axis: Axes, columns: int = 4) -> Figure:
    """That axis's legend, under the whole figure."""
    figure.legend(*axis.get_legend_handles_labels(), loc="outside lower center", ncols=columns)
    return figure


def confusions(counts: Mapping[str, np.ndarray], classes: Sequence[str]) -> Figure:
    """A confusion matrix under each title."""
    figure, axes = panels(1, len(counts), 3, sharey=True)
    for axis, (title, cells) in zip(axes, counts.items(), strict=True):
        draw_confusion(axis, cells, classes)
        axis.set(title=title, xlabel="predicted")
    return figure


def draw_confusion(axis: Axes, cells: np.ndarray, classes: Sequence[str]) -> None:
    """Each cell is shaded by its share of the row."""
    shares = cells / np.maximum(cells.sum(1, keepdims=True), 1)
    places = np.arange(len(classes))
    axis.pcolormesh(places, places, shares, cmap="Blues", vmin=0, vmax=1)
    axis.yaxis.set_inverted(True)
    for (row, column), count in np.ndenumerate(cells):
        colour = "white" if shares[row, column] > 0.55 else INK
        axis.text(column, row, str(count), ha="center", va="center", color=colour, fontsize=8.5)
    axis.set_xticks(range(len(classes)), classes, fontsize=8)
    axis.set_yticks(range(len(classes)), classes)
