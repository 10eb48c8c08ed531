"""Sevani, Kristianto and Salomo (2026): enhancement before grading diabetic retinopathy."""

from functools import partial
from typing import TYPE_CHECKING

from secondlook.runs.study import Chapter, Downloads, Study
from secondlook.studies.retina.settings import PATCH_BACKBONE, Settings
from secondlook.studies.retina.trial_settings import TrialSettings

if TYPE_CHECKING:
    from secondlook.report.headlines import Headline
    from secondlook.runs.folder import RunFolder
    from secondlook.training.recipe import Recipe


def downloads() -> Downloads:
    from secondlook.data.sources import locate
    from secondlook.data.weights import weights_path
    from secondlook.studies.retina import dataset, weights

    full = Settings.resolve({"profile": "full"})
    backbones = full.backbone, full.rival, *full.experts, PATCH_BACKBONE
    return {
        "images": partial(locate, dataset.SOURCE),
        **{release.name: partial(weights.find, model) for model, release in weights.MODELS.items()},
        **{name: partial(weights_path, name) for name in backbones},
    }


def headlines(run: RunFolder) -> list[Headline]:
    from secondlook.report.headlines import Headline, estimates_in
    from secondlook.studies.retina.published import ACCURACIES, BOTH

    claim, claims = ACCURACIES[BOTH], run["claims"]
    as_published, sound = estimates_in(claims[claims["claim"] == claim.text], "measured")
    ours = run["clinical"].query("method == 'best' and measure == 'accuracy'")
    (best,) = estimates_in(ours, "value")
    note = "Retina: EfficientNet-B0 stands in for B7, and Real-ESRGAN is the compact model."
    title = "Retina: accuracy with enhancement"
    return [Headline(title, "%", claim.published, as_published, sound, best, note)]


def best_recipe() -> Recipe:
    from secondlook.studies.retina.recipe import Retinas

    return Retinas()


def papers_recipe() -> Recipe:
    from secondlook.studies.retina.pipeline import PapersPipeline

    return PapersPipeline()


RECIPES = {"retina": best_recipe, "efficientnet": papers_recipe}
STUDY = Study(Settings, 3.3, downloads, headlines, RECIPES, Chapter(TrialSettings))
