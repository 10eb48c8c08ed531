"""One look at each image, which keeps about 25 kB of it and is cached by the image's content."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np

from secondlook._support.cache import cached
from secondlook._support.progress import parallel_map
from secondlook.data.images import to_grey
from secondlook.data.inputs import Source, read_rgb
from secondlook.data.reading import size_of
from secondlook.data.scale import Scale
from secondlook.evaluation.copies.keypoints import COUNT, DIMENSIONS, Keypoints, keypoints_of
from secondlook.evaluation.copies.pictures import pack, picture_of
from secondlook.evaluation.copies.signatures import WAVES, signature

ENOUGH = 256


def digest(image: Source) -> str:
    """Equal for files with the same bytes, and for arrays with the same pixels."""
    if isinstance(image, np.ndarray):
        return sha256(str(image.shape).encode() + image.tobytes()).hexdigest()
    return sha256(image.read_bytes()).hexdigest()


class Look(NamedTuple):
    pixels: str  # their digest
    size: tuple[int, ...]
    brightness: float
    signature: np.ndarray
    picture: bytes = b""
    keypoints: Keypoints | None = None


@dataclass(frozen=True)
class Features:
    """Each field has a row for each image. The last four are left empty in an exact search."""

    pixels: list[str]
    sizes: np.ndarray  # (images, 2): width and height
    brightness: np.ndarray
    signatures: np.ndarray  # (images, WAVES, WAVES)
    pictures: list[bytes]
    counts: np.ndarray  # how many keypoints each has; zeros follow them in the next two
    places: np.ndarray  # (images, COUNT, 3)
    descriptors: np.ndarray  # (images, COUNT, DIMENSIONS)

    def keypoints(self, row: int) -> Keypoints:
        count = self.counts[row]
        return Keypoints(self.places[row, :count], self.descriptors[row, :count])


def features_of(
    images: Sequence[Source], digests: Sequence[str], exact: bool, white: Scale | None
) -> Features:
    """The features of the images that have these digests."""
    total = len(images)
    features = Features(
        pixels=[""] * total,
        sizes=np.zeros((total, 2), int),
        brightness=np.zeros(total),
        signatures=np.zeros((total, WAVES, WAVES), np.float32),
        pictures=[b""] * total,
        counts=np.zeros(total, int),
        places=np.zeros((total, COUNT, 3), np.float16),
        descriptors=np.zeros((total, COUNT, DIMENSIONS), np.int8),
    )

    def fill(batch: np.ndarray) -> None:
        looks = _look_at([(images[row], digests[row]) for row in batch], exact, white)
        for row, look in zip(batch, looks, strict=True):
            features.pixels[row], features.signatures[row] = look.pixels, look.signature
            features.sizes[row], features.brightness[row] = look.size, look.brightness
            features.pictures[row] = look.picture
            if look.keypoints is not None:
                features.counts[row] = count = len(look.keypoints.places)
                features.places[row, :count], features.descriptors[row, :count] = look.keypoints

    # About one digest in 32 starts a batch. So a new image changes its own batch and no other.
    starts = [row for row in range(1, total) if int(digests[row], 16) % 32 == 0]
    parallel_map(fill, np.split(np.arange(total), starts), "Reading images")
    return features


@cached
def _look_at(batch: list[tuple[Source, str]], exact: bool, white: Scale | None) -> list[Look]:
    """Each image comes with its digest, so that the cache sees a change in a file."""
    looks = []
    for image, _ in batch:
        rgb = read_rgb(image, ENOUGH, white)
        size = size_of(image) if isinstance(image, Path) else rgb.shape[1::-1]
        look = Look(digest(rgb), size, float(to_grey(rgb).mean()), signature(rgb))
        if not exact:
            picture = picture_of(rgb)
            look = look._replace(picture=pack(picture), keypoints=keypoints_of(picture))
        looks.append(look)
    return looks
