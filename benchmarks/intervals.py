"""How often `secondlook score`'s 95% intervals hold the truth. Writes `results/coverage.csv`.

Each simulated patient has one class, a random number of images, and errors that come together.
"""

import numpy as np
import pandas as pd
from scipy.special import softmax

from secondlook._support.files import RESULTS
from secondlook.scoring.scores import measures

TRIALS = 1000
# Patients, their mean number of images, each class's share, and how clear the classes are.
DESIGNS = {
    "30 patients, 2 classes": (30, 8, (0.6, 0.4), 1.5),
    "60 patients, 3 classes": (60, 6, (0.5, 0.3, 0.2), 2.0),
    "200 patients, 4 classes, few errors": (200, 5, (0.4, 0.3, 0.2, 0.1), 3.2),
    "300 single images, 3 classes": (300, 1, (0.5, 0.3, 0.2), 2.0),
}


def simulate(random, patients, images, shares, clarity):
    """Two models' predictions. They share some of their errors, and the first is the better."""
    owner = np.arange(patients).repeat(random.geometric(1 / images, patients))
    labels = random.choice(len(shares), patients, p=shares)[owner]

    def noise():
        shared, own = (random.normal(size=(n, len(shares))) for n in (patients, len(owner)))
        return (shared[owner] + own) / np.sqrt(2)

    common, tables = noise(), []
    for skill in (clarity, 0.8 * clarity):
        chances = softmax(skill * np.eye(len(shares))[labels] + 0.8 * common + 0.6 * noise(), 1)
        columns = {"label": labels, "predicted": chances.argmax(1), "cluster": owner}
        table = pd.DataFrame(chances).add_prefix("p").assign(**columns)
        tables.append(table.assign(group=table.index))
    return tables


def coverage(design, trials):
    """The percent of trials in which each score's interval, and each difference's, is right."""
    random = np.random.default_rng(0)
    population = simulate(random, 100_000, *design[1:])
    named = measures(population[0]["label"], "ABCD")
    truths = {
        name: (own(population[0]).value, own.gain(*population).value) for name, own in named.items()
    }
    rows = []
    for _ in range(trials):
        first, second = simulate(random, *design)
        for name, measure in measures(first["label"], "ABCD").items():
            estimates = zip(
                truths[name], (measure(first), measure.gain(first, second)), strict=True
            )
            holds = [own.low <= truth <= own.high for truth, own in estimates]
            rows.append(("recall" if "recall" in name else name, *holds))
    table = pd.DataFrame(rows, columns=["measure", "score", "difference"])
    return 100 * table.groupby("measure", sort=False).mean()


if __name__ == "__main__":
    results = {name: coverage(design, TRIALS).round(1).T for name, design in DESIGNS.items()}
    table = pd.concat(results, names=["design", "interval of a"])
    table.to_csv(RESULTS / "coverage.csv")
    print(table.to_string())
