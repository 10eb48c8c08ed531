"""A chapter's best method on a user's set: its sound score, and a model fitted on all of it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from secondlook._support.progress import progress
from secondlook._support.spreadsheets import to_csv
from secondlook.data.catalogue import catalogue
from secondlook.data.grouping import groups_by_class
from secondlook.data.labels.folders import TEST
from secondlook.data.labels.roles import Hints
from secondlook.data.loading import read_set
from secondlook.errors import listing
from secondlook.evaluation.groups import FEWEST_GROUPS, group_images, require_training_groups
from secondlook.evaluation.splits import hold_out, shuffled_group_folds
from secondlook.models import colour, familiarity
from secondlook.models.description import Description, Familiarity, FrozenNetwork, Preprocessing
from secondlook.models.model import MEANS, WHITENINGS, Model, decide
from secondlook.models.scores import accuracies, confusion, recalls
from secondlook.models.temperature import temperature
from secondlook.training.backbones import Backbone
from secondlook.training.classifier import Split
from secondlook.training.hardware import choose_hardware
from secondlook.training.recipe import Recipe, Weights

FOLDS = 5
EVALUATION, RECALL, CONFUSION = TABLES = "evaluation.csv", "recall.csv", "confusion.csv"


@dataclass(frozen=True)
class Training:
    """A model, and how its method scored on images that it had not seen."""

    model: Model
    predictions: pd.DataFrame  # a row for each image; its `fold` is a number, or `test`
    notes: list[str]
    seed: int

    @property
    def scores(self) -> pd.DataFrame:
        """Accuracies in percent, with their 95% intervals. The first row is the sound score."""
        return accuracies(self.predictions)

    @property
    def recall(self) -> pd.DataFrame:
        """The percent of each class that was found, with its 95% interval, over the folds."""
        return recalls(self.predictions, self.model.classes)

    @property
    def confusion(self) -> pd.DataFrame:
        """Counts over the folds: rows are the true classes, and columns the predicted ones."""
        return confusion(self.predictions, self.model.classes)

    def save(self, path: str | Path) -> None:
        """Write the model's folder, which `load_model` opens."""
        more = {"seed": self.seed, "scores": self.scores.to_dict("records"), "notes": self.notes}
        tables = {
            EVALUATION: self.predictions,
            RECALL: self.recall,
            CONFUSION: self.confusion.add_prefix("predicted_").reset_index(),
        }
        files = {name: to_csv(table) for name, table in tables.items()}
        self.model.save(Path(path).expanduser(), more, files)


def train(
    images: Path, recipe_name: str, recipe: Recipe, hints: Hints, seed: int, device: str
) -> Training:
    """Cross-validates, with twins and patients kept together. A test folder is never trained on."""
    hardware, found = choose_hardware(device), catalogue(images, hints, recipe.most_images)
    found = found.require_classes(FEWEST_GROUPS)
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
    features, colours = recipe.features(data.images, backbones), colour.features(data.images)
    training_features = recipe.training_features(data.images, backbones, seed) or features

    by_recipe, by_colour = np.empty((2, len(data), len(classes)))

    def fit_and_score(split: Split, tested: np.ndarray) -> Weights:
        weights = recipe.fit(training_features, labels, groups, split, seed, hardware)
        if len(tested):
            rest = np.setdiff1d(known, tested)
            discriminant = colour.fit(colours[rest], labels[rest])
            by_colour[tested] = colour.scores(discriminant, colours[tested])
            by_recipe[tested] = recipe.scores(weights, [part[tested] for part in features])
        return weights

    def calibrate(rows: np.ndarray) -> tuple[float, float]:
        """The weight of colour, and the temperature, that suit these rows' held-out scores."""
        weight = colour.choose_weight(by_recipe[rows], by_colour[rows], labels[rows])
        return weight, temperature(by_recipe[rows] + weight * by_colour[rows], labels[rows])

    for split in progress(splits, "Cross-validating", leave=False):
        fit_and_score(split, split.test)
    fitted, validation = hold_out(known, labels, groups, seed)
    weights = fit_and_score(Split(fitted, validation, validation), held_out)

    # Whether colour counts is chosen on the other folds, or the choice would flatter the score.
    folds, parts = {str(number): split.test for number, split in enumerate(splits, 1)}, []
    for fold, rows in (folds | {TEST: held_out}).items():
        if len(rows):
            weight, divisor = calibrate(np.setdiff1d(known, rows))
            part = decide(by_recipe[rows] + weight * by_colour[rows], divisor, recipe, classes)
            part.insert(0, "fold", fold)
            parts.append(part.set_axis(rows))
    named = {"file": data.files, "label": np.take(classes, labels), "group": groups}
    predictions = pd.DataFrame(named).join(pd.concat(parts))

    colour_weight, divisor = calibrate(known)
    if colour_weight:
        weights = weights | colour.fit(colours[known], labels[known], colour_weight)
        notes.append(
            "Overall colour or brightness helps to tell your classes apart, so the model uses it. "
            "Another lamp or camera may then mislead it."
        )
    backbone = familiarity.load_backbone(hardware)
    some = familiarity.sample(known, labels, groups, seed)
    views = familiarity.embed_views(data.images[some], recipe, backbone, seed)
    region = familiarity.fit(views, groups[some])
    weights = weights | {MEANS: region.means, WHITENINGS: region.whitenings}

    networks = [FrozenNetwork.of(own) for own in backbones]
    description = Description(
        recipe=recipe_name,
        classes=classes,
        preprocessing=Preprocessing(
            size=recipe.size, networks=networks, white=data.white, background=None
        ),
        temperature=divisor,
        uses_colour=colour_weight > 0,
        familiarity=Familiarity(network=FrozenNetwork.of(backbone), limits=region.limits),
    )
    return Training(Model(description, recipe, weights), predictions, notes, seed)
