"""From pairs to groups, in such a way that small steps cannot add up to a long chain."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import numpy as np

from secondlook.evaluation.copies.alignment import match, overlap, plausible, refine
from secondlook.evaluation.copies.comparison import MOST_CONFLICT, compare
from secondlook.evaluation.copies.features import Features
from secondlook.evaluation.copies.pictures import unpack
from secondlook.evaluation.copies.signatures import COPY_CORRELATION, Lookalike, transform_of

# The share of the smaller view that copies have in common, and the share of the wider one.
LEAST_OVERLAP, LEAST_OF_WIDER = 0.35, 0.2
# For a pair that has other evidence in its favour.
LENIENT = 2


class Link(NamedTuple):
    first: int
    second: int
    score: float
    transform: np.ndarray  # from the first's picture to the second's


def verify(
    features: Features,
    first: int,
    second: int,
    guess: np.ndarray,
    leniency: float = 1,
    most_conflict: float = 1,
) -> Link | None:
    """A link if the two are copies, given a rough transform from the first to the second."""
    if not plausible(guess):
        return None
    if _zoom(guess) < 1:  # compare at the coarser of the two scales, as both have that detail
        first, second, guess = second, first, np.linalg.inv(guess)
    one, other = unpack(features.pictures[first]), unpack(features.pictures[second])
    narrower, wider = sorted([one.size, other.size / _zoom(guess)])
    shared = overlap(one.shape, other.shape, guess).sum()
    if leniency * shared < max(LEAST_OVERLAP * narrower, LEAST_OF_WIDER * wider):
        return None
    transform = refine(one, other, guess)
    agreement = compare(one, other, transform)
    if agreement.passes(features.counts[[first, second]].mean(), leniency, most_conflict):
        return Link(first, second, agreement.score, transform)
    return None


def verify_candidate(features: Features, first: int, second: int) -> Link | None:
    """A link if the keypoints line the two up, and they turn out to be copies."""
    for guess in match(features.keypoints(first), features.keypoints(second)):
        if link := verify(features, first, second, guess):
            return link
    return None


def verify_lookalike(features: Features, pair: Lookalike) -> Link | None:
    """A link if two images with like signatures are copies."""
    one, other = unpack(features.pictures[pair.first]), unpack(features.pictures[pair.second])
    transform = transform_of(pair.view, one.shape, other.shape)
    if pair.correlation < COPY_CORRELATION:
        return verify(features, pair.first, pair.second, transform)
    if link := verify(features, pair.first, pair.second, transform, LENIENT):
        return link
    agreement = compare(one, other, transform)
    if not agreement.ceiling and agreement.conflict <= 1:  # too faint to say otherwise
        return Link(pair.first, pair.second, pair.correlation, transform)
    return None


def _zoom(transform: np.ndarray) -> float:
    """The factor by which it multiplies an area."""
    return float(abs(np.linalg.det(transform[:2, :2] / transform[2, 2])))


class Groups:
    """Groups that grow link by link. Each has two anchors: its first member and its widest view.

    Two groups merge only if their anchors agree too. So slices that each resemble the next, or an
    image pasted together from two others, cannot chain a set into one group.
    """

    def __init__(self, features: Features) -> None:
        total = len(features.pixels)
        self.features = features
        self.numbers = np.arange(total, dtype=np.int32)  # each image's group
        self.members = {row: [row] for row in range(total)}
        self.widest = np.arange(total)  # for each group, the member that shows most of the scene
        self.to_scene = np.tile(np.eye(3), (total, 1, 1))  # to a frame that the group shares
        self.links: list[Link] = []

    def merge(self, link: Link) -> None:
        """Join the link's two groups, with no questions asked."""
        kept, lost = int(self.numbers[link.first]), int(self.numbers[link.second])
        if kept == lost:
            return
        move = np.linalg.inv(self._between_scenes(link))
        if len(self.members[kept]) < len(self.members[lost]):  # moving the smaller is quicker
            kept, lost, move = lost, kept, np.linalg.inv(move)
        moved = self.members.pop(lost)
        self.members[kept] += moved
        self.numbers[moved] = kept
        self.to_scene[moved] = move @ self.to_scene[moved]
        old, new = self.widest[kept], self.widest[lost]
        if _zoom(self.to_scene[new]) > 1.3 * _zoom(self.to_scene[old]):
            self.widest[kept] = new
        self.links.append(link)

    def offer(self, links: Iterable[Link | None]) -> None:
        """Merge along those links that the anchors bear out, the surest first."""
        for link in sorted(filter(None, links), key=lambda link: -link.score):
            if self.numbers[link.first] != self.numbers[link.second] and self._borne_out(link):
                self.merge(link)

    def _borne_out(self, link: Link) -> bool:
        """Whether anchors of the two groups are copies too, when lined up through this link."""
        between = self._between_scenes(link)
        for one, other in product(self._anchors(link.first), self._anchors(link.second)):
            guess = np.linalg.inv(self.to_scene[other]) @ between @ self.to_scene[one]
            direct = (one, other) == (link.first, link.second)
            if direct or verify(self.features, one, other, guess, LENIENT, MOST_CONFLICT):
                return True
        return False

    def _anchors(self, row: int) -> list[int]:
        group = int(self.numbers[row])
        return sorted({int(self.widest[group]), self.members[group][0]})

    def _between_scenes(self, link: Link) -> np.ndarray:
        """The transform from the frame of the first's group to that of the second's."""
        from_scene = np.linalg.inv(self.to_scene[link.first])
        return self.to_scene[link.second] @ link.transform @ from_scene
