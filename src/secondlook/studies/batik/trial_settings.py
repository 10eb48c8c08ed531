"""The parameters of `secondlook try batik`."""

from pydantic import PositiveInt

from secondlook.runs.settings import parameter
from secondlook.trying.settings import TrySettings


class TrialSettings(TrySettings):
    study = "try-batik"

    motifs: int = parameter("how many of the 60 motifs to use", smoke=6, paper=60, ge=2)
    crops: int = parameter(
        "under smoke and quick, the most images of each of your own classes",
        smoke=8,
        paper=60,
        ge=4,
    )
    copies: PositiveInt = parameter("augmented copies of each image", smoke=1, paper=3)
    filter_size: int = parameter(
        "side of the BSIF filters; with 15, and 10 bits, no augmentation has anything to add", 5
    )
    filter_bits: int = parameter("how many filters", 8)
    trees: PositiveInt = parameter("trees in the random forest", smoke=20, paper=100)
    seeds: int = parameter(
        "how often each fold is trained", smoke=1, quick=2, paper=10, ge=1, le=100
    )
