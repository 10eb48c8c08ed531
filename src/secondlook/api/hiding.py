"""One image hidden in another, and found again."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from secondlook._support.files import replacing
from secondlook.api.workflows import PathName, as_path
from secondlook.data.inputs import OneImage
from secondlook.data.reading import read_one
from secondlook.errors import InputError
from secondlook.studies.stego.hiding import sending
from secondlook.studies.stego.hiding.embedding import QUALITY

if TYPE_CHECKING:
    from secondlook.studies.stego.pair import Pair

SUFFIXES = (".png", ".jpg", ".jpeg")


def hide(
    secret: OneImage,
    cover: OneImage | None = None,
    out: PathName | None = None,
    *,
    model: PathName | None = None,
) -> np.ndarray:
    """The cover, slightly changed so that it holds the secret, as 8-bit RGB.

    The secret survives PNG, and one save as JPEG at quality 90. It is not encrypted. With `out`,
    the result is saved there too, as .png or .jpg. With `model`, a steganography run's folder, the
    paper's sender draws the cover that it learned for this secret, and `cover` is not used.
    """
    path = _new_file(out)
    if model is not None:
        return _saved(_networks(model).hide(read_one(secret)), path)
    if cover is None:
        raise InputError("Give a cover to hide the secret in.")
    return _saved(sending.hide(read_one(secret), read_one(cover)), path)


def reveal(
    stego: OneImage, out: PathName | None = None, *, model: PathName | None = None
) -> np.ndarray:
    """The secret that `hide` put in an image, as 8-bit RGB of its first size or the model's.

    An image with no secret, or with a damaged one, is refused. `out` and `model` are as in `hide`.
    """
    path = _new_file(out)
    receive = sending.reveal if model is None else _networks(model).reveal
    return _saved(receive(read_one(stego)), path)


def _networks(model: PathName) -> Pair:
    from secondlook.studies.stego.pair import Pair  # PyTorch takes seconds to import

    return Pair.open(as_path(model))


def _new_file(out: PathName | None) -> Path | None:
    if out is None:
        return None
    path = as_path(out)
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path} must end in .png or .jpg.")
    if path.exists():
        raise InputError(f"{path} exists, and is left alone. Choose another name.")
    return path


def _saved(image: np.ndarray, path: Path | None) -> np.ndarray:
    if path:
        with replacing(path) as draft:
            Image.fromarray(image).save(draft, quality=QUALITY, compress_level=1)
    return image
