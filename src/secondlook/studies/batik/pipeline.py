"""The paper's own method, for `secondlook train --recipe bsif`."""

from functools import partial

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from secondlook.data.images import to_grey
from secondlook.evaluation.thumbnails import similar_thumbnails
from secondlook.studies.batik import augment, bsif, dataset, filters
from secondlook.studies.batik.features import describe_all, describe_copies
from secondlook.studies.batik.readings import Describe
from secondlook.training.backbones import Backbone
from secondlook.training.classifier import Split
from secondlook.training.hardware import Hardware
from secondlook.training.recipe import Features, Recipe, Weights

# Saved models depend on the bank, so it does not follow the chapter's settings.
BANK, COPIES, TREES = (15, 10), 3, 100
LEAF = -1  # in place of a child, in scikit-learn's trees


class PapersForest(Recipe):
    """Flipped copies, BSIF histograms of the grey images, and a random forest."""

    size, most_images = dataset.SIZE, dataset.MOST_WHOLE
    backbones = ()

    def look_alikes(self, images: np.ndarray) -> np.ndarray:
        return similar_thumbnails(images)

    def features(self, images: np.ndarray, backbones: list[Backbone]) -> Features:
        return [describe_all(to_grey(images), _histogram(), self.size)]

    def training_features(
        self, images: np.ndarray, backbones: list[Backbone], seed: int
    ) -> Features:
        (originals,) = self.features(images, backbones)
        copies = describe_copies(to_grey(images), augment.flip, COPIES, _histogram(), seed, "flip")
        return [np.concatenate([originals[:, None], copies], axis=1)]

    def fit(
        self,
        features: Features,
        labels: np.ndarray,
        groups: np.ndarray,
        split: Split,
        seed: int,
        hardware: Hardware,
    ) -> Weights:
        rows = np.concatenate([split.train, split.validation])
        forest = RandomForestClassifier(TREES, n_jobs=-1, random_state=seed)
        histograms = features[0][rows].reshape(len(rows) * (1 + COPIES), -1)
        return as_arrays(forest.fit(histograms, labels[rows].repeat(1 + COPIES)))

    def scores(self, weights: Weights, features: Features) -> np.ndarray:
        return np.log(votes(weights, features[0]) + 0.5)  # no class is quite impossible


def as_arrays(forest: RandomForestClassifier) -> Weights:
    """All the trees' nodes in one list. A pickled forest could run code when it is opened."""
    trees = [own.tree_ for own in forest.estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = [np.stack([tree.children_left, tree.children_right], 1) for tree in trees]
    shifted = [
        np.where(own == LEAF, LEAF, own + root) for own, root in zip(children, roots, strict=True)
    ]
    return {
        "roots": roots,
        "children": np.concatenate(shifted),
        "feature": np.concatenate([tree.feature.clip(0) for tree in trees]),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
        "vote": np.concatenate([tree.value[:, 0].argmax(1) for tree in trees]),
        "classes": forest.classes_,
    }


def votes(forest: Weights, features: np.ndarray) -> np.ndarray:
    """How many trees choose each class, as (images, classes)."""
    nodes = np.tile(forest["roots"], (len(features), 1))
    for _ in forest["children"]:  # no path is longer than the list of nodes
        values = np.take_along_axis(features, forest["feature"][nodes], axis=1)
        children = forest["children"][nodes, (values > forest["threshold"][nodes]).astype(int)]
        if (children == LEAF).all():
            break
        nodes = np.where(children == LEAF, nodes, children)
    return np.stack(
        [np.bincount(own, minlength=len(forest["classes"])) for own in forest["vote"][nodes]]
    )


def _histogram() -> Describe:
    (bank,) = filters.load([BANK], allow_substitute=False)[0].values()
    return partial(bsif.histogram, filters=bank)
