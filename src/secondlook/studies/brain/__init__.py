"""Brain tumour MRI: the SSDHR network and its nine baselines."""

from functools import partial
from typing import TYPE_CHECKING

from secondlook.runs.study import Chapter, Downloads, Study
from secondlook.studies.brain.settings import DINOV2, Settings
from secondlook.studies.brain.trial_settings import TrialSettings

if TYPE_CHECKING:
    from secondlook.report.headlines import Headline
    from secondlook.runs.folder import RunFolder
    from secondlook.training.recipe import Recipe


def downloads() -> Downloads:
    from secondlook.data.sources import locate
    from secondlook.data.weights import weights_path
    from secondlook.studies.brain import dataset
    from secondlook.studies.brain.architectures import PRETRAINED
    from secondlook.studies.brain.baselines import fetch_weights

    return {
        "images": partial(locate, dataset.SOURCE),
        **{model.network: partial(fetch_weights, model.network) for model in PRETRAINED.values()},
        **{name: partial(weights_path, name) for name in DINOV2.values()},
    }


def headlines(run: RunFolder) -> list[Headline]:
    from secondlook.report.headlines import Headline, estimates_in
    from secondlook.studies.brain.architectures import SSDHR
    from secondlook.studies.brain.published import ACCURACIES

    claim, claims = ACCURACIES[SSDHR], run["claims"]
    as_published, sound = estimates_in(claims[claims["claim"] == claim.text], "measured")
    best = estimates_in(run["best"])[0]
    note = f"Brain: SSDHR at {run.record['conditions']['SSDHR']}. Its sound split is the easier."
    title = "Brain: accuracy of SSDHR"
    return [Headline(title, "%", claim.published, as_published, sound, best, note)]


def best_recipe() -> Recipe:
    from secondlook.studies.brain.recipe import Scans

    return Scans()


def papers_recipe() -> Recipe:
    from secondlook.studies.brain.recipe import PapersNetwork

    return PapersNetwork()


RECIPES = {"brain": best_recipe, "ssdhr": papers_recipe}
STUDY = Study(Settings, 3.8, downloads, headlines, RECIPES, Chapter(TrialSettings))
