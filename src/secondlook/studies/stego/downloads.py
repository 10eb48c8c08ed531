"""Everything that the steganography chapter fetches, for `secondlook data`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from secondlook.data.sources import locate
from secondlook.studies.stego.dataset import SOURCES

DOWNLOADS: dict[str, Callable[[], Path]] = {
    source.name: partial(locate, source) for source in SOURCES.values()
}
