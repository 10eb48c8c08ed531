"""A trained model and its folder: JSON and safetensors, so that loading it runs no code."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import safetensors.numpy
from pydantic import BaseModel, Field, PositiveFloat, ValidationError
from scipy.special import softmax

from secondlook._support import cache
from secondlook._support.progress import progress
from secondlook.data.inputs import Images, gather, read_rgb
from secondlook.data.reading import for_each_image, read_images
from secondlook.errors import InputError
from secondlook.runs import folder
from secondlook.training.backbones import Backbone
from secondlook.training.hardware import choose_hardware
from secondlook.training.recipe import Features, Recipe, Weights

RECORD, WEIGHTS = "model.json", "weights.safetensors"
IMAGES_AT_ONCE = 128


class FrozenNetwork(BaseModel):
    name: str = Field(pattern=r"^[\w.]+$")
    size: int = Field(ge=1, le=1024)
    layers: tuple[int, ...] = Field(min_length=1)
    checksum: str


class Preprocessing(BaseModel):
    size: int = Field(ge=1, le=1024)
    networks: list[FrozenNetwork] = Field(min_length=1)


class Description(BaseModel):
    """All that predicting needs, beside the weights. Scores are divided by the `temperature`."""

    recipe: str
    classes: tuple[str, ...] = Field(min_length=2)
    preprocessing: Preprocessing
    temperature: PositiveFloat


@dataclass(frozen=True)
class Model:
    """A recipe that has been fitted to some images."""

    description: Description
    recipe: Recipe
    weights: Weights

    @property
    def classes(self) -> tuple[str, ...]:
        return self.description.classes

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
        return cls(description, recipe_named(description.recipe), safetensors.numpy.load(content))

    def save(self, path: Path, more: Mapping[str, Any], files: Mapping[str, bytes]) -> None:
        """With `more` in its record, and other `files` beside it."""
        content = safetensors.numpy.save({name: w.copy() for name, w in self.weights.items()})
        record = self.description.model_dump() | {"weights_sha256": sha256(content).hexdigest()}
        folder.write(path, {**record, **more}, {WEIGHTS: content, **files}, name=RECORD)

    def predict(self, images: Images, device: str = "auto") -> pd.DataFrame:
        """Classify paths, PIL images or arrays, one or many.

        Returns a row for each image, in order: its `file` (empty if it has none), the `predicted`
        class, and the `confidence` in that, from 0 to 1.
        """
        sources = gather(images).sources
        if len(sources) > IMAGES_AT_ONCE:  # so that a bad file stops the work before it starts
            for_each_image(lambda index: read_rgb(sources[index], enough=1).shape, sources)
        backbones, parts = self._backbones(device), []
        for start in progress(range(0, len(sources), IMAGES_AT_ONCE), "Predicting", leave=False):
            some = sources[start : start + IMAGES_AT_ONCE]
            pixels = read_images(some, self.description.preprocessing.size)
            with cache.bypassed():
                parts.append(self.decide(self._scores(self.recipe.features(pixels, backbones))))
        table = pd.concat(parts, ignore_index=True)
        table.insert(
            0, "file", [own.as_posix() if isinstance(own, Path) else "" for own in sources]
        )
        return table

    def decide(self, scores: np.ndarray) -> pd.DataFrame:
        """For scores of shape (images, classes): the `predicted` class, and the `confidence`."""
        probabilities = softmax(scores.astype(float) / self.description.temperature, 1)
        # The decision does not hang on the temperature, which has seen the tested images' labels.
        chosen = self.recipe.decide(softmax(scores, 1), self.classes)
        confidence = probabilities[np.arange(len(chosen)), chosen]
        return pd.DataFrame({"predicted": np.take(self.classes, chosen), "confidence": confidence})

    def _scores(self, features: Features) -> np.ndarray:
        misfit = InputError(f"This model's {RECORD} does not fit its weights.")
        try:
            scores = self.recipe.scores(self.weights, features)
        except (KeyError, ValueError, RuntimeError) as error:
            raise misfit from error
        if scores.shape[1] != len(self.classes):
            raise misfit
        return scores

    def _backbones(self, device: str) -> list[Backbone]:
        hardware, backbones = choose_hardware(device), []
        for own in self.description.preprocessing.networks:
            backbone = Backbone.pretrained(own.name, own.size, hardware, "per image", own.layers)
            if backbone.weights_checksum != own.checksum:
                raise InputError(f"This model was trained on other weights of {own.name}.")
            backbones.append(backbone)
        return backbones
