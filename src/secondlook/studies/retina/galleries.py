"""The retina chapter's pictures of the images themselves."""

from collections.abc import Sequence

import cv2
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import ndimage

from secondlook.data.imageset import ImageSet
from secondlook.report.plots import gallery
from secondlook.studies.retina.idrid import Segmented
from secondlook.studies.retina.preprocess import Pool

ACROSS, CLOSE_UP = 5, 200


def examples(data: ImageSet) -> np.ndarray:
    """The first image of each class."""
    return data.images[np.unique(data.labels, return_index=True)[1][:ACROSS]]


def of_each_grade(
    classes: Sequence[str], before: np.ndarray, after: Sequence[np.ndarray] = (), words: str = ""
) -> Figure:
    """The `examples` or a version of them, above what they become."""
    titles = [*classes[: len(before)], *len(after) * [words]]
    return gallery([*before, *after], titles, len(before))


def twins(data: ImageSet, files: pd.DataFrame) -> Figure:
    """The pairs whose labels differ most: three of identical images, and three of others."""
    pairs = files.reset_index().merge(files.reset_index(), on="eye").query("index_x < index_y")
    pairs = pairs.assign(gap=(pairs["number_x"] - pairs["number_y"]).abs())
    pairs = pairs.sort_values("gap", ascending=False, kind="stable").drop_duplicates("eye")
    is_identical = pairs["pixels_x"] == pairs["pixels_y"]
    shown = pd.concat([pairs[is_identical].head(3), pairs[~is_identical].head(3)])
    rows = [*shown["index_x"], *shown["index_y"]]
    return gallery(list(data.images[rows]), list(files["class"][rows]), max(len(shown), 1))


def copies(data: ImageSet, pool: Pool) -> Figure:
    rarest = np.argmax(data.labels == np.bincount(data.labels).argmin())
    family = np.flatnonzero(pool.sources == rarest)[:ACROSS]
    titles = [f"copy, zoom {pool.zooms[n]:.0%}" if pool.is_copy[n] else "original" for n in family]
    return gallery(list(pool.draw(data.images, family)), titles, ACROSS)


def relatives(data: ImageSet, pool: Pool, train: np.ndarray, test: np.ndarray) -> Figure:
    """A test image of each class, above a training image from the same photograph."""
    known = test[np.isin(pool.sources[test], pool.sources[train])]
    grades, firsts = np.unique(data.labels[pool.sources[known]], return_index=True)
    tested = known[firsts][:ACROSS]
    families = [train[pool.sources[train] == pool.sources[row]] for row in tested]
    rows = np.array([*tested, *(family[0] for family in families)])
    titles = [f"test: {data.classes[grade]}" for grade in grades[:ACROSS]]
    titles += [f"training: 1 of {len(family)}" for family in families]
    return gallery(list(pool.draw(data.images, rows)), titles, len(tested))


def lesions(eye: Segmented, stages: dict[str, np.ndarray]) -> Figure:
    """The square with the most microaneurysms: the experts' outlines, and then each stage."""
    small = next(iter(eye.masks.values()))
    density = ndimage.uniform_filter(small.astype(float), CLOSE_UP, mode="constant")
    middle = np.unravel_index(density.argmax(), density.shape)
    corner = np.clip(np.subtract(middle, CLOSE_UP // 2), 0, np.subtract(small.shape, CLOSE_UP))
    window = tuple(map(slice, corner, corner + CLOSE_UP))
    any_lesion = np.any(list(eye.masks.values()), 0).astype(np.uint8)
    wider, wide = (cv2.dilate(any_lesion, np.ones((n, n), np.uint8)) for n in (7, 5))
    outlined = np.where((wider > wide)[..., None], np.uint8(255), eye.image)
    images = [own[window] for own in (outlined, *stages.values())]
    return gallery(images, ["the experts' outlines", *stages], 3)
