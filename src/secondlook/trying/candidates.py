"""A reader's functions: found by name, called, and their mistakes put into words."""

import inspect
import random
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from secondlook.errors import InputError, listing

SMALLEST_SIDE = 32


@dataclass(frozen=True)
class Candidate:
    """A function of the reader's, or with no `file` the name of a network."""

    name: str
    file: Path | None = None
    source: bytes = b""
    function: Any = None

    def takes(self, count: int) -> bool:
        """Whether the function can be called with this many arguments."""
        try:
            inspect.signature(self.function).bind(*range(count))
        except TypeError:
            return False
        except ValueError:  # a compiled function tells only when it is called
            pass
        return True

    def require_arguments(self, count: int, wanted: str) -> None:
        if not self.takes(count):
            signature = inspect.signature(self.function)
            raise InputError(f"{self.name} takes {signature}, but it must take {wanted}.")

    def __call__(self, *arguments: object) -> Any:
        with explained(self.name, self.file):
            return self.function(*arguments)

    def image_from(self, image: np.ndarray, *more: object) -> np.ndarray:
        """What the function makes of a copy of the image: 8-bit, and grey or RGB."""
        result = self(image.copy(), *more)
        if not isinstance(result, np.ndarray):
            kind = "nothing" if result is None else f"a {type(result).__name__}"
            raise InputError(f"{self.name} returned {kind}. It must return a NumPy array.")
        if result.dtype != np.uint8:
            raise InputError(
                f"{self.name} returned pixels of type {result.dtype}, and they must be uint8. "
                "Scale them to the range 0 to 255, and end with .clip(0, 255).astype(np.uint8)."
            )
        is_picture = result.ndim >= 2 and result.shape[2:] in ((), (1,), (3,))
        if not is_picture or min(result.shape[:2]) < SMALLEST_SIDE:
            raise InputError(
                f"{self.name} turned an image of shape {image.shape} into {result.shape}. "
                f"It must return (height, width) or (height, width, 3), "
                f"at least {SMALLEST_SIDE} pixels a side."
            )
        return np.array(result.squeeze(), order="C")  # a copy, as it may reuse its array


def find(names: Sequence[str], allows_networks: bool = False) -> list[Candidate]:
    """Each `file.py:function`. The files are run, as Python would run them on import."""
    if not names:
        raise InputError("Name something to try, such as mine.py:my_function.")
    found = []
    for name in dict.fromkeys(names):
        file, _, function = name.rpartition(":")
        if file:
            found.append(_from_file(Path(file).expanduser(), function))
        elif allows_networks and not name.lower().endswith(".py"):
            found.append(Candidate(name))
        else:
            raise InputError(f"Name a file and a function in it, as in mine.py:mine, not '{name}'.")
    short = [own.name for own in found]
    return [
        own if short.count(own.name) == 1 else Candidate(name, own.file, own.source, own.function)
        for name, own in zip(dict.fromkeys(names), found, strict=True)
    ]


@contextmanager
def explained(name: str, file: Path | None, hint: str = "") -> Iterator[None]:
    """An error in the reader's code becomes a message, which names the line of their file."""
    try:
        yield
    except (Exception, SystemExit) as error:
        lines = [
            f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(file)
        ]
        place = f" at line {lines[-1]} of {file}" if lines else ""
        raise InputError(
            f"{name} failed{place} with {type(error).__name__}: {error}{hint}"
        ) from None


def seed_global_generators(seed: int) -> None:
    """For a function that draws from these, and not from a generator of its own."""
    import torch  # only now, so that a mistake is told before its seconds of importing

    torch.manual_seed(seed)
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002


def _from_file(file: Path, function: str) -> Candidate:
    if not file.is_file():
        raise InputError(f"There is no file {file}.")
    source = file.read_bytes()
    if (folder := str(file.absolute().parent)) not in sys.path:
        sys.path.append(folder)  # for its own imports; last, so that it hides no library
    with explained(file.name, file):
        defined: dict[str, Callable[..., object]] = runpy.run_path(str(file))
    if not callable(defined.get(function)):
        others = [name for name, own in defined.items() if callable(own)]
        raise InputError(
            f"{file} has no function '{function}'. It has: {listing(others) or 'none'}."
        )
    return Candidate(function, file, source, defined[function])
