"""One-line pictures, so that a lab's cells hold the idea and not the plotting."""

from collections.abc import Mapping, Sequence

import numpy as np

from secondlook.data.imageset import ImageSet
from secondlook.report.page import banner, show_figure
from secondlook.report.plots import DASHES, MARKERS, gallery, panels, use_style, with_legend


def describe(data: ImageSet) -> None:
    """Sets the style, and says so if the images are not the real ones."""
    use_style()
    if data.origin == "stand-in":
        banner("These images are generated stand-ins", f"Every exercise still works. {data.note}")


def show_images(
    images: Sequence[np.ndarray], titles: Sequence[str], caption: str, stretch: bool = False
) -> None:
    """Each is 8-bit, or from 0 to 1. With `stretch`, its own range spans black to white."""

    def as_bytes(image: np.ndarray) -> np.ndarray:
        if stretch:
            image = (image - image.min()) / (np.ptp(image) or 1)
        return image if image.dtype == np.uint8 else (255 * image.clip(0, 1)).astype(np.uint8)

    columns = min(8, max(4, len(images)))
    show_figure(gallery(list(map(as_bytes, images)), titles, columns), caption)


def show_curves(
    curves: Mapping[str, Sequence[float]], x: str, y: str, caption: str, log: bool = False
) -> None:
    figure, (axis,) = panels(1, 1, 2.8)
    for number, (name, values) in enumerate(curves.items()):
        axis.plot(values, DASHES[number % 4], label=name)
    axis.set(xlabel=x, ylabel=y, yscale="log" if log else "linear")
    axis.yaxis.set_major_formatter("{x:g}")
    axis.yaxis.set_minor_formatter("")
    show_figure(with_legend(figure, axis), caption)


def show_points(spaces: Mapping[str, np.ndarray], classes: np.ndarray, caption: str) -> None:
    figure, axes = panels(1, len(spaces), 3)
    for axis, (title, points) in zip(axes, spaces.items(), strict=True):
        for number, name in enumerate(np.unique(classes)):
            axis.plot(*points[classes == name].T, MARKERS[number % 4], ms=3, alpha=0.7, label=name)
        axis.set_title(title)
        axis.set_aspect("equal", "datalim")
    show_figure(with_legend(figure, axes[0]), caption)
