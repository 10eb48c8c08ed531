"""Lab 4: an autoencoder as a code book."""

import numpy as np
import torch
from torch import nn

from secondlook.labs.checking import Answer, expect, require


def psnr(answer: Answer) -> None:
    target = np.zeros((2, 2))
    slips = {
        "The sign is wrong: a small error should give a high score.": -20,
        "Use the logarithm to base 10.": 46.052,
        "Use the mean of the squared errors, not their sum.": 13.979,
        "Square the errors.": 10,
    }
    expect(answer(target + 0.1, target), 20, "Try an error of 0.1 in every pixel.", slips)
    expect(answer(np.eye(2), target), 3.0103, "Average the squares before taking the logarithm.")


def make_autoencoder(answer: Answer) -> None:
    network = answer(12, 3)
    parts = isinstance(network, nn.Sequential) and len(network) == 2
    require(parts, "Return nn.Sequential(encoder, decoder), with exactly those two parts.")
    rows = 100 * torch.randn(5, 12, generator=torch.Generator().manual_seed(0))
    expect(network[0](rows).shape, (5, 3), "The encoder should give `code` numbers for each image.")
    expect(network(rows).shape, (5, 12), "The output should be as large as the input.")
    drawn = network(rows)
    require(((drawn >= 0) & (drawn <= 1)).all(), "Pixels must lie between 0 and 1. What ends it?")
    opposite = network[0](rows) + network[0](-rows) - 2 * network[0](0 * rows)
    require(opposite.abs().max() > 0.01, "The encoder is linear. It needs a ReLU inside.")
    count = sum(weights.numel() for weights in network.parameters())
    expect(count, 2063, "It has the wrong number of weights. Are there 64 units in each part?")


def train_step(answer: Answer) -> None:
    network = nn.Linear(1, 1, bias=False)
    nn.init.zeros_(network.weight)
    inputs = torch.ones(2, 1)
    step = network, torch.optim.SGD(network.parameters(), 0.25), inputs, 2 * inputs
    loss = answer(*step)
    require(isinstance(loss, float), "Return the loss as a plain float; `item` gives one.")
    errors = {"Average; do not sum.": 8, "Compare the output with the targets, not the inputs.": 1}
    expect(loss, 4, "Return the mean squared error before the step.", errors)
    slips = {"The weights did not move. Are both `backward` and `step` called?": [[0]]}
    expect(network.weight, [[1]], "The weights moved wrongly.", slips)
    answer(*step)
    stale = {"The first step's gradient was used again. Clear it.": [[2.5]]}
    expect(network.weight, [[1.5]], "The second step is wrong.", stale)


def look_up(answer: Answer) -> None:
    keys, values = np.array([[0.0, 0], [3, 3], [1, 0]]), np.array([[10.0], [20], [30]])
    slips = {"These are the keys' rows. Return their values.": [2, 1]}
    hint = "Each image should get the value of the key with the least squared distance from it."
    expect(answer(np.array([[0.9, 0.1], [9, 9]]), keys, values), [[30], [20]], hint, slips)
    hint = "It should also work where each value is a single number."
    expect(answer(keys[::-1], keys, np.arange(3)), [2, 1, 0], hint)


def bits_carried(answer: Answer) -> None:
    sent = np.array([0, 1, 2, 3])
    slips = {"Bits use the logarithm to base 2.": 1.3863}
    with np.errstate(all="ignore"):
        first = answer(sent, sent)
        require(first is None or np.isfinite(first), "Leave out the pairs that never occur.")
        expect(first, 2, "Four messages that all arrive carry 2 bits.", slips)
        expect(answer(sent, 0 * sent), 0, "If the same thing always arrives, nothing is carried.")
        expect(answer(sent, sent // 2), 1, "Four messages that merge into two carry 1 bit.")
        hint = "Messages that are always swapped in the same way still carry everything."
        expect(answer(sent, 3 - sent), 2, hint)
        noisy = np.array([0, 0, 0, 1, 1, 1, 1, 0])
        expect(
            answer(np.repeat([0, 1], 4), noisy), 0.1887, "Try a bit that flips one time in four."
        )


def hide_bits(answer: Answer) -> None:
    cover, bits = np.array([[10, 11, 255], [254, 7, 8]], np.uint8), np.array([1, 0, 1, 0], np.uint8)
    slips = {"A last bit that was 1 stays 1. Clear it first.": [[11, 11, 255], [254, 7, 8]]}
    hint = "The first four values should end in the bits 1, 0, 1, 0, and the rest not change."
    expect(answer(given := cover.copy(), bits), [[11, 10, 255], [254, 7, 8]], hint, slips)
    expect(given, cover, "It changed the cover that it was given. Work on a copy.")


EXERCISES = (psnr, make_autoencoder, train_step, look_up, bits_carried, hide_bits)
