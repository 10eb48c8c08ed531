"""A trained model and its folder: JSON and safetensors, so that loading it runs no code."""

import csv
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import safetensors.numpy
from pydantic import ValidationError
from scipy.special import softmax

from secondlook._support import cache
from secondlook._support.progress import progress
from secondlook.data.inputs import Images, gather, read_rgb
from secondlook.data.labels.tables import PROBABILITY, is_predictions
from secondlook.data.reading import for_each_image, read_images
from secondlook.errors import InputError
from secondlook.models import colour, familiarity
from secondlook.models.description import Description
from secondlook.runs import folder
from secondlook.training.backbones import Backbone
from secondlook.training.hardware import choose_hardware
from secondlook.training.recipe import Recipe, Weights

RECORD, WEIGHTS = "model.json", "weights.safetensors"
MEANS, WHITENINGS = "familiarity.means", "familiarity.whitenings"
MISFIT = f"This model's {RECORD} does not fit its weights."
IMAGES_AT_ONCE = 128


@dataclass(frozen=True)
class Model:
    """A recipe that has been fitted to some images."""

    description: Description
    recipe: Recipe
    weights: Weights

    @property
    def classes(self) -> tuple[str, ...]:
        return self.description.classes

    @property
    def unfamiliar(self) -> str:
        """The answer for an image unlike the training set. It is never the name of a class."""
        answer = "unfamiliar"
        while answer in (name.lower() for name in self.classes):
            answer = f"({answer})"
        return answer

    @classmethod
    def open(cls, path: Path, recipe_named: Callable[[str], Recipe]) -> Self:
        record = folder.RunFolder.open(path, RECORD).record
        content = (path / WEIGHTS).read_bytes() if (path / WEIGHTS).is_file() else b""
        if sha256(content).hexdigest() != record.get("weights_sha256"):
            raise InputError(f"{path / WEIGHTS} is missing or damaged, or is another model's.")
        try:
            description = Description(**record)
        except ValidationError as error:
            raise InputError(f"{path / RECORD} has a bad {error.errors()[0]['loc'][0]}.") from None
        weights = safetensors.numpy.load(content)
        # Both parts are optional, so a record that had lost one would just answer differently.
        described = description.uses_colour, description.familiarity is not None
        if described != (colour.SLOPES in weights, MEANS in weights):
            raise InputError(MISFIT)
        recipe = recipe_named(description.recipe)
        if len(description.preprocessing.networks) != len(recipe.backbones):
            raise InputError(f"{path / RECORD} has a bad preprocessing.")
        return cls(description, recipe, weights)

    def save(self, path: Path, more: Mapping[str, Any], files: Mapping[str, bytes]) -> None:
        """With `more` in its record, and other `files` beside it."""
        content = safetensors.numpy.save({name: w.copy() for name, w in self.weights.items()})
        record = self.description.model_dump() | {"weights_sha256": sha256(content).hexdigest()}
        folder.write(path, {**record, **more}, {WEIGHTS: content, **files}, name=RECORD)

    def predict(self, images: Images, device: str = "auto") -> pd.DataFrame:
        """Classify paths, PIL images or arrays, one or many.

        Returns a row for each image, in order: its `file` (empty if it has none), the `predicted`
        class, the `confidence` in that, from 0 to 1, and a `probability_<class>` for each class.
        An image unlike the training set is predicted as `unfamiliar`, with a confidence of 0.
        """
        reading = self.description.preprocessing
        sources = gather(images, reading.white, reading.background).sources
        if len(sources) > IMAGES_AT_ONCE:  # so that a bad file stops the work before it starts
            for_each_image(lambda index: read_rgb(sources[index], enough=1).shape, sources)
        hardware, check = choose_hardware(device), self.description.familiarity
        backbones = [network.load(hardware) for network in reading.networks]
        checker, parts = check.network.load(hardware) if check else None, []
        for start in progress(range(0, len(sources), IMAGES_AT_ONCE), "Predicting", leave=False):
            some = sources[start : start + IMAGES_AT_ONCE]
            pixels = read_images(some, reading.size, reading.white, reading.background)
            with cache.bypassed():
                scores = self._scores(pixels, backbones)
                part = decide(scores, self.description.temperature, self.recipe, self.classes)
                if check and checker:
                    far = self._is_unfamiliar(familiarity.embed(pixels, checker), check.limits)
                    part.loc[far, ["predicted", "confidence"]] = self.unfamiliar, 0.0
            parts.append(part)
        table = pd.concat(parts, ignore_index=True)
        table.insert(
            0, "file", [own.as_posix() if isinstance(own, Path) else "" for own in sources]
        )
        return table

    def _scores(self, pixels: np.ndarray, backbones: list[Backbone]) -> np.ndarray:
        features = self.recipe.features(pixels, backbones)
        try:
            scores = self.recipe.scores(self.weights, features)
        except (LookupError, ValueError, RuntimeError) as error:
            raise InputError(MISFIT) from error
        if scores.shape[1] != len(self.classes):
            raise InputError(MISFIT)
        if self.description.uses_colour:
            return scores + colour.scores(self.weights, colour.features(pixels))
        return scores

    def _is_unfamiliar(self, features: np.ndarray, limits: tuple[float, ...]) -> np.ndarray:
        region = familiarity.Region(self.weights[MEANS], self.weights[WHITENINGS], limits)
        if region.means.shape != (len(limits), features.shape[1]):
            raise InputError(MISFIT)
        return region.excludes(features)


def decide(
    scores: np.ndarray, temperature: float, recipe: Recipe, classes: tuple[str, ...]
) -> pd.DataFrame:
    """For (images, classes): the `predicted` class, the `confidence`, and every probability."""
    probabilities = softmax(scores.astype(float) / temperature, 1)
    # The temperature changes how sure the model is, and never what it answers.
    chosen = recipe.decide(softmax(scores, 1), classes)
    confidence = probabilities[np.arange(len(chosen)), chosen]
    table = pd.DataFrame({"predicted": np.take(classes, chosen), "confidence": confidence})
    return table.join(pd.DataFrame(probabilities, columns=classes).add_prefix(PROBABILITY))


def holds_predictions(path: Path) -> bool:
    """Whether the file has the columns that `predict` writes, and so may be replaced."""
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        try:
            return is_predictions(next(csv.reader(file), []))
        except csv.Error:
            return False
