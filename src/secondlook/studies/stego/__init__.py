"""Coverless steganography: an autoencoder that maps images to images, and a CycleGAN."""

from functools import partial
from typing import TYPE_CHECKING

from secondlook.runs.study import Downloads, Study
from secondlook.studies.stego.settings import Settings

if TYPE_CHECKING:
    from secondlook.report.headlines import Headline
    from secondlook.runs.folder import RunFolder


def downloads() -> Downloads:
    from secondlook.data.sources import locate
    from secondlook.studies.stego.dataset import SOURCES

    return {source.name: partial(locate, source) for source in SOURCES.values()}


def headlines(run: RunFolder) -> list[Headline]:
    from secondlook.evaluation.intervals import mean
    from secondlook.report.headlines import Headline, estimates_in
    from secondlook.studies.stego.published import QUALITY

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


STUDY = Study(Settings, 1.2, downloads, headlines)
