"""Lab 5: find the leak."""

import numpy as np
from scipy.spatial.distance import cdist

from secondlook.labs.checking import Answer, cases, expect, require


def control_score(answer: Answer) -> None:
    for random, repeats in zip(cases(), (3, 1, 5, 2), strict=False):
        _try_control(answer, random, repeats)


def _try_control(answer: Answer, random: np.random.Generator, repeats: int) -> None:
    truth, scores, seen = np.repeat(np.arange(4), [5, 8, 12, 15]), random.random(9), []

    def pipeline(images: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> float:
        expect(images, np.arange(40), "The images should reach the pipeline as they are.")
        require(isinstance(rng, np.random.Generator), "Pass `rng` on to the pipeline.")
        seen.append(np.array(labels))
        return scores[(len(seen) - 1) % len(scores)]

    score = answer(pipeline, np.arange(40), truth, np.random.default_rng(0), repeats)
    expect(len(seen), repeats, "Run the pipeline `repeats` times.")
    require(all(np.array_equal(np.sort(own), truth) for own in seen), "Each class keeps its size.")
    require(len({own.tobytes() for own in [truth, *seen]}) > repeats, "Shuffle anew for each run.")
    expect(score, scores[:repeats].mean(), "Return the mean of the scores.")
    answer(pipeline, np.arange(40), truth, np.random.default_rng(0), repeats)
    require(
        np.array_equal(seen[0], seen[repeats]), "Shuffle with `rng`, so that a seed repeats it."
    )


def likeness(answer: Answer) -> None:
    first = np.array([[[1.0, 2], [3, 4]]])
    others = np.concatenate([10 + 3 * first, 9 - first, [[[1, 0], [0, 1]]]])
    slips = {"Take each image's mean off first.": [[0.9734, 0.8305, 0.6455]]}
    hint = "A brighter copy should give 1, a negative −1, and an unrelated picture 0."
    expect(answer(first, others), [[1, -1, 0]], hint, slips)
    for random in cases():
        some, others = random.random((3, 4, 6)), random.random((5, 4, 6))
        hint = "It fails between 3 and 5 random images of 4×6 pixels."
        expect(answer(some, others), _correlations(some, others), hint)


def best_likeness(answer: Answer) -> None:
    for random in cases():
        some, others = random.random((8, 6, 6)), random.random((9, 6, 6))
        image = some[0]
        versions = [image, image[::-1], image[:, ::-1], image[::-1, ::-1]]
        versions = [*versions, *(own.T for own in versions)]
        hint = "An image should match all eight of its mirrored and turned versions."
        expect(answer(image[None], np.array(versions)), np.ones((1, 8)), hint)
        result = np.asarray(answer(some, others))
        expect(result.shape, (8, 9), "Return a row for each of `some`, as `likeness` does.")
        hint = "Keep the highest of the eight correlations, for each pair."
        expect(result[0], _correlations(np.array(versions), others).max(0), hint)


def group_twins(answer: Answer) -> None:
    alike = np.eye(5)
    alike[[0, 3, 3, 4], [3, 0, 4, 3]] = 0.99
    groups = answer(alike, 0.98)
    expect(np.shape(groups), (5,), "Return one group number for each image.")
    require(groups[0] == groups[3], "Images above the limit belong to one group.")
    require(groups[0] == groups[4], "A twin's twin belongs to the same group.")
    require(len(set(groups)) == 3, "An image with no twin needs a group of its own.")
    require(len(set(answer(alike, 0.995))) == 5, "Use the limit that is passed in.")
    for random in cases():
        # Chains, in which an image resembles only its neighbours, in a shuffled order.
        places, limit = random.permutation(30), random.uniform(0.6, 0.9)
        chains = np.arange(5).repeat([1, 3, 5, 9, 12])[places]
        linked = (abs(places[:, None] - places) <= 1) & (chains[:, None] == chains)
        alike = np.where(
            linked, limit + 0.01, np.where(places[:, None] + places > 29, limit - 0.01, -1)
        )
        np.fill_diagonal(alike, 1)
        _require_groups(answer(alike, limit), chains, "A long chain of twins is one group.")


def join_patients(answer: Answer) -> None:
    twins, patients = np.array([0, 1, 2, 2, 3, 4]), np.array([7, 7, 7, -1, -1, -1])
    joined = answer(twins, patients)
    expect(np.shape(joined), (6,), "Return one group number for each image.")
    require(joined[0] == joined[1], "One patient's images belong to one group.")
    require(joined[4] != joined[5], "−1 means that the patient is unknown. It joins nothing.")
    require(joined[0] == joined[3], "The twin of a patient's image joins that patient's group.")
    for random in cases():
        # Each image is the twin of one neighbour, and shares a patient with the other.
        places = random.permutation(30)
        twins, patients = places // 2, np.where(places % 10 % 9 == 0, -1, (places - 1) // 2)
        hint = "Twins and patients can link into a long chain, which is one group."
        _require_groups(answer(twins, patients), places // 10, hint)


def split_groups(answer: Answer) -> None:
    for random, share in zip(cases(), (0.25, 0.5, 0.75, 0.125, 0.375), strict=False):
        groups = random.permutation(np.arange(3, 203, 5).repeat(random.integers(1, 6, 40)))
        sides = answer(groups, share, np.random.default_rng(0))
        require(len(sides) == 2, "Return two arrays: the rows to train on, and those to test on.")
        train, test = sides
        whole = sorted([*train, *test]) == list(range(len(groups)))
        require(whole, "Return two arrays of row numbers, which hold every row exactly once.")
        require(not set(groups[train]) & set(groups[test]), "A group is on both sides.")
        hint = f"A share of {share} of 40 groups should be tested. Can one be drawn twice?"
        expect(len(set(groups[test])), 40 * share, hint)
        same, other = (set(answer(groups, share, np.random.default_rng(n))[1]) for n in (0, 1))
        require(same == set(test) != other, "Draw the groups with `rng`.")


def honest_pipeline(answer: Answer) -> None:
    def mean_score(count: int, copies: int, signal: float) -> float:
        scores = []
        for seed in range(6):
            random, labels = np.random.default_rng(seed), np.arange(count) % 2
            images = random.normal(120, 30, (count, 32, 32))
            images[:, 8:16] += signal * labels[:, None, None]
            order = random.permutation(count * copies) % count
            scores.append(answer(images[order].astype(np.float32), labels[order], random))
        require(all(0 <= score <= 1 for score in scores), "Return a share, from 0 to 1.")
        return float(np.mean(scores))

    require(mean_score(60, 1, 60) > 0.9, "It fails an easy task. It must still learn.")
    require(
        (score := mean_score(60, 1, 0)) < 0.66,
        f"It scores {score:.0%} on noise with two classes. Go through the steps in order, and ask "
        "of each: has it seen anything of a test image?",
    )
    require(
        (score := mean_score(60, 3, 0)) < 0.66,
        f"It is honest on distinct images, but scores {score:.0%} on noise in which files repeat.",
    )


def _correlations(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    return 1 - cdist(*(own.reshape(len(own), -1) for own in (some, others)), "correlation")


def _require_groups(got: np.ndarray, wanted: np.ndarray, hint: str) -> None:
    together, due = (np.equal.outer(own, own) for own in (got, wanted))
    require(together[due].all(), hint)
    require(due[together].all(), "It joins images that nothing links.")


EXERCISES = (
    *(control_score, likeness, group_twins, split_groups, honest_pipeline),
    *(best_likeness, join_patients),
)
