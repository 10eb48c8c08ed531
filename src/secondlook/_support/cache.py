"""Results of expensive steps, kept on disk under a fingerprint of their code and arguments."""

import inspect
import time
from annotationlib import Format
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial, wraps

import joblib

from secondlook._support import entries, memory
from secondlook._support.files import cache_root
from secondlook._support.fingerprint import OpaqueError, fingerprint
from secondlook._support.progress import warn

_seconds_saved: dict[str, float] = {}
_bypassed = ContextVar("bypassed", default=False)


def seconds_saved() -> float:
    """What the results that this process took from earlier ones had cost to compute."""
    return sum(_seconds_saved.values())


@contextmanager
def bypassed() -> Iterator[None]:
    """For work that will not be asked for again, and would only fill the disk."""
    token = _bypassed.set(True)
    try:
        yield
    finally:
        _bypassed.reset(token)


def cached[**Arguments, Result](step: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Decorate a function whose result depends only on its arguments and its code.

    If the cache cannot be used, for any reason, the function is simply run.
    """
    signature = inspect.signature(step, annotation_format=Format.STRING)
    compute = memory.reused()(step)

    @wraps(step)
    def answer(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if _bypassed.get():
            return compute(*args, **kwargs)
        try:
            key = fingerprint(step, signature.bind(*args, **kwargs).arguments)
        except OpaqueError as error:  # a change in it would go unseen, so nothing is kept
            warn(f"{step.__name__} runs without the cache ({error}).")
            return compute(*args, **kwargs)
        path = cache_root() / "steps" / step.__name__.strip("<>") / f"{key}.joblib"
        if (entry := entries.load(path, joblib.load)) is not None:
            result, seconds = entry
            _seconds_saved.setdefault(key, seconds)
            return result
        start = time.perf_counter() + seconds_saved()
        result = compute(*args, **kwargs)
        seconds = time.perf_counter() + seconds_saved() - start
        entries.save(path, partial(joblib.dump, (result, seconds)))
        _seconds_saved[key] = 0
        return result

    return answer
