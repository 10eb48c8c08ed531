"""A trained model and its folder: JSON and safetensors, so that loading it runs no code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import safetensors.numpy
from pydantic import BaseModel, Field, PositiveFloat, ValidationError
from scipy.special import softmax

from secondlook import studies
from secondlook._support import cache
from secondlook._support.progress import progress
from secondlook.data.decoding import read_image
from secondlook.data.images import for_each_image, read_images
from secondlook.errors import InputError
from secondlook.runs import folder
from secondlook.training.backbones import Backbone
from secondlook.training.hardware import choose_hardware
from secondlook.training.recipe import Features, Weights

RECORD, WEIGHTS = "model.json", "weights.safetensors"
IMAGES_AT_ONCE = 128


class FrozenNetwork(BaseModel):
    name: str = Field(pattern=r"^[\w.]+$")
    size: int = Field(ge=1, le=1024)
    layers: tuple[int, ...]
    checksum: str


class Preprocessing(BaseModel):
    size: int = Field(ge=1, le=1024)
    networks: list[FrozenNetwork]


class Description(BaseModel):
    """All that predicting needs, beside the weights. Scores are divided by the `temperature`."""

    recipe: str
    classes: tuple[str, ...]
    preprocessing: Preprocessing
    temperature: PositiveFloat


@dataclass(frozen=True)
class Model:
    description: Description
    weights: Weights

    @classmethod
    def open(cls, path: Path) -> Self:
        record = folder.RunFolder.open(path, RECORD).record
        content = (path / WEIGHTS).read_bytes()
        if sha256(content).hexdigest() != record.get("weights_sha256"):
            raise InputError(f"{path / WEIGHTS} is damaged, or belongs to another model.")
        try:
            return cls(Description(**record), safetensors.numpy.load(content))
        except ValidationError as error:
            raise InputError(f"{path / RECORD} has a bad {error.errors()[0]['loc'][0]}.") from None

    def save(self, path: Path, more: Mapping[str, Any], files: Mapping[str, bytes]) -> None:
        """With `more` in its record, and other `files` beside it."""
        content = safetensors.numpy.save({name: w.copy() for name, w in self.weights.items()})
        record = self.description.model_dump() | {"weights_sha256": sha256(content).hexdigest()}
        folder.write(path, {**record, **more}, {WEIGHTS: content, **files}, name=RECORD)

    def predict(self, paths: Sequence[Path], device: str = "auto") -> pd.DataFrame:
        """A row for each image: `file`, `predicted` and `confidence`, from 0 to 1."""
        if len(paths) > IMAGES_AT_ONCE:  # so that a bad file stops the work before it starts
            for_each_image(lambda index: read_image(paths[index], enough=1).shape, paths)
        recipe, networks = studies.recipe(self.description.recipe), self._networks(device)
        answers = []
        for start in progress(range(0, len(paths), IMAGES_AT_ONCE), "Predicting", leave=False):
            some = paths[start : start + IMAGES_AT_ONCE]
            images = read_images(some, self.description.preprocessing.size)
            with cache.bypassed():
                answers.append(self.answers(recipe.describe(images, networks)))
        table = pd.concat(answers, ignore_index=True)
        table.insert(0, "file", [path.as_posix() for path in paths])
        return table

    def answers(self, features: Features) -> pd.DataFrame:
        scores = studies.recipe(self.description.recipe).scores(self.weights, features)
        return decided(scores, self.description)

    def _networks(self, device: str) -> list[Backbone]:
        hardware, networks = choose_hardware(device), []
        for own in self.description.preprocessing.networks:
            networks.append(Backbone.load(own.name, own.size, own.layers, hardware))
            if networks[-1].weights_checksum != own.checksum:
                raise InputError(f"This model was trained on other weights of {own.name}.")
        return networks


def decided(scores: np.ndarray, description: Description) -> pd.DataFrame:
    """Each row's `predicted` class, and the `confidence` in it."""
    probabilities = softmax(scores.astype(float) / description.temperature, 1)
    # The decision does not hang on the temperature, which has seen the tested images' labels.
    chosen = studies.recipe(description.recipe).decide(softmax(scores, 1), description.classes)
    confidence = probabilities[np.arange(len(chosen)), chosen]
    return pd.DataFrame(
        {"predicted": np.take(description.classes, chosen), "confidence": confidence}
    )
