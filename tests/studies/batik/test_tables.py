"""The chapter's tables, and the check of the paper's."""

import pandas as pd
import pytest

from secondlook.studies.batik import published, tables


def predictions_with(errors_by_fold, augmentation):
    """Ten motifs in each of four folds."""
    rows = [
        (fold, 10 * fold + motif, motif, motif, motif + (motif < errors))
        for fold, errors in enumerate(errors_by_fold, 1)
        for motif in range(10)
    ]
    return pd.DataFrame(rows, columns=["fold", "group", "cluster", "label", "predicted"]).assign(
        reading="r", protocol="sound", augmentation=augmentation, is_copy=False, leaked=False
    )


def test_table_2_and_claims_worked_by_hand():
    errors = {"none": [2, 3, 1, 2], "flip": [0, 0, 0, 0], "dcgan": [1, 1, 1, 0]}
    predictions = pd.concat(
        [predictions_with(e, name) for name, e in errors.items()], ignore_index=True
    )
    row = tables.table_2(predictions).iloc[0]
    assert row[[*published.FOLDS, "mean"]].tolist() == [80, 70, 90, 80, 80]
    assert row["std"] == pytest.approx(50**0.5)
    assert tables.gain(predictions, "dcgan").value == pytest.approx(12.5)
    assert tables.rivals_in_stability(predictions, 0).value == 1


def test_only_flip_is_misprinted():
    check = published.check_table_2()
    wrong = (check["printed mean"] - check["mean of the folds"]).abs() > 0.02
    assert check.index[wrong].tolist() == ["flip"]
    assert check.loc[["none", "dcgan"], "smallest test fold"].tolist() == [20, 240]
