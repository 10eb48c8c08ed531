"""What the paper printed (doi:10.11591/ijict.v15i4.pp1459-1468), and the claims that we test."""

from importlib.resources import files
from math import nan

import pandas as pd

from secondlook.evaluation.claims import Claim
from secondlook.studies.brain.architectures import NAMES, SSDHR
from secondlook.studies.brain.plan import NO_ATTENTION, NO_CENTRE_LOSS

AVERAGE_OF_TABLE = {2: "macro", 3: "micro", 4: "weighted"}
# Tables 5 to 8 are pictures of these models.
PICTURED = ("ResNet101-LSTM-GRU", "ConvNeXt-Base", "VGG19", "ResNet101", SSDHR)
TEST_COUNTS = (100, 115, 105, 74)
# The paper gives SSDHR both 90.2% and 91.9%, and 394 images leave a score uncertain by 3 points.
TOLERANCE, SMALLEST_HELP = 3.0, 1.0


def table(number: int) -> pd.DataFrame:
    with (files("secondlook.studies.brain") / f"table-{number}.csv").open() as file:
        return pd.read_csv(file, index_col=0).astype(float).rename(NAMES)


_ACCURACY = table(1)["accuracy"]
_LEAD = round(_ACCURACY[SSDHR] - _ACCURACY.drop(SSDHR).max(), 1)

ACCURACIES = {
    str(name): Claim(f"{name} reaches {value:g}%", value, TOLERANCE, name == SSDHR)
    for name, value in _ACCURACY[::-1].items()
}
LEAD = Claim(f"SSDHR leads the best baseline by {_LEAD} points", _LEAD, TOLERANCE, central=True)
# The paper gives no number for these.
PARTS = {
    NO_ATTENTION: Claim("Symmetric fusion attention helps", nan, SMALLEST_HELP, central=True),
    NO_CENTRE_LOSS: Claim("The mixed centre loss helps", nan, SMALLEST_HELP),
}


def check() -> pd.DataFrame:
    """Every printed number that breaks a rule of arithmetic by more than rounding can explain."""
    accuracy, shares = _ACCURACY / 100, [count / sum(TEST_COUNTS) for count in TEST_COUNTS]
    # Agreement by chance lies between the smallest and the largest class's share.
    least, most = (
        100 * (accuracy - chance) / (1 - chance) for chance in (max(shares), min(shares))
    )
    rules = [
        (1, "kappa", "fits the accuracy", least.clip(lower=0), most, 0.7),
        (3, "recall", "equals the accuracy", _ACCURACY, _ACCURACY, 0.15),
        (4, "recall", "equals the accuracy", _ACCURACY, _ACCURACY, 0.6),
    ]
    for number in (1, 2, 4):
        mean = table(number)[["precision", "recall"]].mean(axis=1)
        rules.append(
            (number, "f1", "is at most the mean of precision and recall", 0 * mean, mean, 1)
        )
    rows = [
        (number, metric, rule, model, printed, low[model], high[model])
        for number, metric, rule, low, high, rounding in rules
        for model, printed in table(number)[metric].items()
        if not low[model] - rounding <= printed <= high[model] + rounding
    ]
    columns = ["table", "metric", "rule", "model", "printed", "least", "most"]
    return pd.DataFrame(rows, columns=columns).sort_values("table", kind="stable")


def whole_counts(images: int) -> int:
    """How many of Table 1's accuracies are a whole number of right answers out of `images`."""
    nearest = 100 * (_ACCURACY / 100 * images).round() / images
    return int(((nearest - _ACCURACY).abs() <= 0.0501).sum())
