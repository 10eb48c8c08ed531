"""SIFT keypoints: spots that can be found again, and recognised, after a turn, zoom or crop."""

from itertools import product
from typing import NamedTuple

import cv2
import numpy as np
from scipy.fft import dct

from secondlook.evaluation.copies.pictures import even_contrast, resize, with_area

SIDE, COUNT, DIMENSIONS = 112, 128, 64
# Descriptors are whole numbers, so their dot products are exact on any number of cores.
LENGTH = 200


class Keypoints(NamedTuple):
    places: np.ndarray  # (count, 3): x and y in the picture, and a direction in degrees
    descriptors: np.ndarray  # (count, DIMENSIONS), int8, each about LENGTH long


def _slowest_waves() -> tuple[np.ndarray, np.ndarray]:
    """A basis (128, DIMENSIONS) for SIFT's 4 × 4 × 8 histogram, and each wave's sign in a mirror.

    Slow waves hold most of a descriptor in half the memory, and a mirror only changes their signs.
    """
    cosines, angles = dct(np.eye(4), axis=0, norm="ortho"), np.arange(8) * np.pi / 4
    around = [(k, 1, np.cos(k * angles)) for k in range(4)]
    around += [(k, -1, np.sin(k * angles)) for k in range(1, 4)]
    waves = []
    for down, across, (k, sign, circle) in product(range(4), range(4), around):
        wave = np.kron(np.kron(cosines[down], cosines[across]), circle / np.linalg.norm(circle))
        waves.append((down**2 + across**2 + 1.5 * k**2, wave, sign * (-1) ** down))
    # The slowest of all is a constant, which tells no descriptors apart.
    _, basis, signs = zip(*sorted(waves, key=lambda wave: wave[0])[1 : DIMENSIONS + 1], strict=True)
    return np.array(basis).T, np.array(signs, np.int8)


BASIS, MIRROR = _slowest_waves()


def keypoints_of(picture: np.ndarray) -> Keypoints:
    """Up to COUNT keypoints of a grey picture."""
    view = with_area(picture, SIDE**2)
    if max(picture.shape) < 1.4 * min(picture.shape):
        return _sift(view, picture.shape, COUNT)
    # A copy is often squashed to a square, which is more distortion than SIFT can bear.
    plain = _sift(view, picture.shape, COUNT - COUNT // 4)
    squashed = _sift(resize(picture, SIDE, SIDE), picture.shape, COUNT // 4)
    return Keypoints(*map(np.concatenate, zip(plain, squashed, strict=True)))


def _sift(view: np.ndarray, shape: tuple[int, ...], count: int) -> Keypoints:
    """The best keypoints of a resized view, at their places in a picture of this shape."""
    sift = cv2.SIFT.create(enable_precise_upscale=True)
    spots, histograms = sift.detectAndCompute(even_contrast(view), None)
    if not spots:
        return Keypoints(np.zeros((0, 3), np.float16), np.zeros((0, DIMENSIONS), np.int8))
    # Large spots outlast blur and noise.
    best = np.argsort([-spot.response * min(spot.size, 8) for spot in spots], kind="stable")[:count]
    places = np.array([(*spots[index].pt, spots[index].angle) for index in best.tolist()])
    places[:, :2] = (places[:, :2] + 0.5) * np.divide(shape, view.shape)[::-1] - 0.5
    waves = np.sqrt(histograms[best]) @ BASIS  # the root keeps one strong edge from dominating
    waves *= LENGTH / (np.linalg.norm(waves, axis=1, keepdims=True) + 1e-6)
    return Keypoints(places.astype(np.float16), waves.round().clip(-127, 127).astype(np.int8))
