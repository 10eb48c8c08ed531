"""The batik chapter's figures. Those of results take tables, so `results/` can redraw them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import torch
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from secondlook.report import diagrams
from secondlook.report.plots import (
    BLUE,
    GREEN,
    INK,
    PROTOCOL_STYLES,
    RED,
    SKY,
    gallery,
    panels,
)
from secondlook.report.tables import Runs
from secondlook.studies.batik import bsif, dcgan, published
from secondlook.studies.batik.photos import UNSEEN


def words(name: str) -> str:
    """A name from the code as the text spells it."""
    spelling = {"dcgan": "DCGAN", "cutout": "cut-out", "jpeg": "JPEG"}
    return spelling.get(name, name.replace("_", " "))


def workflow(images: int, copies: int, filters: np.ndarray, folds: int) -> Figure:
    bits, size, _ = filters.shape
    start = f"Images\n{images} crops,\nmade grey"
    describe = f"BSIF\n{bits} filters of {size}×{size},\n{2**bits:,} codes"
    lanes = {
        "As published": [
            start,
            f"Augment\nall of them, to\n{images * (1 + copies)} images",
            describe,
            f"Split\n{folds} shuffled folds",
            "Random forest\ntested on\noriginals and copies",
        ],
        "Sound": [
            start,
            f"Split\n{folds} folds, twins\nkept together",
            f"Augment\nthe training fold,\nto {1 + copies} times its size",
            describe,
            "Random forest\ntested on\noriginals only",
        ],
    }
    return diagrams.flow(lanes, highlight="Split")


def dcgan_architecture(config: dcgan.Config) -> Figure:
    with torch.device("meta"):  # shapes only
        networks = {
            "Generator": (dcgan.make_generator(config), (dcgan.NOISE, 1, 1)),
            "Discriminator": (dcgan.make_discriminator(config), (1, config.size, config.size)),
        }
    return diagrams.architecture(networks)


def bsif_steps(grey: np.ndarray, filters: np.ndarray, shown: int = 5) -> Figure:
    """The first filters, their responses and their bits, on one corner of an image."""
    corner = np.s_[:160, :160]
    responses = [response[corner] for response in bsif.responses(grey, filters[:shown])]
    numbers = range(1, shown + 1)
    pictures = [
        *(grey[corner], *map(_signed, filters[:shown])),
        *(None, *map(_signed, responses)),
        bsif.codes(grey, filters)[corner] * (255 / 2 ** len(filters)),
        *(np.where(response > bsif.FLAT, 255.0, 0.0) for response in responses),
    ]
    titles = [
        *("image", *(f"filter {n}" for n in numbers)),
        *("", *(f"response {n}" for n in numbers)),
        *("codes", *(f"bit {n}" for n in numbers)),
    ]
    return gallery(pictures, titles, shown + 1)


def response_counts(images: Mapping[str, np.ndarray], filters: np.ndarray) -> pd.DataFrame:
    """Each image's share of filter responses in the same 81 bins."""
    values = {name: np.ravel(list(bsif.responses(grey, filters))) for name, grey in images.items()}
    reach = 4 * next(iter(values.values())).std()
    edges = np.linspace(-reach, reach, 82)
    shares = {name: np.histogram(v, 81, (-reach, reach))[0] / v.size for name, v in values.items()}
    table = pd.DataFrame(shares).assign(response=(edges[1:] + edges[:-1]) / 2)
    return table.melt("response", var_name="augmentation", value_name="share")


def response_histograms(counts: pd.DataFrame) -> Figure:
    figure, axes = panels(3, 4, 4.8, sharex=True, sharey=True)
    plain = counts[counts["augmentation"] == "none"]
    for axis, (name, rows) in zip(axes, counts.groupby("augmentation", sort=False), strict=True):
        axis.fill_between(rows["response"], 100 * rows["share"], step="mid", color=SKY, lw=0)
        axis.step(plain["response"], 100 * plain["share"], where="mid", color=INK, lw=0.7)
        axis.set(title=words(str(name)), yscale="log", ylim=(0.02, 100))
        axis.yaxis.set_major_formatter("{x:g}")
    figure.supxlabel("filter response", fontsize=10)
    figure.supylabel("share of responses (%)", fontsize=10)
    return figure


