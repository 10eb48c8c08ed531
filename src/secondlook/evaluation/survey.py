"""One look at each of a user's images, which keeps only what finds copies and shortcuts."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd

from secondlook.data.grouping import joined
from secondlook.data.images import to_grey
from secondlook.data.inputs import Source, read_rgb
from secondlook.data.reading import for_each_image, size_of
from secondlook.evaluation import copies

ENOUGH = 4 * copies.SIDE


@dataclass(frozen=True)
class Survey:
    twins: np.ndarray  # a group number for each image, which its copies share
    sizes: np.ndarray  # each file's width and height
    brightness: np.ndarray


def survey(paths: Sequence[Source]) -> Survey:
    signatures = np.empty((len(paths), copies.WAVES, copies.WAVES), np.float32)

    def look(index: int) -> tuple[tuple[int, int], float, str]:
        image = read_rgb(paths[index], ENOUGH)
        signatures[index] = copies.signature(grey := to_grey(image))
        # An image with no detail has no signature, and is a twin only of its equals.
        pixels = "" if signatures[index].any() else sha256(image.tobytes()).hexdigest()
        size = size_of(source) if isinstance(source := paths[index], Path) else image.shape[1::-1]
        return size, float(grey.mean()), pixels

    sizes, brightness, blanks = zip(*for_each_image(look, paths), strict=True)
    equal_blanks = pd.factorize(pd.Series(blanks).replace("", None))[0]
    twins = joined(copies.copy_groups(signatures), equal_blanks)
    return Survey(twins, np.array(sizes), np.array(brightness))
