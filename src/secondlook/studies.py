"""A study is a notebook in `notebooks/` and the package of the same name."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

from secondlook.errors import InputError, nearest
from secondlook.files import PROJECT

NOTEBOOKS = PROJECT / "notebooks"


def names() -> list[str]:
    return sorted(path.parent.name for path in Path(__file__).parent.glob("*/settings.py"))


def part(study: str, module: str) -> ModuleType:
    """A module that every study has: `settings` or `downloads`."""
    if study not in names():
        raise InputError(f"There is no study '{study}'. Did you mean '{nearest(study, names())}'?")
    return import_module(f"secondlook.{study}.{module}")
