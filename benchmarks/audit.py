"""The audit's exact search for twins in the brain set, beside cleanvision's duplicate checks."""

from collections.abc import Iterator

import numpy as np
from copies_accuracy import with_cleanvision, with_finder
from timing import Row, require, timed

from secondlook.data.listing import find_images
from secondlook.data.sources import locate
from secondlook.studies.brain.dataset import SOURCE


def rows() -> Iterator[Row]:
    whole = locate(SOURCE)
    with_finder(find_images(whole), True)  # so that both find the files in the system's cache
    for folder in (next(whole.rglob("Testing")), whole):
        paths = find_images(folder)
        (ours, seconds), (theirs, peer) = (
            timed(with_finder, paths, True),
            timed(with_cleanvision, paths),
        )
        require(ours[np.triu(theirs, 1)].mean() >= 0.95, "we miss over 5% of cleanvision's pairs")
        yield Row("audit", "cleanvision", f"{len(paths)} images", seconds, peer)
