"""The retina notebook's parameters. Its parameters cell explains each one."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt, field_validator

from secondlook.errors import nearest
from secondlook.runs.settings import AsList, InputFolder, StudySettings
from secondlook.studies.retina.grades import FEWEST_OF_A_GRADE

B0, B7, INCEPTION = "efficientnet_b0.ra_in1k", "tf_efficientnet_b7.ra_in1k", "inception_v3.tv_in1k"
DINO_SMALL, DINO_BASE = "vit_small_patch14_dinov2.lvd142m", "vit_base_patch14_dinov2.lvd142m"
CONVNEXT = "convnext_tiny.fb_in22k_ft_in1k"
# For each network whose statistics `best` can use: its input size, and the layers that are pooled.
EXPERTS = {
    B0: (448, (2, 3, 4)),
    DINO_SMALL: (336, (5, 7, 9, 11)),
    CONVNEXT: (320, (1, 2, 3)),
    DINO_BASE: (224, (5, 7, 9, 11)),
}
PATCH_EXPERT, PATCH_LAYERS = DINO_SMALL, (7, 11)

Share = Annotated[float, Field(gt=0, le=1)]
Grid = Annotated[list[PositiveFloat], AsList, AfterValidator(lambda values: sorted(set(values)))]


class Settings(StudySettings):
    """The defaults are the `paper` profile."""

    study = "retina"
    by_profile: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "smoke": {
            "images": 50, "size": 80, "backbone": B0, "rival": B0, "trained_share": 0.1,
            "rival_share": 0.1, "epochs": 1, "tuning_epochs": 1, "repeats": 1, "tuning_repeats": 1,
            "clip_limits": [5], "learning_rates": [1e-3], "lesion_sample": 1, "experts": [B0],
            "attention_size": 56, "attention_epochs": 1,
        },
        "quick": {
            "images": 160, "size": 112, "backbone": B0, "trained_share": 0.75, "rival_share": 0.25,
            "epochs": 10, "tuning_epochs": 2, "patience": 3, "tuning_patience": 2, "repeats": 2,
            "tuning_repeats": 1, "clip_limits": [5, 10], "lesion_sample": 2, "experts": [B0],
            "attention_size": 168,
        },
        "full": {
            "backbone": B0, "trained_share": 0.9, "rival_share": 0.25, "tuning_epochs": 6,
            "tuning_patience": 2, "tuning_repeats": 1,
        },
        "paper": {},
    }  # fmt: skip

    images: int = Field(3662, ge=5 * FEWEST_OF_A_GRADE)
    size: int = Field(224, ge=80, le=600)
    backbone: str = B7
    rival: str = INCEPTION
    trained_share: Share = 1
    rival_share: Share = 1
    clip_limit: PositiveFloat = 8
    clip_limits: Grid = Field([5, 6, 7, 8, 9, 10])
    learning_rate: PositiveFloat = 1e-3
    learning_rates: Grid = Field([1e-5, 1e-4, 1e-3])
    batch_size: int = Field(32, ge=4)
    epochs: PositiveInt = 50
    patience: PositiveInt = 10
    tuning_epochs: PositiveInt = 50
    tuning_patience: PositiveInt = 10
    repeats: int = Field(3, ge=1, le=10)
    tuning_repeats: int = Field(3, ge=1, le=10)
    esrgan_model: Literal["compact", "x4plus"] = "compact"
    esrgan_dir: InputFolder | None = None
    lesion_sample: int = Field(20, ge=1, le=50)
    experts: Annotated[list[str], AsList] = Field([DINO_BASE, CONVNEXT], min_length=1)
    attention_size: int = Field(336, ge=28, le=518, multiple_of=14)
    attention_epochs: PositiveInt = 8

    @field_validator("experts")
    @classmethod
    def _known_experts(cls, names: list[str]) -> list[str]:
        for name in names:
            if name not in EXPERTS:
                raise ValueError(f"the nearest expert to '{name}' is '{nearest(name, EXPERTS)}'")
        return list(dict.fromkeys(names))
