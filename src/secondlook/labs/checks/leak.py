"""Lab 5: find the leak."""

import numpy as np

from secondlook.labs.checking import Answer, expect, require


def control_score(answer: Answer) -> None:
    labels, seen = np.repeat(np.arange(4), 10), []

    def spy(images: np.ndarray, given: np.ndarray, random: np.random.Generator) -> float:
        expect(images, np.arange(40), "The images should reach the pipeline as they are.")
        seen.append(np.array(given))
        return [0.1, 0.2, 0.9][len(seen) % 3]

    score = answer(spy, np.arange(40), given := labels.copy(), np.random.default_rng(0), 3)
    expect(given, labels, "It shuffled the caller's labels. Shuffle a copy.")
    expect(len(seen), 3, "Run the pipeline `repeats` times.")
    require(all((np.sort(own) == labels).all() for own in seen), "Each class must keep its size.")
    require(len({own.tobytes() for own in [labels, *seen]}) == 4, "Shuffle afresh for each run.")
    expect(score, 0.4, "Return the mean of the scores.")


def likeness(answer: Answer) -> None:
    first = np.array([[[1.0, 2], [3, 4]]])
    others = np.concatenate([10 + 3 * first, 9 - first, [[[1, 0], [0, 1]]]])
    slips = {"Take each image's mean off first.": [[0.9734, 0.8305, 0.6455]]}
    hint = "A brighter copy should give 1, a negative −1, and an unrelated picture 0."
    expect(answer(first, others), [[1, -1, 0]], hint, slips)
    expect(first, [[[1, 2], [3, 4]]], "It changed the images that it was given.")


def group_twins(answer: Answer) -> None:
    alike = np.eye(5)
    alike[[0, 3, 3, 4], [3, 0, 4, 3]] = 0.99
    groups = answer(alike, 0.98)
    expect(np.shape(groups), (5,), "Return one group number for each image.")
    require(groups[0] == groups[3], "Images above the limit belong to one group.")
    require(groups[0] == groups[4], "A twin's twin belongs to the same group.")
    require(len(set(groups)) == 3, "An image with no twin needs a group of its own.")
    require(len(set(answer(alike, 0.995))) == 5, "Use the limit that is passed in.")


def split_groups(answer: Answer) -> None:
    groups, random = np.tile(np.arange(0, 200, 5), 3), np.random.default_rng(0)
    train, test = answer(groups, 0.25, random)
    whole = sorted([*train, *test]) == list(range(120))
    require(whole, "Return two arrays of row numbers, which hold every row exactly once.")
    require(not set(groups[train]) & set(groups[test]), "A group is on both sides.")
    expect(len(set(groups[test])), 10, "A quarter of 40 groups should be tested.")
    require(set(answer(groups, 0.25, random)[1]) != set(test), "Draw the groups with `rng`.")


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


EXERCISES = (control_score, likeness, group_twins, split_groups, honest_pipeline)
