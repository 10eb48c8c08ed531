"""The search as a whole: equal images, then whole copies, then turned and cropped ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from secondlook._support.cache import cached
from secondlook._support.progress import parallel_map
from secondlook.data.inputs import Source, read_rgb
from secondlook.data.reading import UNREADABLE, for_each_image
from secondlook.data.scale import Scale
from secondlook.evaluation.copies.candidates import CANDIDATES, KeypointIndex
from secondlook.evaluation.copies.features import Features, digest, features_of
from secondlook.evaluation.copies.grouping import Groups, Link, verify_candidate, verify_lookalike
from secondlook.evaluation.copies.signatures import COPY_CORRELATION, lookalikes

# A noisy copy can lose its keypoints and keep this much of its signature.
WORTH_VERIFYING = 0.7
# After this many candidates that are not its copies, an image's less likely ones are skipped.
PATIENCE = 2


@dataclass(frozen=True)
class Copies:
    groups: np.ndarray  # a number for each image, which its copies share
    pairs: pd.DataFrame  # first, second, score (up to 1): n − 1 links for a group of n
    # The audit needs these two as well, and is spared reading every file again.
    sizes: np.ndarray  # (images, 2): width and height
    brightness: np.ndarray  # the mean grey level


def find_copies(
    images: Sequence[Source], exact: bool = False, white: Scale | None = None
) -> Copies:
    """Group the images that are copies of one another.

    `images` are files, or 8-bit RGB arrays (height, width, 3). A copy may be turned, mirrored,
    cropped, sheared, recoloured, blurred, noisy or partly erased. With `exact`, the search is
    faster and finds only whole copies: resized, saved again, mirrored or turned by quarters.
    `white` is the set's scale, if its images have over 8 bits.
    """
    digests = for_each_image(lambda row: digest(images[row]), images)
    # We spread the work over the cores ourselves, and BLAS's own threads would compete with ours.
    with threadpool_limits(1, "blas"):
        try:
            return _search(list(images), digests, exact, white)
        except UNREADABLE:  # read the rest too, so that one message names every bad file
            for_each_image(lambda row: read_rgb(images[row], enough=1).shape, images)
            raise


@cached
def _search(images: list[Source], digests: list[str], exact: bool, white: Scale | None) -> Copies:
    _, firsts, contents = np.unique(digests, return_index=True, return_inverse=True)
    originals = firsts[contents]  # for each image, the first one with the same content
    distinct = np.sort(firsts)
    features = features_of(
        [images[row] for row in distinct], [digests[row] for row in distinct], exact, white
    )
    groups = Groups(features)
    _link_equal_pixels(features, groups)
    _link_by_signature(features, groups, exact)
    if features.counts.any():
        _link_by_keypoints(features, groups)

    links = [(original, row, 1.0) for row, original in enumerate(originals) if original != row]
    for link in groups.links:
        first, second = sorted(distinct[[link.first, link.second]])
        links.append((first, second, link.score))
    pairs = pd.DataFrame(sorted(links), columns=["first", "second", "score"])
    pairs = pairs.astype({"first": int, "second": int, "score": float})
    rows = np.searchsorted(distinct, originals)
    numbers = pd.factorize(groups.numbers[rows])[0]
    return Copies(numbers, pairs, features.sizes[rows], features.brightness[rows])


def _link_equal_pixels(features: Features, groups: Groups) -> None:
    """This is also the only way in which a blank image gets a twin."""
    seen: dict[str, int] = {}
    for row, pixels in enumerate(features.pixels):
        groups.merge(Link(seen.setdefault(pixels, row), row, 1.0, np.eye(3)))


def _link_by_signature(features: Features, groups: Groups, exact: bool) -> None:
    """Link each image to its best lookalike, and repeat for those whose group has grown."""
    limit = COPY_CORRELATION if exact else WORTH_VERIFYING
    queries = np.arange(len(groups.numbers))
    while len(queries):
        pairs = lookalikes(features.signatures, queries, groups.numbers, limit)
        if exact:
            for pair in pairs:
                groups.merge(Link(pair.first, pair.second, pair.correlation, np.eye(3)))
        else:
            once = {frozenset((pair.first, pair.second)): pair for pair in pairs}
            groups.offer(
                parallel_map(
                    lambda pair: verify_lookalike(features, pair), [*once.values()], "Verifying"
                )
            )
        numbers = groups.numbers
        queries = np.array([p.first for p in pairs if numbers[p.first] == numbers[p.second]])
        if not exact:
            queries = _few_of_each(queries, numbers)


def _link_by_keypoints(features: Features, groups: Groups) -> None:
    """Verify each image's candidates, and repeat for groups that have filled their lists."""
    index = KeypointIndex(features)
    queries = np.arange(len(groups.numbers))
    tried: set[tuple[int, int]] = set()
    while len(queries := _few_of_each(queries, groups.numbers)):
        before = np.bincount(groups.numbers)[groups.numbers]
        failures = np.zeros(len(queries), int)
        # Taking everyone's best candidate first makes many of the later ones needless.
        for candidates in index.candidates(queries, groups.numbers).T:
            apart = groups.numbers[queries] != groups.numbers[candidates]
            asking = apart & (candidates >= 0) & (failures < PATIENCE)
            ends = np.sort([queries[asking], candidates[asking]], axis=0).tolist()
            pairs = sorted(set(zip(*ends, strict=True)) - tried)
            tried.update(pairs)
            groups.offer(
                parallel_map(lambda pair: verify_candidate(features, *pair), pairs, "Verifying")
            )
            failures += groups.numbers[queries] != groups.numbers[candidates]
        after = np.bincount(groups.numbers)[groups.numbers]
        queries = np.flatnonzero((after > before) & (after >= CANDIDATES))


def _few_of_each(rows: np.ndarray, numbers: np.ndarray, most: int = 8) -> np.ndarray:
    """Some of the rows from each group: a large family need not send all its members to look."""
    if not len(rows):
        return rows
    return rows[pd.Series(rows).groupby(numbers[rows]).cumcount() < most]
