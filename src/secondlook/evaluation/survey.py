"""One look at each of a user's images, which keeps only what finds copies and shortcuts."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd

from secondlook.data.decoding import read_image
from secondlook.data.images import for_each_image, size_of, to_grey
from secondlook.evaluation import copies
from secondlook.evaluation.twins import joined

ENOUGH = 4 * copies.SIDE


@dataclass(frozen=True)
class Survey:
    twins: np.ndarray  # a group number for each image, which its copies share
    sizes: np.ndarray  # each file's width and height
    brightness: np.ndarray


def survey(paths: Sequence[Path]) -> Survey:
    signatures = np.empty((len(paths), copies.WAVES, copies.WAVES), np.float32)

    def look(index: int) -> tuple[tuple[int, int], float, str]:
        image = read_image(paths[index], ENOUGH)
        signatures[index] = copies.signature(grey := to_grey(image))
        # An image with no detail has no signature, and is a twin only of its equals.
        pixels = "" if signatures[index].any() else sha256(image.tobytes()).hexdigest()
        return size_of(paths[index]), float(grey.mean()), pixels

    sizes, brightness, blanks = zip(*for_each_image(look, paths), strict=True)
    equal_blanks = pd.factorize(pd.Series(blanks).replace("", None))[0]
    twins = joined(copies.copy_groups(signatures), equal_blanks)
    return Survey(twins, np.array(sizes), np.array(brightness))
