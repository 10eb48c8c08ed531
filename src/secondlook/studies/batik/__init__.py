"""Suprapto, Tentua and Maulana (2025): augmentation for nitik batik classification."""

from functools import partial
from typing import TYPE_CHECKING

from secondlook.runs.study import Chapter, Downloads, Study
from secondlook.studies.batik.settings import DINO, EFFICIENTNET, Settings
from secondlook.studies.batik.trial_settings import TrialSettings

if TYPE_CHECKING:
    from secondlook.report.headlines import Headline
    from secondlook.runs.folder import RunFolder
    from secondlook.training.recipe import Recipe


def downloads() -> Downloads:
    from secondlook.data.sources import locate
    from secondlook.data.weights import weights_path
    from secondlook.studies.batik import dataset, filters

    return {
        "images": partial(locate, dataset.SOURCE),
        "BSIF filters": partial(locate, filters.SOURCE),
        **{name: partial(weights_path, name) for name in (EFFICIENTNET, DINO)},
    }


def headlines(run: RunFolder) -> list[Headline]:
    from secondlook.report.headlines import Headline, estimates_in
    from secondlook.studies.batik import published

    as_published, sound, *_ = estimates_in(run["table-2"].query("augmentation == 'flip'"))
    (best,) = estimates_in(run["photographs"].query("method == 'best' and condition == 'clean'"))
    paper = published.table_2().loc["flip", "mean"]
    note = f"Batik: the {run.record['conditions']['gan']}, is smaller than the paper's."
    return [Headline("Batik: accuracy with flips", "%", paper, as_published, sound, best, note)]


def best_recipe() -> Recipe:
    from secondlook.studies.batik.recipe import Textures

    return Textures()


def papers_recipe() -> Recipe:
    from secondlook.studies.batik.pipeline import PapersForest

    return PapersForest()


RECIPES = {"batik": best_recipe, "bsif": papers_recipe}
STUDY = Study(Settings, 1.6, downloads, headlines, RECIPES, Chapter(TrialSettings))
