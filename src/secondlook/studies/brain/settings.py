"""The brain notebook's parameters. Its parameters cell explains each one."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, NonNegativeFloat, PositiveInt, field_validator, model_validator

from secondlook.errors import nearest
from secondlook.runs.settings import AsList, StudySettings
from secondlook.studies.brain.architectures import PRETRAINED

FOLDS = 5
EXPERT = "vit_small_patch14_dinov2.lvd142m"

Side = Annotated[int, Field(ge=32, le=512, multiple_of=32)]
FoldCount = Annotated[int, Field(ge=1, le=FOLDS)]


class Settings(StudySettings):
    """The defaults are the `paper` profile."""

    study = "brain"
    by_profile: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "smoke": {
            "images": 72, "size": 32, "width": 2, "epochs": 1, "ssdhr_folds": 1, "folds": 1,
            "baselines": ["resnet101_lstm_gru"], "baseline_size": 80, "head_epochs": 1,
            "ablation_size": 32, "ablation_width": 2, "ablation_epochs": 1, "ablation_folds": 1,
            "attention_size": 28, "attention_epochs": 1, "stricter": [0.95],
        },
        "quick": {
            "images": 400, "size": 64, "width": 4, "epochs": 12, "ssdhr_folds": 1, "folds": 1,
            "baseline_size": 80, "head_epochs": 6, "ablation_size": 32, "ablation_width": 4,
            "ablation_epochs": 5, "ablation_folds": 1, "attention_size": 112,
            "attention_epochs": 6, "stricter": [0.95],
        },
        "full": {
            "size": 128, "width": 16, "epochs": 40, "ssdhr_folds": 1, "ablation_size": 64,
            "ablation_width": 8, "ablation_epochs": 20, "ablation_folds": 3,
        },
        "paper": {},
    }  # fmt: skip

    images: int = Field(3264, ge=60)
    size: Side = 224
    width: PositiveInt = 32
    groups: PositiveInt = 4
    lambda1: NonNegativeFloat = 1e-3
    lambda2: NonNegativeFloat = 1e-4
    epochs: PositiveInt = 200
    ssdhr_folds: FoldCount = FOLDS
    folds: FoldCount = FOLDS
    baselines: Annotated[list[str], AsList] = Field(list(PRETRAINED))
    baseline_size: int = Field(224, ge=80, le=512)
    head_epochs: PositiveInt = 10
    ablation_size: Side = 224
    ablation_width: PositiveInt = 32
    ablation_epochs: PositiveInt = 200
    ablation_folds: FoldCount = FOLDS
    attention_size: int = Field(224, ge=28, le=518, multiple_of=14)
    attention_epochs: PositiveInt = 10
    stricter: Annotated[list[Annotated[float, Field(ge=0.9, lt=0.98)]], AsList] = Field([0.95, 0.9])

    @field_validator("baselines")
    @classmethod
    def _known_baselines(cls, names: list[str]) -> list[str]:
        for name in names:
            if name not in PRETRAINED:
                raise ValueError(f"the nearest to '{name}' is '{nearest(name, PRETRAINED)}'")
        return [name for name in PRETRAINED if name in names]

    @model_validator(mode="after")
    def _parts_fit_together(self) -> Self:
        if 2 * self.width % self.groups or 2 * self.ablation_width % self.groups:
            raise ValueError("groups must divide twice the width, and twice the ablation_width")
        if self.ssdhr_folds > self.folds:
            raise ValueError("ssdhr_folds must not be above folds: SSDHR needs baselines to meet")
        return self
