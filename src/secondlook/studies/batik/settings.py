"""The batik notebook's parameters."""

from typing import Annotated, Self

from pydantic import Field, PositiveFloat, PositiveInt, field_validator, model_validator

from secondlook.errors import nearest
from secondlook.runs.settings import AsList, StudySettings, parameter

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
    study = "batik"

    motifs: int = parameter(
        "how many of the 60 motifs to use; those that the paper names come first",
        smoke=3,
        quick=10,
        paper=60,
        ge=2,
    )
    copies: PositiveInt = parameter(
        "augmented copies of each image; the paper makes 3", smoke=1, paper=3
    )
    filter_sizes: Annotated[list[int], AsList] = parameter(
        "side of each BSIF filter bank, such as [15,5]; the first gives the verdicts",
        smoke=[7, 3],
        paper=[15, 5],
        min_length=1,
    )
    filter_bits: Annotated[list[int], AsList] = parameter(
        "filters in each bank, such as [10,8]", smoke=[9, 5], paper=[10, 8], min_length=1
    )
    trees: PositiveInt = parameter("trees in the random forest", smoke=5, quick=40, paper=100)
    gan_size: int = parameter(
        "side of the DCGAN's images, a power of two from 16 to 512",
        smoke=16,
        quick=64,
        full=256,
        paper=512,
    )
    gan_width: PositiveInt = parameter(
        "channels in the DCGAN's finest layer", smoke=4, quick=8, full=16, paper=64
    )
    gan_batch_size: PositiveInt = parameter(
        "images in one DCGAN step; the paper uses 32", quick=8, paper=32
    )
    gan_learning_rate: PositiveFloat = parameter(
        "Adam's rate for the DCGAN; the paper uses 2e-4", paper=0.0002
    )
    epochs: PositiveInt = parameter(
        "passes of the DCGAN over its training images; the paper makes 200",
        smoke=2,
        quick=50,
        paper=200,
    )
    every_reading: bool = parameter(
        "true runs all of Table 2 for every other reading of the paper's features",
        smoke=False,
        quick=False,
        paper=True,
    )
    backbones: Annotated[list[str], AsList] = parameter(
        "pretrained networks to try on photographs, by timm name; [] for none",
        smoke=[EFFICIENTNET],
        quick=[EFFICIENTNET],
        paper=[EFFICIENTNET, DINO],
    )
    train_photos: int = parameter(
        "simulated photographs of each training image", smoke=2, quick=12, paper=32, ge=2
    )
    test_photos: PositiveInt = parameter(
        "simulated photographs of each test image, for each condition", smoke=1, quick=1, paper=4
    )
    strengths: Annotated[list[Annotated[float, Field(gt=0, le=2)]], AsList] = parameter(
        "strengths of distortion to plot, up to 2, such as [0.5,1]",
        smoke=[1],
        quick=[1, 2],
        paper=[0.5, 1, 1.5, 2],
        min_length=1,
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
