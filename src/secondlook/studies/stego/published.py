"""What the paper printed (doi:10.11591/ijai.v14.i5.pp3958-3969), and the claims that we test."""

from importlib.resources import files

import numpy as np
import pandas as pd

from secondlook.evaluation.claims import AtMost, Claim
from secondlook.evaluation.fidelity import Fidelity

SCENARIOS = (1, 2)
# About the width of the interval of a mean over the paper's own ten pairs. SSIM is times 100.
TOLERANCES = {"psnr": 2.0, "ssim": 5.0}
SCALES = {"psnr": 1, "ssim": 100}


def table(number: int) -> pd.DataFrame:
    with (files("secondlook.studies.stego") / f"table-{number}.csv").open() as file:
        return pd.read_csv(file)


def _quality(scenario: int, measure: str) -> Claim:
    mean = round(SCALES[measure] * table(scenario)[measure].mean(), 1)
    words = {"psnr": f"PSNR is {mean} dB", "ssim": f"SSIM × 100 is {mean}"}[measure]
    central = measure == "psnr"
    return Claim(f"Scenario {scenario}: mean {words}", mean, TOLERANCES[measure], central)


QUALITY = {
    (number, measure): _quality(number, measure) for number in SCENARIOS for measure in SCALES
}
_GAP = round((table(1)["psnr"] - table(2)["psnr"]).mean(), 1)
_BEFORE, _AFTER = (
    part.set_index("image_set").drop(columns="model") for _, part in table(3).groupby("model")
)
SAME_DOMAIN = Claim(f"The same domain is easier, by {_GAP} dB", _GAP, TOLERANCES["psnr"])
POLISH = Claim("CycleGAN raises SSIM × 100", round(100 * (_AFTER - _BEFORE)["ssim"].mean(), 1), 0.5)
CAPACITY = Claim("A stego image carries a whole image (% that arrive)", 100, 10)
UNDETECTABLE = AtMost("A detector can only guess (% right)", 50, 10)


def fidelity(claim: Claim, profile: str) -> Fidelity:
    """Only the first scenario needs no paintings, and ours are not the paper's."""
    if claim not in (QUALITY[1, measure] for measure in SCALES):
        return "substitute"
    return "paper's scale" if profile == "paper" else "scaled down"


def check() -> pd.DataFrame:
    """Numbers that follow from the paper's tables and layers."""
    printed = pd.concat([table(number) for number in (1, 2, 3)])
    rows = {
        "Largest gap between a printed PSNR and the one that its MSE gives (dB)": (
            printed["psnr"] + 10 * np.log10(printed["mse"])
        )
        .abs()
        .max(),
        "Images of Table 3 whose PSNR CycleGAN lowers, of 3": (
            _AFTER["psnr"] < _BEFORE["psnr"]
        ).sum(),
        "Mean change in PSNR from CycleGAN (dB)": (_AFTER - _BEFORE)["psnr"].mean(),
        "Mean change in SSIM from CycleGAN": (_AFTER - _BEFORE)["ssim"].mean(),
        "Side of the generator's output, after three halvings and four doublings of 256": 256
        / 2**3
        * 2**4,
        "Bits in a choice among ten images": np.log2(10),
    }
    return pd.Series(rows, name="value").rename_axis("number").reset_index()
