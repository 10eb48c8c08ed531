"""Everything that the retina chapter fetches up to the `full` profile, for `secondlook data`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from secondlook.data.sources import locate
from secondlook.data.weights import weights_path
from secondlook.studies.retina import dataset, weights
from secondlook.studies.retina.settings import PATCH_EXPERT, Settings

_FULL = Settings.resolve({"profile": "full"})
_NETWORKS = _FULL.backbone, _FULL.rival, *_FULL.experts, PATCH_EXPERT

DOWNLOADS: dict[str, Callable[[], Path]] = {
    "images": partial(locate, dataset.SOURCE),
    **{release.name: partial(weights.find, model) for model, release in weights.MODELS.items()},
    **{name: partial(weights_path, name) for name in _NETWORKS},
}
