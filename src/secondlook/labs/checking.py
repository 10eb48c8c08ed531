"""Self-checks, which answer a wrong attempt with a hint."""

from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from typing import Any, ClassVar

import numpy as np

from secondlook.errors import InputError, nearest

Answer = Callable[..., Any]
CASES = 6
RETURN_TUPLES = {"split_groups"}


class Hint(Exception):
    """What is wrong with an answer, in words that help."""


class Lab:
    # Each is told of every check, with its problem or None. Marking listens here.
    listeners: ClassVar[list[Callable[[str, Answer, str | None], None]]] = []

    def __init__(self, name: str) -> None:
        checks = import_module(f"secondlook.labs.checks.{name}").EXERCISES
        self.exercises: dict[str, Callable[[Answer], None]] = {c.__name__: c for c in checks}

    def check(self, answer: Answer) -> None:
        """Say whether a function is right, and if not, what to look at."""
        if not (name := getattr(answer, "__name__", "")):
            raise InputError("Give `check` the function itself, with no brackets after its name.")
        if name not in self.exercises:
            raise InputError(
                f"There is no exercise '{name}'. Did you mean '{nearest(name, self.exercises)}'?"
            )
        problem = self.problem(name, answer)
        for listener in self.listeners:
            listener(name, answer, problem)
        print(f"✗ {name}: {problem}" if problem else f"✓ {name} is right.")

    def problem(self, name: str, answer: Answer) -> str | None:
        try:
            with np.errstate(all="ignore"):
                self.exercises[name](_guarded(answer, name in RETURN_TUPLES))
        except NotImplementedError:
            return "It, or a function that it calls, is not written yet."
        except Hint as hint:
            return str(hint)
        except NameError as error:
            return f"It stopped with NameError: {error}. Have you run the cells above?"
        except Exception as error:
            return f"It stopped with {type(error).__name__}: {error}"
        return None


def _guarded(answer: Answer, returns_tuple: bool) -> Answer:
    """With the hints that every exercise shares."""

    def call(*arguments: Any) -> Any:
        arrays = [(own, _as_array(own)) for own in arguments if hasattr(own, "shape")]
        result = answer(*arguments)
        require(result is not None, "It returned nothing. Is `return` missing?")
        require(
            returns_tuple or not isinstance(result, tuple),
            "It returned a tuple, where one result is wanted. Is there a comma too many?",
        )
        require(
            all(np.array_equal(_as_array(own), before) for own, before in arrays),
            "It changed an array that it was given. Work on a copy.",
        )
        return result

    return call


def cases() -> Iterator[np.random.Generator]:
    """One seeded generator for each case, so that a check always gives the same answer."""
    return (np.random.default_rng(seed) for seed in range(CASES))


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
    try:
        return np.array(value.detach().numpy() if hasattr(value, "detach") else value, dtype=float)
    except TypeError, ValueError, RuntimeError:
        raise Hint(f"It returned a {type(value).__name__} that is no array of numbers.") from None
