"""The search for twins in the brain set, beside cleanvision's duplicate checks."""

from collections.abc import Iterator

import cleanvision  # noqa: F401, so that its import is not timed
from copies import with_audit, with_cleanvision
from timing import Row, require, timed

from secondlook.data.listing import find_images
from secondlook.data.sources import locate
from secondlook.studies.brain.dataset import SOURCE


def rows() -> Iterator[Row]:
    whole = locate(SOURCE)
    with_audit(whole)  # so that both find the files in the system's cache
    for folder in (next(whole.rglob("Testing")), whole):
        (ours, seconds), (theirs, peer) = timed(with_audit, folder), timed(with_cleanvision, folder)
        require(len(ours & theirs) >= 0.95 * len(theirs), "we miss over 5% of cleanvision's pairs")
        yield Row("audit", "cleanvision", f"{len(find_images(folder))} images", seconds, peer)
