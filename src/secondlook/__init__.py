"""Computer-vision papers reproduced, evaluated soundly, and improved on.

These names are the public API. Each is imported on first use, so that the package loads at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from secondlook.errors import InputError

if TYPE_CHECKING:  # for editors and type checkers
    from secondlook.api.hiding import hide, reveal
    from secondlook.api.intervals import accuracy_interval, gain_interval, mean_interval
    from secondlook.api.parts import augment, bsif, clahe, real_esrgan, ssdhr
    from secondlook.api.workflows import (
        audit,
        load_model,
        load_run,
        run,
        score,
        split,
        train,
        try_out,
    )

__all__ = [
    "InputError",
    "accuracy_interval",
    "audit",
    "augment",
    "bsif",
    "clahe",
    "gain_interval",
    "hide",
    "load_model",
    "load_run",
    "mean_interval",
    "real_esrgan",
    "reveal",
    "run",
    "score",
    "split",
    "ssdhr",
    "train",
    "try_out",
]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("secondlook")
    if name in __all__:
        for module in ("workflows", "hiding", "parts", "intervals"):
            if found := getattr(import_module(f"secondlook.api.{module}"), name, None):
                return found
    raise AttributeError(f"module 'secondlook' has no attribute '{name}'")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
