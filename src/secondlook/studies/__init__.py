"""The four papers. Each has a package here, with its `STUDY`, and a notebook of the same name."""

from typing import TYPE_CHECKING

from secondlook.errors import InputError, listing, nearest
from secondlook.runs.study import Chapter, Study
from secondlook.studies import batik, brain, retina, stego

if TYPE_CHECKING:
    from secondlook.report.headlines import Headline
    from secondlook.training.recipe import Recipe

# In the book's order.
STUDIES = {study.name: study for study in (batik.STUDY, retina.STUDY, brain.STUDY, stego.STUDY)}
RECIPES = {name: make for study in STUDIES.values() for name, make in study.recipes.items()}


def study_named(name: str) -> Study:
    if name not in STUDIES:
        raise InputError(f"There is no study '{name}'. Did you mean '{nearest(name, STUDIES)}'?")
    return STUDIES[name]


def trial_named(name: str) -> Chapter:
    if (trial := study_named(name).trial) is None:
        others = listing(own.name for own in STUDIES.values() if own.trial)
        raise InputError(f"There is nothing to try against {name}. Use one of {others}.")
    return trial


def recipe_named(name: str) -> Recipe:
    if name not in RECIPES:
        raise InputError(f"There is no recipe '{name}'. Use {' or '.join(RECIPES)}.")
    return RECIPES[name]()


def headlines() -> list[Headline]:
    """Every study's main numbers, from its reference run."""
    from secondlook.runs.reference import open_reference

    runs = {name: open_reference(name) for name in STUDIES}
    return [row for name, run in runs.items() if run for row in STUDIES[name].headlines(run)]
