"""The papers' parts, for any images: paths, PIL images or arrays, one or many.

One image gives one result. A stack of arrays gives a stack, and a list or a folder gives a list.
"""

# Some types are imported only for type checkers, and Jupyter's help would fail to look them up.
from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from secondlook.data.images import to_grey
from secondlook.data.inputs import Images, gather, read_rgb
from secondlook.data.reading import for_each_image
from secondlook.errors import InputError, nearest
from secondlook.studies.batik import augment as augmentations
from secondlook.studies.batik.bsif import histogram
from secondlook.studies.retina import preprocess

if TYPE_CHECKING:
    from secondlook.studies.brain.ssdhr import SSDHR

Results = np.ndarray | list[np.ndarray]
MOST_ESRGAN_PIXELS = 1024 * 1024


def bsif(images: Images, size: int = 15, bits: int = 10) -> np.ndarray:
    """BSIF texture features: the share of an image's grey pixels that have each code.

    Uses Kannala and Rahtu's `bits` filters of `size` x `size`, which are downloaded on first use.
    Returns (2^bits,) for one image, and (images, 2^bits) for many.
    """
    from secondlook.studies.batik import filters

    (bank,) = filters.load([(size, bits)], allow_substitute=False)[0].values()
    return np.asarray(_apply(lambda image, _: histogram(_grey(image), bank), images))


def clahe(images: Images, clip_limit: float = 8) -> Results:
    """Contrast-limited adaptive histogram equalisation, in 8x8 tiles.

    Each image is made grey, as in the retina paper, and comes back as 8-bit (height, width).
    """
    if not 0 < clip_limit < np.inf:
        raise InputError(f"clip_limit must be above 0, not {clip_limit}.")
    return _apply(lambda image, _: preprocess.clahe(_grey(image)[None], clip_limit)[0], images)


def real_esrgan(
    images: Images, model: str = "compact", weights: str | Path | None = None, device: str = "auto"
) -> Results:
    """Enlarge 3.5 times with Real-ESRGAN. Grey arrays stay grey, and all else is 8-bit RGB.

    `model` is "compact" or "x4plus". Its weights are downloaded, unless `weights` is their folder.
    """
    from secondlook.studies.retina import esrgan
    from secondlook.studies.retina import weights as releases
    from secondlook.training.hardware import choose_hardware

    if model not in releases.MODELS:
        raise InputError(f"There is no model '{model}'. Use {' or '.join(releases.MODELS)}.")
    folder = Path(weights).expanduser() if weights else None
    upscaler = releases.load(model, folder, choose_hardware(device))

    def checked(image: np.ndarray, _: int) -> np.ndarray:
        if image.shape[0] * image.shape[1] > MOST_ESRGAN_PIXELS:
            raise InputError(f"Real-ESRGAN takes images of up to {MOST_ESRGAN_PIXELS:,} pixels.")
        return image

    given = gather(images)
    enlarged = [esrgan.enlarge(image, upscaler) for image in _apply(checked, given.sources)]
    return _like(images, enlarged, given.is_one)


def augment(images: Images, name: str, seed: int = 0) -> Results:
    """A random copy of each image, of its own shape, by one of the batik paper's augmentations.

    `name` is flip, rotate, scale, shear, translate, cutout, grid_mask, hide_and_seek,
    random_erasing, or sample_pairing, which blends each image with another of those given.
    """
    known = [*augmentations.SINGLE_IMAGE, "sample_pairing"]
    if name not in known:
        raise InputError(
            f"There is no augmentation '{name}'. Did you mean '{nearest(name, known)}'?"
        )
    if name in augmentations.SINGLE_IMAGE:
        alter = augmentations.SINGLE_IMAGE[name]
        return _apply(lambda image, n: alter(image, np.random.default_rng([seed, n])), images)
    partners = _apply(lambda image, _: image, gather(images).sources)
    if len(partners) < 2 or len({image.shape for image in partners}) > 1:
        raise InputError("sample_pairing needs two or more images of one shape.")
    stack, rng = np.array(partners), np.random.default_rng(seed)
    return _like(
        images, [augmentations.sample_pairing(image, rng, stack) for image in stack], False
    )


def ssdhr(classes: int, size: int = 224, width: int = 32, **design: Any) -> SSDHR:
    """The brain paper's network, with random weights, as a PyTorch module.

    It takes standardised grey images, as (images, 1, size, size), and gives scores, as (images,
    classes). `.loss(images, labels)` is the paper's whole loss. `design` switches parts off:
    `attention`, `reconstruction` or `adacos`.
    """
    from secondlook.studies.brain.ssdhr import SSDHR, Design

    if classes < 2:
        raise InputError(f"SSDHR needs two or more classes, not {classes}.")
    return SSDHR(Design(size, width, **design), classes)


def _apply(work: Callable[[np.ndarray, int], np.ndarray], images: Images) -> Results:
    """`work` gets each image's pixels and its number."""
    sources, is_one = gather(images)

    def one(number: int) -> np.ndarray:
        source = sources[number]
        return work(read_rgb(source) if isinstance(source, Path) else source, number)

    return _like(images, for_each_image(one, sources), is_one)


def _like(images: Images, results: list[np.ndarray], is_one: bool) -> Results:
    if is_one:
        return results[0]
    is_stack = len(getattr(images, "shape", ())) > 2
    return np.stack(results) if is_stack else results


def _grey(image: np.ndarray) -> np.ndarray:
    return image if image.ndim == 2 else to_grey(image)
