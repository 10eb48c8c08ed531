"""Self-checks, which answer a wrong attempt with a hint."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

import numpy as np

from secondlook.errors import InputError, nearest

Answer = Callable[..., Any]


class Hint(Exception):
    """What is wrong with an answer, in words that help."""


class Lab:
    def __init__(self, name: str) -> None:
        checks = import_module(f"secondlook.labs.checks.{name}").EXERCISES
        self.exercises: dict[str, Callable[[Answer], None]] = {c.__name__: c for c in checks}

    def check(self, answer: Answer) -> None:
        """Say whether a function is right, and if not, what to look at."""
        if (name := answer.__name__) not in self.exercises:
            raise InputError(
                f"There is no exercise '{name}'. Did you mean '{nearest(name, self.exercises)}'?"
            )
        problem = self.problem(name, answer)
        print(f"✗ {name}: {problem}" if problem else f"✓ {name} is right.")

    def problem(self, name: str, answer: Answer) -> str | None:
        try:
            self.exercises[name](answer)
        except NotImplementedError:
            return "It, or a function that it calls, is not written yet."
        except Hint as hint:
            return str(hint)
        except Exception as error:
            return f"It stopped with {type(error).__name__}: {error}"
        return None


def require(condition: object, hint: str) -> None:
    if not condition:
        raise Hint(hint)


def expect(
    got: Any,
    wanted: Any,
    hint: str,
    slips: Mapping[str, Any] | None = None,
    within: float = 1e-3,
) -> None:
    """`slips` holds the results of common mistakes, each under its own hint."""
    require(got is not None, "It returned nothing. Is `return` missing?")
    got, wanted = _as_array(got), _as_array(wanted)

    def matches(other: np.ndarray) -> bool:
        return got.shape == other.shape and np.allclose(got, other, rtol=0, atol=within)

    if matches(wanted):
        return
    for own_hint, result in (slips or {}).items():
        require(not matches(_as_array(result)), own_hint)
    require(got.shape == wanted.shape, f"Its result has the shape {got.shape}, not {wanted.shape}.")
    if wanted.size <= 12:
        hint += f" We expected {wanted.round(3).tolist()}, and got {got.round(3).tolist()}."
    raise Hint(hint)


def _as_array(value: Any) -> np.ndarray:
    return np.array(value.tolist() if hasattr(value, "tolist") else value, dtype=float)
