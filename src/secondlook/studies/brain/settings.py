"""The brain notebook's parameters."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveInt, field_validator, model_validator

from secondlook.errors import nearest
from secondlook.runs.experiments.plan import Plan
from secondlook.runs.experiments.settings import ExperimentSettings
from secondlook.runs.settings import AsList, parameter
from secondlook.studies.brain.architectures import PRETRAINED
from secondlook.studies.brain.plan import FOLDS, plan

DINOV2 = {size: f"vit_{size}_patch14_dinov2.lvd142m" for size in ("small", "base")}

Side = Annotated[int, Field(ge=32, le=512, multiple_of=32)]
FoldCount = Annotated[int, Field(ge=1, le=FOLDS)]


class Settings(ExperimentSettings):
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
        paper=FOLDS,
    )
    seeds: int = parameter(
        "how many times SSDHR is trained on the official split",
        smoke=1,
        quick=1,
        paper=3,
        ge=1,
        le=20,
    )
    folds: FoldCount = parameter(
        "how many of them the other models are tested on", smoke=1, quick=1, paper=FOLDS
    )
    baselines: Annotated[list[str], AsList] = parameter(
        "the baselines to run frozen, such as [vgg19,resnet101_lstm]",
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
    trained_baselines: Annotated[list[str], AsList] = parameter(
        "the baselines to train from scratch, and to fine-tune; hours each on a CPU",
        smoke=[],
        quick=[],
        paper=list(PRETRAINED),
    )
    contest_size: Side = parameter(
        "side at which all ten models train from scratch; at least 96 for the large ones",
        smoke=32,
        quick=96,
        full=96,
        paper=224,
    )
    contest_epochs: PositiveInt = parameter(
        "passes for each of them", smoke=1, quick=4, full=20, paper=200
    )
    tuning_size: Side = parameter(
        "side at which baselines are fine-tuned", smoke=96, quick=96, full=128, paper=224, ge=96
    )
    tuning_epochs: PositiveInt = parameter(
        "passes for fine-tuning", smoke=1, quick=2, full=6, paper=30
    )
    ablation_size: Side = parameter(
        "size, in the ablation", smoke=32, quick=32, full=128, paper=224
    )
    ablation_width: PositiveInt = parameter(
        "width, in the ablation", smoke=2, quick=4, full=16, paper=32
    )
    ablation_epochs: PositiveInt = parameter(
        "epochs, in the ablation", smoke=1, quick=5, full=40, paper=200
    )
    ablation_folds: FoldCount = parameter(
        "folds in the ablation, each with its own seed; up to 5",
        smoke=1,
        quick=1,
        paper=FOLDS,
    )
    attention_backbone: Literal["small", "base"] = parameter(
        "the size of DINOv2 in our own method: small or base",
        smoke="small",
        quick="small",
        paper="base",
    )
    views: int = parameter(
        "how many views of each slice it sees; of every three, two are restyled",
        smoke=2,
        quick=2,
        paper=4,
        ge=1,
        le=8,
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
        "its passes over all the views", smoke=1, quick=5, paper=3
    )
    stricter: Annotated[list[Annotated[float, Field(ge=0.9, lt=0.98)]], AsList] = parameter(
        "lower limits for what counts as a twin, from 0.9 to under 0.98, to test it on too",
        smoke=[0.95],
        quick=[],
        paper=[0.95],
    )

    @property
    def largest_side(self) -> int:
        """The images are read once, large enough for every model."""
        sides = self.size, self.ablation_size, self.baseline_size, self.attention_size
        return max(224, *sides, self.contest_size, self.tuning_size)

    def plan(self) -> Plan:
        return plan(self)

    @field_validator("baselines", "trained_baselines")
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
        if self.trained_baselines and self.contest_size < 96:
            raise ValueError("contest_size must be at least 96 for the trained_baselines")
        return self
