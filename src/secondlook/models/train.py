"""A chapter's best method on a user's set: its sound score, and a model fitted on all of it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from secondlook._support.progress import progress
from secondlook.data.catalogue import catalogue
from secondlook.data.grouping import groups_by_class
from secondlook.data.labels.folders import TEST
from secondlook.data.labels.statements import Hints
from secondlook.data.loading import MOST_IN_MEMORY, read_set
from secondlook.errors import listing
from secondlook.evaluation.groups import FEWEST_GROUPS, group_images, require_training_groups
from secondlook.evaluation.metrics import accuracy
from secondlook.evaluation.splits import hold_out, shuffled_group_folds
from secondlook.models.model import Description, FrozenNetwork, Model, Preprocessing
from secondlook.runs import folder
from secondlook.training.backbones import Backbone
from secondlook.training.classifier import Split
from secondlook.training.hardware import choose_hardware
from secondlook.training.recipe import Features, Recipe, Weights

FOLDS, EVALUATION = 5, "evaluation.csv"


@dataclass(frozen=True)
class Training:
    """A model, and how its method scored on images that it had not seen."""

    model: Model
    predictions: pd.DataFrame  # a row for each image; its `fold` is a number, or `test`
    scores: pd.DataFrame  # the first row is the sound score
    notes: list[str]
    seed: int

    def save(self, path: str | Path) -> None:
        """Write the model's folder, which `load_model` opens."""
        more = {"seed": self.seed, "scores": self.scores.to_dict("records"), "notes": self.notes}
        self.model.save(
            Path(path).expanduser(), more, {EVALUATION: folder.to_csv(self.predictions)}
        )


def train(
    images: Path, recipe_name: str, recipe: Recipe, hints: Hints, seed: int, device: str
) -> Training:
    """Cross-validates, with twins and patients kept together. A test folder is never trained on."""
    hardware, found = choose_hardware(device), catalogue(images, hints, MOST_IN_MEMORY)
    found.require_classes(FEWEST_GROUPS)
    data, notes = read_set(found, recipe.size), list(found.notes)
    groups = group_images(data, recipe.look_alikes, notes.append)
    require_training_groups(data, groups)
    labels, classes = data.labels, data.classes
    known, held_out = np.flatnonzero(~data.in_test_folder), np.flatnonzero(data.in_test_folder)
    if len(leaked := held_out[np.isin(groups[held_out], groups[known])]):
        notes.append(
            f"{len(leaked):,} of your {len(held_out):,} test images have a twin or a patient in "
            f"training, and are not scored: {listing(data.files[leaked], 5)}."
        )
    count = min(FOLDS, groups_by_class(labels[known], groups[known], len(classes)).min())
    splits = [
        Split(*hold_out(known[rest], labels, groups, seed), known[test])
        for rest, test in shuffled_group_folds(labels[known], groups[known], count, seed)
    ]

    backbones = [
        Backbone.pretrained(name, size, hardware, "per image", layers)
        for name, size, layers in recipe.backbones
    ]
    features = recipe.features(data.images, backbones)
    training_features = recipe.training_features(data.images, backbones, seed) or features

    def fit(split: Split) -> Weights:
        return recipe.fit(training_features, labels, groups, split, seed, hardware)

    def of(rows: np.ndarray) -> Features:
        return [part[rows] for part in features]

    scores, folds = np.empty((len(data), len(classes))), np.full(len(data), TEST)
    for fold, split in enumerate(progress(splits, "Cross-validating", leave=False), 1):
        scores[split.test], folds[split.test] = recipe.scores(fit(split), of(split.test)), fold
    fitted, validation = hold_out(known, labels, groups, seed)
    weights = fit(Split(fitted, validation, validation))
    if len(held_out):
        scores[held_out] = recipe.scores(weights, of(held_out))

    frozen = [
        FrozenNetwork(name=n.name, size=n.size, layers=n.layers, checksum=str(n.weights_checksum))
        for n in backbones
    ]
    description = Description(
        recipe=recipe_name,
        classes=classes,
        preprocessing=Preprocessing(size=recipe.size, networks=frozen),
        temperature=temperature(scores[known], labels[known]),
    )
    named = {"file": data.files, "label": np.take(classes, labels), "group": groups, "fold": folds}
    model = Model(description, recipe, weights)
    predictions = pd.DataFrame(named).join(model.decide(scores))
    return Training(model, predictions, _summary(predictions, count), notes, seed)


def temperature(scores: np.ndarray, labels: np.ndarray) -> float:
    """The divisor of held-out scores that makes their probabilities fit the labels best.

    One pretended mistake, as in Laplace's rule, keeps a flawless small set from certainty.
    """
    doubt, classes = 1 / (len(labels) + 2), scores.shape[1]
    targets = np.where(np.eye(classes, dtype=bool)[labels], 1 - doubt, doubt / (classes - 1))

    def loss(logarithm: float) -> float:
        return -(targets * log_softmax(scores / np.exp(logarithm), 1)).sum()

    return float(np.exp(minimize_scalar(loss, bounds=(-3, 12)).x))


def _summary(predictions: pd.DataFrame, folds: int) -> pd.DataFrame:
    known, held_out = (predictions[(predictions["fold"] == TEST) == side] for side in (False, True))
    parts = {
        f"sound score: {folds} folds, twins and patients kept together": known,
        "always the commonest label": known.assign(predicted=known["label"].mode()[0]),
        "your test images with no twin or patient in training": held_out[
            ~held_out["group"].isin(known["group"])
        ],
    }
    rows = [(name, *accuracy(part), len(part)) for name, part in parts.items() if len(part)]
    return pd.DataFrame(rows, columns=["test", "accuracy", "low", "high", "images"])
