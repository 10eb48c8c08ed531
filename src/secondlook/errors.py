"""Errors whose message is meant for the user."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Something the user gave or can fix is wrong. Shown without a traceback."""

    def _render_traceback_(self) -> list[str]:
        """IPython's hook for showing an error."""
        return [f"{type(self).__name__}: {self}"]


class UnavailableError(InputError):
    """Data or weights could not be had, so a substitute may take their place."""


class NotRunError(UnavailableError):
    """An experiment cannot be run, and the chapter goes on without it. The message may be empty."""


def nearest(name: str, choices: Iterable[str]) -> str:
    """The valid name that `name` most resembles."""
    return get_close_matches(name.lower(), list(choices), n=1, cutoff=0)[0]


def listing(names: Iterable[object], most: int = 20) -> str:
    """The first few names, and how many more there are."""
    texts = [str(name) for name in names]
    more = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more
