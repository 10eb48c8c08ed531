import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from secondlook.errors import InputError
from secondlook.evaluation.claims import Claim, judge
from secondlook.evaluation.intervals import Estimate, accuracy, accuracy_gain
from secondlook.evaluation.splits import twin_safe_folds
from secondlook.evaluation.thumbnails import most_alike, twin_groups
from secondlook.studies.batik import classifier, published, tables


def outcomes(right, total):
    return np.arange(total) < right, np.arange(total)


@pytest.mark.parametrize("right", [0, 37, 199, 200])
def test_independent_trials_get_wilsons_interval(right):
    wilson = binomtest(right, 200).proportion_ci(method="wilson")
    expected = right / 2, 100 * wilson.low, 100 * wilson.high
    assert accuracy(*outcomes(right, 200), 200) == pytest.approx(expected, abs=0.03)


def test_copies_add_no_evidence():
    for right in (45, 60):
        correct, clusters = outcomes(right, 60)
        copied = accuracy(correct.repeat(4), clusters.repeat(4), 60)
        assert copied == pytest.approx(accuracy(correct, clusters, 60))


def test_intervals_cover_the_truth_when_errors_cluster():
    rng, clusters = np.random.default_rng(0), np.arange(60).repeat(8)
    covered = []
    for _ in range(300):
        ease = rng.beta(0.8, 0.2, 60)[clusters]
        before, after = rng.random(480) < ease, rng.random(480) < 0.5 + ease / 2
        level = accuracy(before, clusters, 480)
        gain = accuracy_gain((after, clusters), (before, clusters), 480)
        covered.append([level.low < 80 < level.high, gain.low < 10 < gain.high])
    assert np.mean(covered, axis=0) == pytest.approx([0.95, 0.95], abs=0.035)


def test_two_perfect_scores_leave_room_for_a_difference():
    reach = 100 * 1.96**2 / (100 + 1.96**2)
    gain = accuracy_gain(outcomes(100, 100), outcomes(100, 100), 100)
    assert gain == pytest.approx((0, -reach, reach), abs=0.01)


NEAR, FAR, UNSURE = Estimate(82, 74, 88), Estimate(60, 55, 65), Estimate(70, 60, 78)


@pytest.mark.parametrize(
    ("as_published", "sound", "verdict"),
    [
        (NEAR, NEAR, "reproduced"),
        (FAR, NEAR, "reproduced"),
        (NEAR, FAR, "reproduced only with leakage"),
        (FAR, FAR, "not reproduced"),
        (NEAR, UNSURE, "not tested"),
        (NEAR, Estimate(80, 40, 95), "not tested"),
        (UNSURE, FAR, "not tested"),
    ],
)
def test_verdicts(as_published, sound, verdict):
    measured = {Claim("It scores 80", 80, 5): {"as_published": as_published, "sound": sound}}
    assert judge(measured, comparable=True)["verdict"].tolist() == [verdict] * 2
    assert set(judge(measured, comparable=False)["verdict"]) == {"not tested"}


@pytest.mark.parametrize("seed", range(10))
def test_folds_never_split_a_group(seed):
    rng = np.random.default_rng(seed)
    groups = np.append(rng.integers(60, size=150), [99, 99])
    labels = np.where(groups == 99, 9, groups % 5)
    folds = twin_safe_folds(labels, groups, 4)
    for train, test in folds:
        assert not set(groups[train]) & set(groups[test])
        assert set(labels[train]) == set(labels)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(150))


def test_too_few_groups_for_the_folds():
    with pytest.raises(InputError, match="not twins"):
        twin_safe_folds(np.array([0, 0, 1, 1]), np.array([0, 0, 1, 2]), 4)


def test_a_dimmed_copy_is_a_twin():
    a, b = np.random.default_rng(0).integers(256, size=(2, 64, 64), dtype=np.uint8)
    assert twin_groups(np.stack([a, b, a // 2 + 10])).tolist() == [0, 1, 0]
    assert most_alike(np.stack([b // 2]), np.stack([a, b]))[0].tolist() == [1]


def trials_with(errors_by_fold, augmentation):
    """Ten motifs in each of four folds."""
    rows = [
        (fold, 10 * fold + motif, motif, motif + (motif < errors))
        for fold, errors in enumerate(errors_by_fold, 1)
        for motif in range(10)
    ]
    return pd.DataFrame(rows, columns=["fold", "source", "motif", "predicted"]).assign(
        reading="r", protocol="sound", augmentation=augmentation, is_copy=False, leaked=False
    )


def test_table_2_and_claims_worked_by_hand():
    errors = {"none": [2, 3, 1, 2], "flip": [0, 0, 0, 0], "dcgan": [1, 1, 1, 0]}
    trials = pd.concat([trials_with(e, name) for name, e in errors.items()], ignore_index=True)
    row = tables.table_2(trials).iloc[0]
    assert row[[*published.FOLDS, "mean"]].tolist() == [80, 70, 90, 80, 80]
    assert row["std"] == pytest.approx(50**0.5)
    assert tables.gain(trials, "dcgan").value == pytest.approx(12.5)
    assert tables.rivals_in_stability(trials, 0).value == 1


def test_only_flip_is_misprinted():
    check = published.check_table_2()
    wrong = (check["printed mean"] - check["mean of the folds"]).abs() > 0.02
    assert check.index[wrong].tolist() == ["flip"]
    assert check.loc[["none", "dcgan"], "smallest test fold"].tolist() == [20, 240]


def test_the_discriminant_discounts_what_photographs_vary():
    rng = np.random.default_rng(0)
    motifs = np.eye(6)[:3, None]

    def photograph(count):
        return motifs + rng.normal(size=(3, count, 6)) * [0.1, 0.1, 0.1, 30, 30, 30]

    model = classifier.fit_discriminant(photograph(30), np.arange(3))
    assert classifier.predict(model, photograph(5)).tolist() == [[0] * 5, [1] * 5, [2] * 5]
