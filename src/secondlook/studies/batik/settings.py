"""The batik notebook's parameters. Its parameters cell explains each one."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, PositiveFloat, PositiveInt, field_validator, model_validator

from secondlook.errors import nearest
from secondlook.runs.settings import AsList, StudySettings

# The (size, bits) that Kannala and Rahtu published.
FILTER_BANKS = [(k, n) for k in range(3, 18, 2) for n in range(5, 13) if n < k * k]
GAN_SIZES = (16, 32, 64, 128, 256, 512)

EFFICIENTNET, DINO = "efficientnet_b0.ra_in1k", "vit_small_patch14_dinov2.lvd142m"
# For each timm name: what to call it, its input size, and the layers that are pooled.
BACKBONES = {
    "resnet18.a1_in1k": ("ResNet-18", 160, (1, 2, 3, 4)),
    EFFICIENTNET: ("EfficientNet-B0", 160, (1, 2, 3, 4)),
    DINO: ("DINOv2-small", 126, (5, 8, 11)),
}


class Settings(StudySettings):
    """The defaults are the `paper` profile."""

    study = "batik"
    by_profile: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "smoke": {
            "motifs": 3, "copies": 1, "trees": 5, "gan_size": 16, "gan_width": 4, "epochs": 2,
            "every_reading": False, "backbones": [EFFICIENTNET], "train_photos": 2,
            "test_photos": 1, "strengths": [1],
        },
        "quick": {
            "motifs": 10, "trees": 40, "gan_size": 64, "gan_width": 8, "epochs": 50,
            "gan_batch_size": 8, "every_reading": False, "backbones": [EFFICIENTNET],
            "train_photos": 12, "test_photos": 1, "strengths": [1, 2],
        },
        "full": {"gan_size": 256, "gan_width": 16},
        "paper": {},
    }  # fmt: skip

    motifs: int = Field(60, ge=2)
    copies: PositiveInt = 3
    filter_sizes: Annotated[list[int], AsList] = Field([15, 5], min_length=1)
    filter_bits: Annotated[list[int], AsList] = Field([10, 8], min_length=1)
    trees: PositiveInt = 100
    gan_size: int = 512
    gan_width: PositiveInt = 64
    gan_batch_size: PositiveInt = 32
    gan_learning_rate: PositiveFloat = 2e-4
    epochs: PositiveInt = 200
    every_reading: bool = True
    backbones: Annotated[list[str], AsList] = Field([EFFICIENTNET, DINO])
    train_photos: int = Field(32, ge=2)
    test_photos: PositiveInt = 4
    strengths: Annotated[list[Annotated[float, Field(gt=0, le=2)]], AsList] = Field(
        [0.5, 1, 1.5, 2], min_length=1
    )

    @property
    def filter_shapes(self) -> list[tuple[int, int]]:
        return list(dict.fromkeys(zip(self.filter_sizes, self.filter_bits, strict=True)))

    @property
    def crops(self) -> int | None:
        """The most images of each of a user's classes that this profile takes."""
        return 8 if self.allows_substitutes else None

    @field_validator("gan_size")
    @classmethod
    def _doubles_from_four(cls, size: int) -> int:
        if size not in GAN_SIZES:
            raise ValueError(f"it must be one of {', '.join(map(str, GAN_SIZES))}")
        return size

    @field_validator("backbones")
    @classmethod
    def _known_backbones(cls, names: list[str]) -> list[str]:
        for name in names:
            if name not in BACKBONES:
                raise ValueError(
                    f"the nearest backbone to '{name}' is '{nearest(name, BACKBONES)}'"
                )
        return names

    @model_validator(mode="after")
    def _published_banks(self) -> Self:
        if len(self.filter_sizes) != len(self.filter_bits):
            raise ValueError(
                f"filter_sizes {self.filter_sizes} and filter_bits {self.filter_bits} go in pairs, "
                "so they must be equally long"
            )
        for size, bits in self.filter_shapes:
            if (size, bits) not in FILTER_BANKS:
                raise ValueError(
                    f"There is no {size}x{size} filter bank with {bits} bits: filter_sizes are "
                    "odd, from 3 to 17, and filter_bits from 5 to 12 (to 8 at size 3)"
                )
        return self
