"""The brain notebook's parameters."""

from typing import Annotated, Self

from pydantic import Field, NonNegativeFloat, PositiveInt, field_validator, model_validator

from secondlook.errors import nearest
from secondlook.runs.settings import AsList, StudySettings, parameter
from secondlook.studies.brain.architectures import PRETRAINED

FOLDS = 5
BEST_BACKBONE = "vit_small_patch14_dinov2.lvd142m"

Side = Annotated[int, Field(ge=32, le=512, multiple_of=32)]
FoldCount = Annotated[int, Field(ge=1, le=FOLDS)]


class Settings(StudySettings):
    study = "brain"

    images: int = parameter(
        "about how many of the 3,264 images to use, at least 60",
        smoke=72,
        quick=400,
        paper=3264,
        ge=60,
    )
    size: Side = parameter(
        "side in pixels at which SSDHR works, a multiple of 32",
        smoke=32,
        quick=64,
        full=128,
        paper=224,
    )
    width: PositiveInt = parameter(
        "channels of SSDHR's first layer; its last has eight times as many",
        smoke=2,
        quick=4,
        full=16,
        paper=32,
    )
    groups: PositiveInt = parameter(
        "G, the channel groups of the attention; it must divide twice the width", paper=4
    )
    lambda1: NonNegativeFloat = parameter("weight of the centre loss", paper=0.001)
    lambda2: NonNegativeFloat = parameter("weight of the one-class centre loss", paper=0.0001)
    epochs: PositiveInt = parameter(
        "passes for SSDHR and LeNet-5; the paper makes 200", smoke=1, quick=12, full=40, paper=200
    )
    ssdhr_folds: FoldCount = parameter(
        "how many of the five pooled folds SSDHR is tested on",
        smoke=1,
        quick=1,
        full=1,
        paper=FOLDS,
    )
    folds: FoldCount = parameter(
        "how many of them the baselines are tested on", smoke=1, quick=1, paper=FOLDS
    )
    baselines: Annotated[list[str], AsList] = parameter(
        "the pretrained baselines to run, such as [vgg19,resnet101_lstm]",
        smoke=["resnet101_lstm_gru"],
        paper=list(PRETRAINED),
    )
    baseline_size: int = parameter(
        "side in pixels at which they work, at least 80",
        smoke=80,
        quick=80,
        paper=224,
        ge=80,
        le=512,
    )
    head_epochs: PositiveInt = parameter("passes for their heads", smoke=1, quick=6, paper=10)
    ablation_size: Side = parameter("size, in the ablation", smoke=32, quick=32, full=64, paper=224)
    ablation_width: PositiveInt = parameter(
        "width, in the ablation", smoke=2, quick=4, full=8, paper=32
    )
    ablation_epochs: PositiveInt = parameter(
        "epochs, in the ablation", smoke=1, quick=5, full=20, paper=200
    )
    ablation_folds: FoldCount = parameter(
        "folds in the ablation, each with its own seed; up to 5",
        smoke=1,
        quick=1,
        full=3,
        paper=FOLDS,
    )
    attention_size: int = parameter(
        "side at which our own method sees a slice, a multiple of 14",
        smoke=28,
        quick=112,
        paper=224,
        ge=28,
        le=518,
        multiple_of=14,
    )
    attention_epochs: PositiveInt = parameter(
        "passes of our own method over its training images", smoke=1, quick=6, paper=10
    )
    stricter: Annotated[list[Annotated[float, Field(ge=0.9, lt=0.98)]], AsList] = parameter(
        "lower limits for what counts as a twin, from 0.9 to under 0.98",
        smoke=[0.95],
        quick=[0.95],
        paper=[0.95, 0.9],
    )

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
