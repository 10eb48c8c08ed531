"""Everything that the brain chapter fetches, for `secondlook data`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from secondlook.data.sources import locate
from secondlook.data.weights import weights_path
from secondlook.errors import UnavailableError
from secondlook.studies.brain import dataset
from secondlook.studies.brain.architectures import PRETRAINED, RELATIVES, WEIGHTS
from secondlook.studies.brain.settings import EXPERT


def _own_or_relative(network: str) -> Path:
    try:
        return weights_path(WEIGHTS[network])
    except UnavailableError:
        if network not in RELATIVES:
            raise
        return weights_path(WEIGHTS[RELATIVES[network]])


DOWNLOADS: dict[str, Callable[[], Path]] = {
    "images": partial(locate, dataset.SOURCE),
    **{model.network: partial(_own_or_relative, model.network) for model in PRETRAINED.values()},
    EXPERT: partial(weights_path, EXPERT),
}
