"""The steganography paper's rows in the findings."""

from secondlook.evaluation.metrics import mean
from secondlook.report.headlines import Headline, estimates_in
from secondlook.runs.folder import RunFolder
from secondlook.studies.stego.published import QUALITY


def headlines(run: RunFolder) -> list[Headline]:
    rows, claims, ours = [], run["claims"], run["best"]
    note = (
        f"Steganography: {run.record['conditions']['autoencoder']}, "
        "and most of the paintings are substitutes."
    )
    for scenario, covers in {1: "faces", 2: "paintings"}.items():
        claim = QUALITY[scenario, "psnr"]
        as_published, sound = estimates_in(claims[claims["claim"] == claim.text], "measured")
        best = mean(ours.loc[ours["scenario"] == scenario, "psnr"])
        title = f"Steganography: PSNR of secrets sent as {covers}"
        rows.append(Headline(title, "dB", claim.published, as_published, sound, best, note))
    return rows
