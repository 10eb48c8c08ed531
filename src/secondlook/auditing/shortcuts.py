"""Shortcuts: clues that should not matter, but give the labels away."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from secondlook.evaluation.metrics import accuracy, accuracy_gain

COLUMNS = ["clue", "accuracy", "low", "high", "predicts"]


def shortcuts(images: pd.DataFrame, clues: Mapping[str, np.ndarray], seed: int) -> pd.DataFrame:
    """The accuracy of always giving the commonest label, and then of a small tree on each clue.

    Each clue is (images, numbers). It `predicts` the labels if the interval of its gain is above
    zero. The table is empty unless the labelled images have two classes and two folds.
    """
    labelled = (images["label"] != "").to_numpy()
    known = images[labelled]
    if known["label"].nunique() < 2 or known["fold"].nunique() < 2:
        return pd.DataFrame(columns=COLUMNS)
    tree = DecisionTreeClassifier(
        min_samples_leaf=max(2, len(known) // 500), max_leaf_nodes=64, random_state=seed
    )
    labels, folds = known["label"].to_numpy(str), PredefinedSplit(known["fold"])
    always = known.assign(predicted=known["label"].mode()[0])
    rows = [("always the commonest label", *accuracy(always), False)]
    for name, values in clues.items():
        guesses = known.assign(
            predicted=cross_val_predict(tree, values[labelled], labels, cv=folds)
        )
        rows.append((name, *accuracy(guesses), accuracy_gain(guesses, always).low > 0))
    return pd.DataFrame(rows, columns=COLUMNS)
