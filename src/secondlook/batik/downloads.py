"""Everything that the batik chapter fetches, for `secondlook data`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from secondlook.batik import dataset, filters
from secondlook.batik.settings import DINO, EFFICIENTNET
from secondlook.data.sources import locate
from secondlook.training.backbones import weights_path

DOWNLOADS: dict[str, Callable[[], Path]] = {
    "images": partial(locate, dataset.SOURCE),
    "BSIF filters": partial(locate, filters.SOURCE),
    **{name: partial(weights_path, name) for name in (EFFICIENTNET, DINO)},
}
