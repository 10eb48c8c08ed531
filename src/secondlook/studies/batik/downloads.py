"""Everything that the batik chapter fetches, for `secondlook data`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from secondlook.data.sources import locate
from secondlook.data.weights import weights_path
from secondlook.studies.batik import dataset, filters
from secondlook.studies.batik.settings import DINO, EFFICIENTNET

DOWNLOADS: dict[str, Callable[[], Path]] = {
    "images": partial(locate, dataset.SOURCE),
    "BSIF filters": partial(locate, filters.SOURCE),
    **{name: partial(weights_path, name) for name in (EFFICIENTNET, DINO)},
}
