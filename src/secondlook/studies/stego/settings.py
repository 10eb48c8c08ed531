"""The steganography notebook's parameters."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from secondlook.runs.settings import AsList, InputFolder, StudySettings, parameter

Side = Annotated[int, Field(ge=32, le=512, multiple_of=8)]


class Settings(StudySettings):
    study = "stego"
    image_folders = ("data_dir", "secrets_dir", "covers_dir")

    secrets_dir: InputFolder | None = parameter(
        "your own secret images, at least 6, in place of the faces", paper=None
    )
    covers_dir: InputFolder | None = parameter(
        "your own harmless images, at least 3, in place of the paintings", paper=None
    )
    size: Side = parameter(
        "side of the images in pixels, a multiple of 8; the paper uses 256",
        smoke=32,
        quick=64,
        paper=256,
    )
    pairs: int = parameter(
        "pairs of images in each scenario, if the folders hold enough; the paper has 10",
        smoke=3,
        paper=10,
        ge=3,
        le=40,
    )
    width: int = parameter(
        "channels of the decoder's first layer; the paper has 8192",
        smoke=8,
        quick=64,
        full=256,
        paper=8192,
        ge=4,
    )
    epochs: PositiveInt = parameter(
        "passes of each autoencoder over its pairs; the paper makes 2000",
        smoke=1,
        quick=70,
        full=250,
        paper=2000,
    )
    optimiser: Literal["muon", "adam"] = parameter(
        "muon or adam, for the autoencoders", paper="muon"
    )
    gan_images: int = parameter(
        "images of each kind that the CycleGAN learns from; the paper has 50",
        smoke=4,
        paper=50,
        ge=2,
        le=100,
    )
    gan_size: Side = parameter(
        "side at which the CycleGAN is trained", smoke=32, quick=32, full=64, paper=256
    )
    gan_width: PositiveInt = parameter(
        "channels of the CycleGAN's first layers; the paper has 64",
        smoke=4,
        quick=24,
        full=32,
        paper=64,
    )
    gan_epochs: PositiveInt = parameter(
        "passes of the CycleGAN; the paper makes 500", smoke=2, quick=30, full=200, paper=500
    )
    best_width: int = parameter("channels of our own mapper", smoke=16, quick=64, paper=192, ge=4)
    best_epochs: PositiveInt = parameter(
        "passes of our own mapper over its pairs", smoke=3, quick=50, paper=450
    )
    pair_counts: Annotated[list[Annotated[int, Field(ge=2, le=100)]], AsList] = parameter(
        "other numbers of pairs to give our mapper, such as [5,20]",
        smoke=[4],
        quick=[5, 20],
        paper=[5, 20, 40],
    )

    @model_validator(mode="after")
    def _crops_fit(self) -> Self:
        if self.gan_size > self.size:
            raise ValueError("gan_size must not be above size")
        return self