def gan_losses(runs: Runs) -> Figure:
    figure, axes = panels(1, len(runs), 2.4, sharey=True)
    for axis, (run, losses) in zip(axes, runs.items(), strict=True):
        for network, line in (("discriminator", "-"), ("generator", "--")):
            axis.plot(losses["epoch"], losses[network], line, label=network)
        axis.set(title=run, xlabel="epoch")
        axis.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes[0].set_ylabel("cross-entropy")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def accuracy_by_augmentation(tables: Mapping[str, pd.DataFrame], paper: bool = True) -> Figure:
    """A panel for each table: the paper's mean, and ours under both protocols with intervals."""
    printed = published.table_2()["mean"]
    places = np.arange(len(printed))
    figure, axes = panels(1, len(tables), 4.4, sharex=True, sharey=True)
    for axis, (title, table) in zip(axes, tables.items(), strict=True):
        if paper:
            axis.plot(printed, places, "x", color=INK, markeredgewidth=1.3, label="paper")
        for protocol, (colour, marker, offset) in PROTOCOL_STYLES.items():
            rows = (
                table[table["protocol"] == protocol]
                .set_index("augmentation")
                .reindex(printed.index)
            )
            axis.hlines(places + offset, rows["low"], rows["high"], color=colour)
            label = words(protocol)
            axis.plot(rows["accuracy"], places + offset, marker, color=colour, ms=4, label=label)
        axis.set(title=title, xlabel="accuracy (%)", xlim=(0, 103))
        axis.grid(axis="y", linewidth=0.4)
    axes[0].set_yticks(places, [words(name) for name in printed.index])
    axes[0].invert_yaxis()
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def confusion_matrices(runs: Runs, augmentations: list[str]) -> Figure:
    """A row for each run. Right answers are blue and wrong ones red, darker when more frequent."""
    figure, axes = panels(len(runs), len(augmentations), 2.9 * len(runs))
    pairs = [(run, name) for run in runs for name in augmentations]
    for axis, (run, name) in zip(axes, pairs, strict=True):
        cells = runs[run][runs[run]["augmentation"] == name]
        size = runs[run]["motif"].max() + 1
        matrix = np.full((size, size), np.nan)
        matrix[cells["motif"], cells["predicted"]] = cells["count"]
        right = np.eye(size, dtype=bool)
        shades, extent = LogNorm(0.05, np.nanmax(matrix)), (0.5, size + 0.5, size + 0.5, 0.5)
        for shown, colours in ((right, "Blues"), (~right, "Reds")):
            axis.imshow(np.where(shown, matrix, np.nan), colours, shades, extent=extent)
        errors, total = np.nansum(matrix[~right]), np.nansum(matrix)
        axis.set_title(f"{words(name)}, {run}\n{errors:.0f} of {total:.0f} wrong")
        axis.set(xlabel="predicted motif", ylabel="true motif" if name == augmentations[0] else "")
        axis.spines[:].set_visible(True)
        for ticks in (axis.xaxis, axis.yaxis):
            ticks.set_major_locator(MaxNLocator(6, integer=True))
    return figure


def strength_curves(curves: pd.DataFrame, methods: list[str]) -> Figure:
    """A panel for each kind of distortion. The last method's interval is shaded."""
    kinds = curves["condition"].unique()
    figure, axes = panels(-(-len(kinds) // 4), 4, 6.8, sharex=True, sharey=True)
    styles = [(RED, "x:"), (GREEN, "s--"), (BLUE, "o-")][-len(methods) :]
    for axis, kind in zip(axes, kinds, strict=False):
        for method, (colour, line) in zip(methods, styles, strict=True):
            rows = curves[(curves["condition"] == kind) & (curves["method"] == method)]
            axis.plot(rows["strength"], rows["accuracy"], line, color=colour, ms=3, label=method)
        axis.fill_between(rows["strength"], rows["low"], rows["high"], color=(colour, 0.2), lw=0)
        axis.set(title=words(kind) + (" (unseen)" if kind in UNSEEN else ""), ylim=(-3, 104))
        axis.tick_params(labelbottom=True)
    for axis in axes[len(kinds) :]:
        axis.set_axis_off()
    figure.legend(*axes[0].get_legend_handles_labels(), loc="center", bbox_to_anchor=(0.65, 0.16))
    figure.supxlabel("strength of the distortion", fontsize=10)
    figure.supylabel("accuracy (%)", fontsize=10)
    return figure


def _signed(values: np.ndarray) -> np.ndarray:
    """As grey levels, with zero in the middle."""
    return 127.5 * (1 + values / np.abs(values).max())
