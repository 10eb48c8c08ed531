"""A study is a notebook in `notebooks/` and the package of the same name."""

from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from secondlook._support.files import PROJECT
from secondlook.errors import InputError, nearest

if TYPE_CHECKING:
    from secondlook.report.headlines import Headline
    from secondlook.training.recipe import Recipe


def names(having: str = "settings") -> list[str]:
    """In the book's order."""
    packages = (path.parent for path in Path(__file__).parent.glob("*/settings.py"))
    found = (package.name for package in packages if (package / f"{having}.py").exists())
    contents = (PROJECT / "book" / "_toc.yml").read_text("utf-8")
    return sorted(found, key=lambda name: contents.find(f"file: {name}\n"))


def part(study: str, module: str) -> ModuleType:
    """A module that every study has: `settings`, `downloads` or `headline`."""
    if study not in names():
        raise InputError(f"There is no study '{study}'. Did you mean '{nearest(study, names())}'?")
    return import_module(f"secondlook.studies.{study}.{module}")


def headlines() -> list["Headline"]:
    """Every study's main numbers, from its reference run."""
    from secondlook.runs.reference import open_reference

    runs = {study: open_reference(study) for study in names()}
    return [
        row for name, run in runs.items() if run for row in part(name, "headline").headlines(run)
    ]


def recipe(study: str) -> "Recipe":
    """A classification study's best method."""
    if study not in names("recipe"):
        raise InputError(f"There is no recipe '{study}'. Use {' or '.join(names('recipe'))}.")
    return part(study, "recipe").RECIPE
