"""The steganography notebook's parameters. Its parameters cell explains each one."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from secondlook.runs.settings import AsList, InputFolder, StudySettings

Side = Annotated[int, Field(ge=32, le=512, multiple_of=8)]


class Settings(StudySettings):
    """The defaults are the `paper` profile."""

    study = "stego"
    image_folders = ("data_dir", "secrets_dir", "covers_dir")
    by_profile: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "smoke": {
            "size": 32, "pairs": 3, "width": 8, "epochs": 1, "gan_images": 4, "gan_size": 32,
            "gan_width": 4, "gan_epochs": 2, "best_width": 16, "best_epochs": 3, "pair_counts": [4],
        },
        "quick": {
            "size": 64, "width": 64, "epochs": 70, "gan_size": 32,
            "gan_width": 24, "gan_epochs": 30, "best_width": 64, "best_epochs": 50,
            "pair_counts": [5, 20],
        },
        "full": {"width": 256, "epochs": 250, "gan_size": 64, "gan_width": 32, "gan_epochs": 200},
        "paper": {},
    }  # fmt: skip

    secrets_dir: InputFolder | None = None
    covers_dir: InputFolder | None = None
    size: Side = 256
    pairs: int = Field(10, ge=3, le=40)
    width: int = Field(8192, ge=4)
    epochs: PositiveInt = 2000
    optimiser: Literal["muon", "adam"] = "muon"
    gan_images: int = Field(50, ge=2, le=100)
    gan_size: Side = 256
    gan_width: PositiveInt = 64
    gan_epochs: PositiveInt = 500
    best_width: int = Field(192, ge=4)
    best_epochs: PositiveInt = 450
    pair_counts: Annotated[list[Annotated[int, Field(ge=2, le=100)]], AsList] = Field([5, 20, 40])

    @model_validator(mode="after")
    def _crops_fit(self) -> Self:
        if self.gan_size > self.size:
            raise ValueError("gan_size must not be above size")
        return self
