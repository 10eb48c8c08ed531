"""The retina notebook's parameters."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt, field_validator

from secondlook.errors import nearest
from secondlook.runs.settings import AsList, InputFolder, StudySettings, parameter
from secondlook.studies.retina.grades import FEWEST_OF_A_GRADE

B0, B7, INCEPTION = "efficientnet_b0.ra_in1k", "tf_efficientnet_b7.ra_in1k", "inception_v3.tv_in1k"
DINO_SMALL, DINO_BASE = "vit_small_patch14_dinov2.lvd142m", "vit_base_patch14_dinov2.lvd142m"
CONVNEXT = "convnext_tiny.fb_in22k_ft_in1k"
# For each network whose statistics `best` can use: its input size, and the layers that are pooled.
KERNEL_BACKBONES = {
    B0: (448, (2, 3, 4)),
    DINO_SMALL: (336, (5, 7, 9, 11)),
    CONVNEXT: (320, (1, 2, 3)),
    DINO_BASE: (224, (5, 7, 9, 11)),
}
PATCH_BACKBONE, PATCH_LAYERS = DINO_SMALL, (7, 11)

Share = Annotated[float, Field(gt=0, le=1)]
Grid = Annotated[list[PositiveFloat], AsList, AfterValidator(lambda values: sorted(set(values)))]


class Settings(StudySettings):
    study = "retina"

    images: int = parameter(
        "about how many of the 3,662 images to use, at least 50",
        smoke=50,
        quick=160,
        paper=3662,
        ge=5 * FEWEST_OF_A_GRADE,
    )
    size: int = parameter(
        "side in pixels at which the paper's pipeline works; the paper uses 224",
        smoke=80,
        quick=112,
        paper=224,
        ge=80,
        le=600,
    )
    backbone: str = parameter(
        "any timm name; the paper uses tf_efficientnet_b7.ra_in1k",
        smoke=B0,
        quick=B0,
        full=B0,
        paper=B7,
    )
    rival: str = parameter(
        "the network that it is compared with; the paper uses inception_v3",
        smoke=B0,
        paper=INCEPTION,
    )
    trained_share: Share = parameter(
        "share of the backbone's weights that fine-tuning trains, from the top; 1 is all, as a "
        "transformer always is",
        smoke=0.1,
        quick=0.75,
        full=0.9,
        paper=1,
    )
    rival_share: Share = parameter(
        "the same for the rival", smoke=0.1, quick=0.25, full=0.25, paper=1
    )
    clip_limit: PositiveFloat = parameter("CLAHE's clip limit; the paper uses 8", paper=8)
    clip_limits: Grid = parameter(
        "the limits that Table 2 compares with it, such as [5,10]",
        smoke=[5],
        quick=[5, 10],
        paper=[5, 6, 7, 8, 9, 10],
    )
    learning_rate: PositiveFloat = parameter("Adam's rate; the paper uses 1e-3", paper=0.001)
    learning_rates: Grid = parameter(
        "the rates that Tables 3 to 5 compare with it", smoke=[0.001], paper=[1e-05, 0.0001, 0.001]
    )
    batch_size: int = parameter("images in one step; the paper uses 32", paper=32, ge=4)
    epochs: PositiveInt = parameter(
        "most passes when only the head is trained; the paper makes 50", smoke=1, quick=10, paper=50
    )
    patience: PositiveInt = parameter(
        "passes without a better validation loss before stopping; the paper waits 10",
        quick=3,
        paper=10,
    )
    tuning_epochs: PositiveInt = parameter(
        "most passes when fine-tuning", smoke=1, quick=2, full=6, paper=50
    )
    tuning_patience: PositiveInt = parameter("patience when fine-tuning", quick=2, full=2, paper=10)
    repeats: int = parameter(
        "seeds when only the head is trained, each with its own split; up to 10",
        smoke=1,
        quick=2,
        paper=3,
        ge=1,
        le=10,
    )
    tuning_repeats: int = parameter(
        "seeds when fine-tuning", smoke=1, quick=1, full=1, paper=3, ge=1, le=10
    )
    esrgan_model: Literal["compact", "x4plus"] = parameter(
        "compact or x4plus: the Real-ESRGAN that enhances the whole set", paper="compact"
    )
    esrgan_dir: InputFolder | None = parameter(
        "folder with both Real-ESRGAN files; else $SECONDLOOK_DATA/weights, else a download",
        paper=None,
    )
    lesion_sample: int = parameter(
        "images on which both Real-ESRGANs are examined; up to 50",
        smoke=1,
        quick=2,
        paper=20,
        ge=1,
        le=50,
    )
    experts: Annotated[list[str], AsList] = parameter(
        "the networks whose statistics our own method uses, by timm name",
        smoke=[B0],
        quick=[B0],
        paper=[DINO_BASE, CONVNEXT],
        min_length=1,
    )
    attention_size: int = parameter(
        "side at which our attention model sees the retina, a multiple of 14",
        smoke=56,
        quick=168,
        paper=336,
        ge=28,
        le=518,
        multiple_of=14,
    )
    attention_epochs: PositiveInt = parameter(
        "passes of our attention model over its training images", smoke=1, paper=8
    )

    @field_validator("experts")
    @classmethod
    def _known_backbones(cls, names: list[str]) -> list[str]:
        for name in names:
            if name not in KERNEL_BACKBONES:
                raise ValueError(
                    f"the nearest backbone to '{name}' is '{nearest(name, KERNEL_BACKBONES)}'"
                )
        return list(dict.fromkeys(names))
