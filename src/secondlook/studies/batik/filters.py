"""BSIF filter banks: Kannala and Rahtu's, or a substitute learned in the same way."""

from pathlib import Path

import numpy as np
import skimage.data
from scipy.io import loadmat
from scipy.io.matlab import MatReadError
from skimage.color import rgb2gray
from sklearn.decomposition import FastICA
from sklearn.feature_extraction.image import extract_patches_2d

from secondlook._support.cache import cached
from secondlook.data.sources import Source, locate
from secondlook.errors import InputError, UnavailableError
from secondlook.studies.batik.settings import FILTER_BANKS

# These ship inside scikit-image; its other pictures are downloads.
PHOTOGRAPHS = ("astronaut", "brick", "camera", "chelsea", "coffee", "grass", "gravel", "rocket")
PATCHES = 50_000


def file_name(size: int, bits: int) -> str:
    return f"ICAtextureFilters_{size}x{size}_{bits}bit.mat"


def _bank_files(folder: Path) -> list[Path]:
    found = {path.name: path for path in folder.rglob("*.mat")}
    return [found[name] for bank in FILTER_BANKS if (name := file_name(*bank)) in found]


SOURCE = Source(
    "bsif",
    "http://www.ee.oulu.fi/~jkannala/bsif/bsif_code_and_data.zip",
    "c363d31bc574e083f8d1614cc34aa077d4660244705e5d1b3a5fbaeaf0ba2ac4",
    _bank_files,
)


def load(
    shapes: list[tuple[int, int]], allow_substitute: bool
) -> tuple[dict[str, np.ndarray], bool]:
    """The bank of each (size, bits) by a name such as `15x15/10`, and whether they are official."""
    if unknown := [shape for shape in shapes if shape not in FILTER_BANKS]:
        raise InputError(
            f"There is no filter bank with (size, bits) = {unknown[0]}. Sizes are odd, from 3 to "
            "17, and bits go from 5 to 12 (to 8 at size 3)."
        )
    names = [f"{size}x{size}/{bits}" for size, bits in shapes]
    try:
        folder = locate(SOURCE)
        banks, official = [read(folder, *shape) for shape in shapes], True
    except UnavailableError:
        if not allow_substitute:
            raise
        banks, official = [learn(*shape) for shape in shapes], False
    return dict(zip(names, banks, strict=True)), official


def read(folder: Path, size: int, bits: int) -> np.ndarray:
    """One official bank, as (bits, size, size)."""
    path = next(folder.rglob(file_name(size, bits)), None)
    if path is None:
        raise InputError(f"{file_name(size, bits)} is not in {folder}. It is in {SOURCE.url}.")
    try:
        return np.moveaxis(loadmat(path)["ICAtextureFilters"], -1, 0)
    except (OSError, KeyError, ValueError, MatReadError) as error:
        raise InputError(f"{path} is not a BSIF filter bank ({error}).") from None


@cached
def learn(size: int, bits: int) -> np.ndarray:
    """Independent components of patches of photographs, each patch less its mean."""
    pictures = [getattr(skimage.data, name)() for name in PHOTOGRAPHS]
    greys = [rgb2gray(picture) if picture.ndim == 3 else picture / 255 for picture in pictures]
    each = PATCHES // len(greys)
    patches = np.concatenate(
        [extract_patches_2d(grey, (size, size), max_patches=each, random_state=0) for grey in greys]
    ).reshape(-1, size * size)
    patches -= patches.mean(axis=1, keepdims=True)
    filters = FastICA(bits, max_iter=1000, tol=1e-3, random_state=0).fit(patches).components_
    return (filters - filters.mean(axis=1, keepdims=True)).reshape(bits, size, size)
