"""What can happen to an image between the sender and the receiver."""

from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from secondlook.data.decoding import read_image
from secondlook.data.images import resize

PNG = "PNG"


def jpeg(image: np.ndarray, quality: int) -> np.ndarray:
    """An 8-bit RGB image after it is saved as JPEG and read again."""
    Image.fromarray(image).save(file := BytesIO(), "jpeg", quality=quality)
    return np.asarray(Image.open(file))


def noisy(image: np.ndarray, deviation: float, random: np.random.Generator) -> np.ndarray:
    """With Gaussian noise whose standard `deviation` is in grey levels."""
    noise = deviation * random.standard_normal(image.shape, np.float32)
    return (image + noise).round().clip(0, 255).astype(np.uint8)


CHANNELS: dict[str, Callable[[np.ndarray, np.random.Generator], np.ndarray]] = {
    PNG: lambda image, _: image,
    "JPEG 95": lambda image, _: jpeg(image, 95),
    "JPEG 75": lambda image, _: jpeg(image, 75),
    "JPEG 30": lambda image, _: jpeg(image, 30),
    "half size and back": lambda image, _: resize(resize(image, len(image) // 2), len(image)),
    "noise of 2 levels": lambda image, random: noisy(image, 2, random),
    "noise of 10 levels": lambda image, random: noisy(image, 10, random),
}


def transmit(images: np.ndarray, channel: str = PNG, seed: int = 0) -> np.ndarray:
    """Each image goes through the channel, is written to an 8-bit file on disk, and is read."""
    random, arrived = np.random.default_rng(seed), []
    with TemporaryDirectory() as folder:
        path = Path(folder, "stego.png")
        for image in images:
            Image.fromarray(CHANNELS[channel](image, random)).save(path, compress_level=0)
            arrived.append(read_image(path))
    return np.stack(arrived)
