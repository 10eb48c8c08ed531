"""Two old ways to send an image inside another, with no network."""

import numpy as np

from secondlook.data.images import resize_all
from secondlook.studies.stego.quality import nearest


def look_up(images: np.ndarray, keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A lookup table: the partner of the nearest key."""
    return values[nearest(images, keys)]


def lsb_payload(secrets: np.ndarray) -> np.ndarray:
    """Each secret's bits. One bit in eight is free, so it is shrunk to a third of its side."""
    small = resize_all(secrets, secrets.shape[1] // 3)
    return np.unpackbits(small.reshape(len(small), -1), axis=1)


def lsb_hide(secrets: np.ndarray, covers: np.ndarray) -> np.ndarray:
    """Least significant bit (LSB) embedding: the last bit of each value becomes the secret's."""
    bits, values = lsb_payload(secrets), covers.reshape(len(covers), -1).copy()
    values[:, : bits.shape[1]] = values[:, : bits.shape[1]] & 0xFE | bits
    return values.reshape(covers.shape)


def lsb_bits(images: np.ndarray) -> np.ndarray:
    """The hidden bits of each stego image, as (images, bits)."""
    return images.reshape(len(images), -1)[:, : 8 * 3 * (images.shape[1] // 3) ** 2] & 1


def lsb_reveal(images: np.ndarray) -> np.ndarray:
    """The secrets in the stego images, enlarged to their size again."""
    size = images.shape[1]
    small = np.packbits(lsb_bits(images), axis=1).reshape(-1, size // 3, size // 3, 3)
    return resize_all(small, size)
