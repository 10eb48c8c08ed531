"""Everything that the brain chapter fetches, for `secondlook data`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from secondlook.brain import dataset
from secondlook.brain.architectures import PRETRAINED, RELATIVES, WEIGHTS
from secondlook.brain.settings import EXPERT
from secondlook.data.sources import locate
from secondlook.errors import UnavailableError
from secondlook.training.backbones import weights_path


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
