"""Lab 3: attention and angular losses."""

import math
from typing import TypeGuard

import numpy as np
import torch
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.metrics import log_loss
from torch import tensor

from secondlook.labs.checking import Answer, cases, expect, require

CENTRES = tensor([[2.0, 0], [0, 5], [-1, 0]])


def attention_weights(answer: Answer) -> None:
    patches = tensor([[[0.0, 1], [math.log(3), 1]], [[5, 0], [5, 0]]])
    slips = {
        "These are raw scores. They should be positive and add up to 1.": [[0, 1.0986], [5, 5]],
        "The softmax runs over images. It should run over each image's patches.": [
            [0.0067, 0.0198],
            [0.9933, 0.9802],
        ],
    }
    hint = "Scores of 0 and ln 3 should give the weights 1/4 and 3/4."
    expect(answer(patches, tensor([1.0, 0])), [[0.25, 0.75], [0.5, 0.5]], hint, slips)
    hint = "Large scores overflow. PyTorch's softmax is safe against that."
    expect(answer(patches, tensor([900.0, 0])), [[0, 1], [0.5, 0.5]], hint)
    for random in cases():
        drawn, query = random.normal(size=(3, 5, 4)), random.normal(size=4)
        _compare(answer, (drawn, query), softmax(np.inner(drawn, query), 1))


def pool(answer: Answer) -> None:
    patches = tensor([[[4.0, 0, 8, 0], [0, 4, 8, 0], [9, 9, 9, 9]], 3 * [[1, 2, 3, 4]]])
    weights, wanted = tensor([[0.25, 0.75, 0], [0, 0, 1]]), tensor([[1, 3, 8, 0], [1, 2, 3, 4]])
    slips = {"The weights add up to 1 already, so sum, and do not average.": wanted / 3}
    expect(answer(patches, weights), wanted, "Each image has its own weights.", slips)
    for random in cases():
        drawn, each = random.normal(size=(3, 5, 4)), random.dirichlet(np.ones(5), 3)
        means = [np.average(own, 0, shares) for own, shares in zip(drawn, each, strict=True)]
        _compare(answer, (drawn, each), np.array(means))


def cosines(answer: Answer) -> None:
    features = tensor([[3.0, 4], [0, -2]])
    slips = {
        "These are dot products. Both lengths must go.": [[6, 20, -3], [0, -10, 0]],
        "The features have length 1, but the centres do not.": [[1.2, 4, -0.6], [0, -5, 0]],
        "The centres have length 1, but the features do not.": [[3, 4, -3], [0, -2, 0]],
    }
    hint = "The cosine between (3, 4) and (2, 0) is 0.6."
    expect(answer(features, CENTRES), [[0.6, 0.8, -0.6], [0, -1, 0]], hint, slips)
    for random in cases():
        pair = random.normal(size=(5, 4)), random.normal(size=(3, 4))
        _compare(answer, pair, 1 - cdist(*pair, "cosine"))


def margin_loss(answer: Answer) -> None:
    given, labels = tensor([[0.5, 0.5], [0.0, 1.0]], requires_grad=True), tensor([0, 1])
    slips = {"The scale is not used.": 0.5032, "Average over the images; do not sum.": 0.8201}
    hint = "With no margin, this is the cross-entropy of the scaled cosines."
    expect(answer(given.clone(), labels, 2, 0), 0.41, hint, slips)
    slips = {
        "The margin has no effect. Only the right class's cosine is lowered.": 0.41,
        "The margin makes the task easier. It should be taken off.": 0.1809,
        "Take the margin off before scaling.": 0.5877,
    }
    hint = "It is wrong for a margin of 0.5 and a scale of 2."
    expect(answer(given.clone(), labels, 2, 0.5), 0.8133, hint, slips)
    hint = "A batch need not hold every class."
    expect(answer(torch.zeros(2, 3), labels, 1, 1), math.log(1 + 2 * math.e), hint)
    for random in cases():
        angles, classes = random.uniform(-1, 1, (7, 4)), random.integers(4, size=7)
        scale, margin = random.uniform(1, 6), random.uniform(0.1, 0.5)
        odds = np.exp(scale * angles)
        odds[range(7), classes] /= math.exp(scale * margin)
        wanted = log_loss(classes, odds / odds.sum(1, keepdims=True), labels=range(4))
        _compare(answer, (angles, classes, scale, margin), wanted)


def centre_loss(answer: Answer) -> None:
    features, labels = tensor([[2.0, 2, 0], [3, 1, 0]], requires_grad=True), tensor([0, 1])
    slips = {
        "The half is missing, or you sum over the images.": 14.5,
        "Square the distances.": 1.75,
        "Sum over the dimensions, and average only over the images.": 29 / 12,
    }
    loss = answer(features, labels, torch.nn.functional.pad(CENTRES, (0, 1)))
    expect(loss, 7.25, "Two images are 2 and 5 away from their centres.", slips)
    for random in cases():
        points, centres = random.normal(size=(7, 5)), random.normal(size=(3, 5))
        classes = random.integers(3, size=7)
        wanted = cdist(points, centres, "sqeuclidean")[range(7), classes].mean() / 2
        _compare(answer, (points, classes, centres), wanted)


def highest_probability(answer: Answer) -> None:
    expect(answer(4, 0), 0.25, "At a scale of 0, all classes are equally likely.")
    slips = {
        "The others' cosine is −1 / (K − 1), not 0.": 0.787,
        "Only with 2 classes can every other be opposite.": 0.9647,
    }
    expect(answer(3, 2), 0.9094, "Three classes lie 120° apart. Try a scale of 2.", slips)
    expect(answer(5, 1), 0.466, "It is wrong for five classes and a scale of 1.")
    for random in cases():
        classes, scale = int(random.integers(2, 50)), random.uniform(0.5, 6)
        corners = np.eye(classes) - 1 / classes  # of a regular simplex
        wanted = softmax(scale * (1 - cdist(corners[:1], corners, "cosine")))[0, 0]
        expect(answer(classes, scale), wanted, f"It is wrong for {classes} classes.", within=1e-4)


def _compare(answer: Answer, arguments: tuple[object, ...], wanted: object) -> None:
    """On tensors of these arguments, into each of which a gradient must flow."""
    given = [tensor(own) if isinstance(own, np.ndarray) else own for own in arguments]
    given = [own.float().requires_grad_() if _is_real(own) else own for own in given]
    result = answer(*given)
    shapes = " and ".join(str(tuple(own.shape)) for own in given if isinstance(own, torch.Tensor))
    expect(result, wanted, f"It fails on random tensors of the shapes {shapes}.")
    hint = "The numbers are right, but a gradient is lost. Use PyTorch's operations throughout."
    require(getattr(result, "requires_grad", False), hint)
    result.square().sum().backward()
    require(all(own.grad is not None for own in given if _is_real(own)), hint)


def _is_real(value: object) -> TypeGuard[torch.Tensor]:
    return isinstance(value, torch.Tensor) and value.is_floating_point()


EXERCISES = (attention_weights, pool, cosines, margin_loss, centre_loss, highest_probability)
