"""Which pairs are worth lining up: each keypoint votes for the images of its nearest neighbours.

To avoid comparing all keypoints with all, k-means sorts them into cells, and a keypoint looks only
in the few cells nearest to it (an inverted file index). Each cell stands for its mirror image too.
"""

import numpy as np

from secondlook._support.progress import parallel_map
from secondlook.evaluation.copies.features import Features
from secondlook.evaluation.copies.keypoints import COUNT, DIMENSIONS, LENGTH, MIRROR

CANDIDATES, NEIGHBOURS, PROBES = 4, 4, 3
# Only something that thousands of images share, such as a caption, fills a cell this far.
FULLEST_CELL = 8000
BLOCK = 2048


class KeypointIndex:
    """The keypoints of a set. Image i has those numbered from i * COUNT."""

    def __init__(self, features: Features) -> None:
        self.descriptors = features.descriptors.reshape(-1, DIMENSIONS)
        self.angles = features.places.reshape(-1, 3)[:, 2]
        self.counts = features.counts
        numbers = np.flatnonzero(np.arange(COUNT) < features.counts[:, None])
        cells = max(1, min(len(numbers) // 1000, int(np.sqrt(len(numbers)))))
        sample = numbers[:: max(1, len(numbers) // (40 * cells))]
        centres = _k_means(self.descriptors[sample], cells)

        # For each keypoint, its nearest cells, and whether it must be mirrored to fit each.
        shape = len(self.descriptors), min(PROBES, 2 * cells)
        self.cells, self.mirrored = np.zeros(shape, np.int16), np.zeros(shape, bool)

        def assign(part: np.ndarray) -> None:
            self.cells[part], self.mirrored[part] = _nearest(self.descriptors[part], centres)

        parallel_map(assign, np.array_split(numbers, cells), "Sorting keypoints")
        members = (numbers[rows] for rows in _rows_by_value(self.cells[numbers, 0], cells))
        self.members = [cell[:: len(cell) // FULLEST_CELL + 1] for cell in members]

    def candidates(self, queries: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """(queries, CANDIDATES): images outside each one's group, the likeliest first, then −1."""

        def search(block: np.ndarray) -> list[np.ndarray]:
            numbers = np.concatenate([row * COUNT + np.arange(self.counts[row]) for row in block])
            found = self._neighbours(numbers, groups)
            each = np.split(np.arange(len(numbers)), np.cumsum(self.counts[block])[:-1])
            return [self._vote(numbers[rows], *(part[rows] for part in found)) for rows in each]

        blocks = np.array_split(queries, max(min(len(queries), 4), len(queries) // BLOCK))
        return np.concatenate(parallel_map(search, blocks, "Matching keypoints"))

    def _neighbours(self, numbers: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, ...]:
        """Each keypoint's neighbours, their dot products with it, and which are mirrored.

        All three have the shape (keypoints, PROBES * NEIGHBOURS).
        """
        probes = self.cells.shape[1]
        asking, flipped = np.repeat(numbers, probes), self.mirrored[numbers].ravel()
        neighbours = np.zeros((len(asking), NEIGHBOURS), np.int32)
        products = np.zeros((len(asking), NEIGHBOURS), np.float32)
        visitors = _rows_by_value(self.cells[numbers].ravel(), len(self.members))
        for members, visiting in zip(self.members, visitors, strict=True):
            if not len(members) or not len(visiting):
                continue
            held = self._vectors(members, self.mirrored[members, 0])
            owners = groups[members // COUNT]
            for rows in np.array_split(visiting, len(visiting) // 256 + 1):
                alike = self._vectors(asking[rows], flipped[rows]) @ held.T
                alike[groups[asking[rows] // COUNT, None] == owners] = 0
                columns, products[rows] = _largest(alike, NEIGHBOURS)
                neighbours[rows] = members[columns]
        mirrored = flipped[:, None] != self.mirrored[neighbours, 0]
        shape = len(numbers), probes * NEIGHBOURS
        return neighbours.reshape(shape), products.reshape(shape), mirrored.reshape(shape)

    def _vectors(self, numbers: np.ndarray, mirrored: np.ndarray) -> np.ndarray:
        vectors = self.descriptors[numbers].astype(np.float32)
        vectors[mirrored] *= MIRROR
        return vectors

    def _vote(
        self,
        numbers: np.ndarray,
        neighbours: np.ndarray,
        products: np.ndarray,
        mirrored: np.ndarray,
    ) -> np.ndarray:
        """The CANDIDATES images that one image's keypoints vote for most."""
        # A vote counts by how far it stands out, so a caption that many images share gets none.
        distances = np.sqrt((LENGTH**2 - products).clip(LENGTH))
        ordinary = np.sort(distances, axis=1)[:, [NEIGHBOURS]]
        weights = 1.01 - distances / ordinary
        voting = (distances <= ordinary) & (products > 0)
        # As arrows, votes add up only if they agree on the angle by which the image was turned.
        theirs = self.angles[neighbours].astype(float)
        turns = np.radians(self.angles[numbers, None] + np.where(mirrored, theirs, -theirs))
        choices, chosen = np.unique(
            (2 * (neighbours // COUNT) + mirrored)[voting], return_inverse=True
        )
        votes = np.zeros(len(choices), complex)
        np.add.at(votes, chosen, (weights * np.exp(1j * turns))[voting])
        ranked = choices[np.argsort(-np.abs(votes), kind="stable")[: 2 * CANDIDATES]] // 2
        return np.array([*dict.fromkeys(ranked), *[-1] * CANDIDATES][:CANDIDATES])


def _k_means(descriptors: np.ndarray, cells: int) -> np.ndarray:
    """Centres (cells, DIMENSIONS), rounded so that dot products with them are exact."""
    centres = descriptors[:: max(1, len(descriptors) // cells)][:cells].astype(np.float32)
    for _ in range(5):
        sums = np.zeros_like(centres)
        for part in np.array_split(descriptors, len(descriptors) // 1000 + 1):
            nearest, mirrored = _nearest(part, centres)
            np.add.at(sums, nearest[:, 0], np.where(mirrored[:, :1], part * MIRROR, part))
        centres = (LENGTH * sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1)).round()
    return centres


def _nearest(descriptors: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each descriptor's PROBES nearest cells, and whether it is the mirror image that is near."""
    both = np.concatenate([centres, centres * MIRROR])
    columns, _ = _largest(descriptors.astype(np.float32) @ both.T, min(PROBES, len(both)))
    return columns % len(centres), columns >= len(centres)


def _largest(values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values of each row's few largest, faster than a sort. Overwrites them."""
    rows, columns, largest = np.arange(len(values)), [], []
    for _ in range(count):
        columns.append(values.argmax(axis=1))
        largest.append(values[rows, columns[-1]])
        values[rows, columns[-1]] = -(LENGTH**2)
    return np.column_stack(columns), np.column_stack(largest)


def _rows_by_value(values: np.ndarray, count: int) -> list[np.ndarray]:
    """For each value from 0 to count − 1, the rows that hold it."""
    ends = np.cumsum(np.bincount(values, minlength=count))
    return np.split(np.argsort(values, kind="stable"), ends[:-1])
