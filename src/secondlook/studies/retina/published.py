"""What the paper printed (doi:10.11591/ijai.v15.i3.pp2554-2566), and the claims that we test."""

from importlib.resources import files

import pandas as pd

from secondlook.evaluation.claims import Claim

SCENARIOS = PLAIN, CLAHE, BOTH = ("no enhancement", "CLAHE", "CLAHE and Real-ESRGAN")
# The numbers of each scenario's learning-rate table, its table of networks, and its figure.
ITEMS = {PLAIN: (3, 6, 10), CLAHE: (4, 7, 11), BOTH: (5, 8, 12)}
RECALLS = {
    (PLAIN, "no DR"): 93.9,
    (PLAIN, "moderate"): 49.2,
    (BOTH, "no DR"): 91.4,
    (BOTH, "moderate"): 87.5,
    (BOTH, "severe"): 98.9,
}

# The paper's own runs of one setting differ by up to 2.8 points. A recall rests on fewer images.
TOLERANCE, RECALL_TOLERANCE = 3.0, 5.0


def table(number: int) -> pd.DataFrame:
    """As printed, with shares in percent."""
    with (files("secondlook.studies.retina") / f"table-{number}.csv").open() as file:
        printed = pd.read_csv(file, index_col=0)
    shares = printed.columns.difference(["images", "seconds"])
    return printed.assign(**(100 * printed[shares]).round(1))


_NETWORKS = pd.DataFrame({name: table(ITEMS[name][1]).loc["accuracy"] for name in SCENARIOS}).T
_RATES = pd.concat([table(ITEMS[name][0])["accuracy"] for name in SCENARIOS], axis=1).mean(axis=1)
_B7, _LIMITS = _NETWORKS["efficientnet_b7"], table(2)["mean"]


def _gain(text: str, points: float, central: bool = False) -> Claim:
    return Claim(text.format(f"{points:.1f} points"), round(points, 1), TOLERANCE, central)


ACCURACIES = {
    name: Claim(f"Accuracy is {_B7[name]}% with {name}", _B7[name], TOLERANCE, name == BOTH)
    for name in SCENARIOS
}
GAINS = {
    (CLAHE, PLAIN): _gain("CLAHE adds {}", _B7[CLAHE] - _B7[PLAIN], central=True),
    (BOTH, CLAHE): _gain("Real-ESRGAN adds another {}", _B7[BOTH] - _B7[CLAHE], central=True),
}
CLIP_LIMIT = _gain("Clip limit 8 beats 5 by {}", _LIMITS[8] - _LIMITS[5])
RATE = _gain("Rate 0.001 beats 0.00001 by {}", _RATES[1e-3] - _RATES[1e-5])
NETWORK = _gain("EfficientNet beats Inception-v3 by {}", (_B7 - _NETWORKS["inception_v3"]).mean())
RECALL_CLAIMS = {
    (name, grade): Claim(f"Recall of {grade} is {value}% with {name}", value, RECALL_TOLERANCE)
    for (name, grade), value in RECALLS.items()
}


def check() -> pd.DataFrame:
    """Numbers that the paper gives, beside what its other numbers make them."""
    rows = {
        f"Table 2, clip limit {limit}: mean of the three runs": (
            row["mean"],
            row.drop("mean").mean(),
        )
        for limit, row in table(2).iterrows()
    }
    for name, stated in zip(SCENARIOS, (70.6, 81.8, 92.8), strict=True):
        number = ITEMS[name][0]
        rows[f"Table {number}: mean over the rates"] = stated, table(number)["accuracy"].mean()
    for metric, stated in {"precision": 98.3, "recall": 98.9, "f1": 96.7}.items():
        rows[f"The text's best {metric}, against Table 8"] = (
            stated,
            table(8).loc[metric, "efficientnet_b7"],
        )
    rows["Images a class after balancing, if the training 80% alone was balanced"] = (
        table(1)["images"].max(),
        0.8 * table(1)["images"].max(),
    )
    return pd.DataFrame(rows, index=["stated", "computed"]).T.rename_axis("number")
