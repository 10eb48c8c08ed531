"""The parameters of `secondlook try brain`."""

from pydantic import PositiveFloat, PositiveInt

from secondlook.runs.settings import parameter
from secondlook.studies.brain.plan import FOLDS
from secondlook.studies.brain.settings import FoldCount, Settings, Side
from secondlook.trying.settings import TrySettings


class TrialSettings(TrySettings):
    study = "try-brain"

    size: Side = parameter(
        "side at which both networks work, a multiple of 32",
        smoke=32,
        quick=64,
        full=128,
        paper=224,
    )
    width: int = parameter(
        "channels of SSDHR's first layer", smoke=2, quick=8, full=16, paper=32, ge=2, multiple_of=2
    )
    epochs: PositiveInt = parameter("passes for both", smoke=2, quick=6, full=40, paper=200)
    learning_rate: PositiveFloat = parameter(
        "the peak rate of a function's network; SSDHR's is 0.006, and a large network needs less",
        0.006,
    )
    tuning_rate: PositiveFloat = parameter("that of a pretrained network, by timm name", 0.0002)
    training_images: int = parameter(
        "the most images to train on; all of each fold's test images are used",
        smoke=100,
        quick=400,
        paper=1_000_000,
        ge=32,
    )
    folds: FoldCount = parameter("how many of the five folds", smoke=1, quick=4, paper=FOLDS)
    seeds: int = parameter("how often each fold is trained", 1, ge=1, le=100)

    def as_chapter(self) -> Settings:
        """The chapter's settings that train SSDHR in the same way."""
        shared = self.model_dump(include={"profile", "seed", "size", "width", "epochs"})
        return Settings.resolve(shared | {"folds": FOLDS, "ssdhr_folds": FOLDS})
