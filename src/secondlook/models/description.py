"""What `model.json` must say. The defaults are what format 1, which lacks those fields, meant."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, field_validator

from secondlook.data.scale import Scale
from secondlook.errors import InputError
from secondlook.training.backbones import Backbone, Normalisation
from secondlook.training.hardware import Hardware

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class FrozenNetwork(BaseModel):
    name: str = Field(pattern=r"^[\w.]+$")
    size: int = Field(ge=1, le=1024)
    layers: tuple[int, ...] = Field(min_length=1)
    normalisation: Normalisation = "per image"
    checksum: str

    @classmethod
    def of(cls, backbone: Backbone) -> Self:
        return cls(
            name=backbone.name,
            size=backbone.size,
            layers=backbone.layers,
            normalisation=backbone.normalisation,
            checksum=str(backbone.weights_checksum),
        )

    def load(self, hardware: Hardware) -> Backbone:
        found = Backbone.pretrained(self.name, self.size, hardware, self.normalisation, self.layers)
        if found.weights_checksum != self.checksum:
            raise InputError(f"This model was trained on other weights of {self.name}.")
        return found


class Preprocessing(BaseModel):
    size: int = Field(ge=1, le=1024)
    networks: list[FrozenNetwork]
    # The defaults are how folders of format 1 read images.
    white: Scale | None = None
    background: Literal["white"] | None = "white"


class Familiarity(BaseModel):
    """An image is unfamiliar if this network's features are beyond all the `limits`."""

    network: FrozenNetwork
    limits: tuple[Positive, ...] = Field(min_length=1)


class Description(BaseModel):
    """All that predicting needs, beside the weights. Scores are divided by the `temperature`."""

    recipe: str
    classes: tuple[str, ...] = Field(min_length=2)
    preprocessing: Preprocessing
    temperature: Positive
    uses_colour: bool = False
    familiarity: Familiarity | None = None

    @field_validator("classes")
    @classmethod
    def _distinct(cls, classes: tuple[str, ...]) -> tuple[str, ...]:
        if len(set(classes)) < len(classes):
            raise ValueError("a class is named twice")
        return classes
