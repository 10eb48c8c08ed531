"""Keep freed memory for the next batch, where glibc would hand it back to the system.

A network frees and asks again for the same large maps at every step. Having the system clear
those pages each time takes up to two thirds of the step.
"""

import ctypes
import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
# Options of mallopt(3). Setting any stops glibc from raising its thresholds by itself, so the usual
# ones are set high.
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _MMAP_MAX = -1, -3, -4
_KEEPING = {_TRIM_THRESHOLD: -1, _MMAP_MAX: 0}
_USUAL = {_TRIM_THRESHOLD: 256 << 20, _MMAP_THRESHOLD: 32 << 20, _MMAP_MAX: 65536}
# A step shorter than this holds little, and would spend a fifth of its time handing that back.
_BRIEF_SECONDS = 1
_in_use = Lock()


@contextmanager
def reused() -> Iterator[None]:
    """What was kept is handed back when the outermost use ends."""
    if _GLIBC is None or not _in_use.acquire(blocking=False):
        yield
        return
    start = time.perf_counter()
    try:
        for option in _KEEPING.items():
            _GLIBC.mallopt(*option)
        yield
    finally:
        for option in _USUAL.items():
            _GLIBC.mallopt(*option)
        if time.perf_counter() - start > _BRIEF_SECONDS:
            _GLIBC.malloc_trim(0)
        _in_use.release()
