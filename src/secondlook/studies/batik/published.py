"""What the paper printed (doi:10.11591/ijai.v14.i5.pp3970-3981), and the claims that we test."""

from importlib.resources import files

import pandas as pd

from secondlook.evaluation.claims import AtMost, Claim

FOLDS = [f"fold_{number}" for number in (1, 2, 3, 4)]
IMAGES, COPIES = 240, 3
EXAMPLE_MOTIF = "Sekar Cengkeh"
MISCLASSIFIED = ("Sekar Keben", "Sekar Dangan", "Gedhangan", "Sekar Pala", "Sekar Kenanga")
IDENTICAL_MOTIF = "Sekar Jeruk"
NAMED_MOTIFS = (EXAMPLE_MOTIF, *MISCLASSIFIED, IDENTICAL_MOTIF)

# About one standard deviation over the paper's own folds without augmentation (5.59).
TOLERANCE = 5.0


def table_2() -> pd.DataFrame:
    """Accuracy in percent, misprints included."""
    with (files("secondlook.studies.batik") / "table-2.csv").open() as file:
        return pd.read_csv(file, index_col="augmentation")


def _gain(augmentation: str, subject: str) -> Claim:
    means = table_2()["mean"]
    points = round(means[augmentation] - means["none"], 2)
    verb = "adds" if points > 0 else "costs"
    text = f"{subject} {verb} {abs(points):.0f} points"
    return Claim(text, points, TOLERANCE, central=augmentation in ("flip", "cutout", "dcgan"))


_PLAIN = table_2().loc["none", "mean"]
BASELINE = Claim(f"Accuracy is {_PLAIN}% without augmentation", _PLAIN, TOLERANCE)
GAINS = {
    augmentation: _gain(augmentation, subject)
    for augmentation, subject in {
        "flip": "Flipping",
        "cutout": "Cut-out",
        "dcgan": "The DCGAN",
        "sample_pairing": "Sample pairing",
        "hide_and_seek": "Hide and seek",
    }.items()
}
STABILITY = AtMost("No other row is as steady over folds as the DCGAN", 0, 0)


def check_table_2() -> pd.DataFrame:
    """The printed means and deviations beside those of the printed folds.

    `smallest test fold` is the fewest images for which all four scores are possible, given that
    the paper cuts numbers off at two decimals.
    """
    printed = table_2()
    folds = printed[FOLDS]

    def smallest_fold(scores: pd.Series) -> int:
        possible = (n for n in range(1, 10_001) if ((-scores * n / 100 + 1e-9) % 1 < n / 1e4).all())
        return next(possible)

    return pd.DataFrame(
        {
            "printed mean": printed["mean"],
            "mean of the folds": folds.mean(axis=1),
            "printed deviation": printed["std"],
            "deviation of the folds": folds.std(axis=1, ddof=0),
            "smallest test fold": folds.apply(smallest_fold, axis=1),
        }
    )
