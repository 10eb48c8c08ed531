"""The parameters of `secondlook try retina`."""

from pydantic import PositiveInt

from secondlook.runs.settings import InputFolder, parameter
from secondlook.studies.retina.grades import FEWEST_OF_A_GRADE
from secondlook.studies.retina.settings import B0, B7
from secondlook.trying.settings import TrySettings


class TrialSettings(TrySettings):
    study = "try-retina"

    images: int = parameter(
        "about how many of the 3,662 images to use; each is tested once",
        smoke=80,
        quick=400,
        paper=3662,
        ge=5 * FEWEST_OF_A_GRADE,
    )
    size: int = parameter(
        "side at which the network sees them", smoke=48, quick=112, paper=224, ge=48, le=600
    )
    backbone: str = parameter(
        "the frozen network, by timm name", smoke=B0, quick=B0, full=B0, paper=B7
    )
    epochs: PositiveInt = parameter("most passes for its head", smoke=5, quick=10, paper=50)
    patience: PositiveInt = parameter("passes without a better validation loss", quick=3, paper=10)
    seeds: int = parameter(
        "how often each fold is trained", smoke=1, quick=2, paper=3, ge=1, le=100
    )
    esrgan_dir: InputFolder | None = parameter(
        "folder with Real-ESRGAN's weights; else $SECONDLOOK_DATA/weights, else a download", None
    )
