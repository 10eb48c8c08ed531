"""The retina chapter's diagrams, and its figures that show images."""

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from secondlook.report import diagrams
from secondlook.report.plots import BLUE, INK, ORANGE, SKY, panels
from secondlook.studies.retina.preprocess import TILES, clahe, clipped_histogram


def workflow(images: int, balanced: int) -> Figure:
    start = f"Images\n{images:,} eyes,\nmade grey"
    enhance = "Enhance\nnothing, CLAHE,\nor CLAHE and\nReal-ESRGAN"
    lanes = {
        "As published": [
            start,
            f"Balance\ncopy the rare grades,\nto {balanced:,} images",
            enhance,
            "Split\n80/10/10,\nshuffled",
            "Train and test\non originals\nand copies",
        ],
        "Sound": [
            start,
            "Split\n80/10/10, twins\nkept together",
            "Balance\nthe training\npart only",
            enhance,
            "Train and test\ntested on\noriginals only",
        ],
    }
    return diagrams.flow(lanes, highlight="Split")


def esrgan_architecture() -> Figure:
    lanes = {
        "RealESRGAN_x4plus": [
            "Convolution\n3 to 64\nchannels",
            "23 blocks\neach an RRDB; their\ninput is added back",
            "Enlarge 2×\nnearest neighbour,\nconvolution",
            "Enlarge 2×\nnearest neighbour,\nconvolution",
            "2 convolutions\n64 to 3\nchannels",
        ],
        "One RRDB (residual-in-residual dense block)": [
            "Input\n64 channels",
            *3 * ["Dense block\n5 convolutions, each\nfed by all before it"],
            "Add\n0.2 of the result\nto the input",
        ],
        "realesr-general-x4v3, the compact model": [
            "Convolution\n3 to 64\nchannels",
            "32 convolutions\neach with\na PReLU",
            "Convolution\n64 to 48\nchannels",
            "Enlarge 4×\n48 channels become\n4×4 colour pixels",
            "Add\nthe input, its\npixels repeated",
        ],
    }
    return diagrams.flow(lanes, highlight="Enlarge")


def clahe_steps(grey: np.ndarray, clip_limit: float) -> Figure:
    """One tile followed through CLAHE."""
    figure, (before, counts, mapping, after) = panels(1, 4, 2.3)
    side = len(grey) // TILES
    tile = grey[3 * side : 4 * side, 3 * side : 4 * side]
    for axis, image in ((before, grey), (after, clahe(grey[None], clip_limit)[0])):
        axis.imshow(image, cmap="gray", vmin=0, vmax=255)
        axis.set_axis_off()
    before.hlines(edges := side * np.arange(1, TILES) - 0.5, 0, len(grey) - 1, "white", lw=0.3)
    before.vlines(edges, 0, len(grey) - 1, "white", lw=0.3)
    before.add_patch(Rectangle((edges[2], edges[2]), side, side, fill=False, ec=ORANGE, lw=1.5))
    whole, clipped = np.bincount(tile.ravel(), minlength=256), clipped_histogram(tile, clip_limit)
    counts.stairs(whole, fill=True, color=SKY, label="whole")
    counts.stairs(clipped, color=INK, label="clipped")
    counts.set(xlim=(tile.min() - 10.0, tile.max() + 25.0), xlabel="grey level", ylabel="pixels")
    counts.legend(fontsize=7, handlelength=1)
    mapping.plot(255 * whole.cumsum() / tile.size, "--", color=SKY)
    mapping.plot(255 * clipped.cumsum() / tile.size, color=BLUE)
    mapping.set(xlabel="grey level", ylabel="new level")
    titles = "1. Cut into tiles", "2. Count and clip", "3. Accumulate", "4. Blend the tiles"
    for axis, title in zip((before, counts, mapping, after), titles, strict=True):
        axis.set_title(title)
    return figure


def overlay(grey: np.ndarray, heat: np.ndarray) -> np.ndarray:
    """The image, turning orange where `heat` nears 1."""
    weight, orange = 0.65 * heat[..., None], 255 * np.array(mpl.colors.to_rgb(ORANGE))
    return ((1 - weight) * grey[..., None] + weight * orange).astype(np.uint8)


def difference(image: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Doubled, about mid-grey."""
    return np.clip(128 + 2 * (image.astype(int) - other), 0, 255)
