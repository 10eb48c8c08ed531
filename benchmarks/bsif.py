"""Time BSIF beside the usual ways to compute it, on one core, and check that they agree."""

import time
from collections.abc import Callable, Iterator

import cv2
import numpy as np
from scipy.signal import correlate2d
from timing import Row, require

from secondlook.data.images import resize_all
from secondlook.studies.batik import bsif, dataset, filters

Method = Callable[[np.ndarray, np.ndarray], np.ndarray]


def with_filter2d(grey: np.ndarray, bank: np.ndarray) -> np.ndarray:
    reach = bank.shape[-1] // 2
    wrapped = np.pad(grey * np.float32(1 / 255), reach, "wrap")
    inner = np.s_[reach:-reach, reach:-reach]
    return _histogram([cv2.filter2D(wrapped, -1, w)[inner] > 0 for w in bank.astype(np.float32)])


def with_scipy(grey: np.ndarray, bank: np.ndarray) -> np.ndarray:
    return _histogram([correlate2d(grey / 255, w, "same", "wrap") > 0 for w in bank])


def _histogram(bits: list[np.ndarray]) -> np.ndarray:
    code = np.zeros(bits[0].shape, np.uint16)
    for bit in bits:
        code += code
        code += bit
    return np.bincount(code.ravel(), minlength=2 ** len(bits)) / code.size


def compare(peer: Method, images: np.ndarray, bank: np.ndarray) -> np.ndarray:
    """Median seconds an image, ours and the peer's, taking turns."""
    bsif.histogram(images[0], bank)
    seconds = []
    for image in images:
        start = time.perf_counter()
        ours = bsif.histogram(image, bank)
        middle = time.perf_counter()
        theirs = peer(image, bank)
        seconds.append((middle - start, time.perf_counter() - middle))
        require(np.abs(ours - theirs).sum() <= 0.01, f"the histograms of {peer.__name__}")
    return np.median(seconds, axis=0)


def rows() -> Iterator[Row]:
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    crops = dataset.load(None, 60, allow_stand_in=False).grey[::8]
    banks, _ = filters.load([(15, 10), (5, 8)], allow_substitute=False)
    peers = {"cv2.filter2D": (with_filter2d, 30), "scipy correlate2d": (with_scipy, 3)}
    for name, bank in banks.items():
        for size in (128, 512, 1024):
            for peer, (method, count) in peers.items():
                seconds = compare(method, resize_all(crops[:count], size), bank)
                yield Row(f"BSIF {name}", peer, f"{size}x{size}", *seconds)
    cv2.setNumThreads(threads)
