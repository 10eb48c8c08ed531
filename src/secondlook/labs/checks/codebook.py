"""Lab 4: an autoencoder as a code book."""

import numpy as np
import torch
from skimage.metrics import peak_signal_noise_ratio
from sklearn.metrics import mutual_info_score, pairwise_distances_argmin
from torch import nn

from secondlook.labs.checking import Answer, cases, expect, require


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
    for random in cases():
        output, target = random.random((2, 3, 5))
        wanted = peak_signal_noise_ratio(target, output, data_range=1)
        expect(answer(output, target), wanted, "It fails on two random pictures.")


def make_autoencoder(answer: Answer) -> None:
    for pixels, code in ((12, 3), (30, 5)):
        with torch.random.fork_rng([]):
            torch.manual_seed(0)
            network, rows = answer(pixels, code), 10 * torch.randn(5, pixels)
        parts = isinstance(network, nn.Sequential) and len(network) == 2
        require(parts, "Return nn.Sequential(encoder, decoder), with exactly those two parts.")
        encoder, decoder = network
        codes, drawn = encoder(rows), network(100 * rows)
        expect(codes.shape, (5, code), "The encoder should give `code` numbers for each image.")
        expect(drawn.shape, (5, pixels), "The output should be as large as the input.")
        require(((drawn >= 0) & (drawn <= 1)).all(), "Pixels must lie from 0 to 1. What ends it?")
        require(
            (drawn > 0.9).float().mean(1).min() > 0.1 and (drawn < 0.1).any(),
            "Each pixel should be free to be black or white, whatever the others are. "
            "What ends the decoder?",
        )
        linear = codes + encoder(-rows) - 2 * encoder(0 * rows)
        require(linear.abs().max() > 0.01, "The encoder is linear. It needs a ReLU inside.")
        # Without one, opposite codes draw pictures that lie opposite, before or after the end.
        pictures = torch.stack([decoder(codes * own) for own in (0.5, -0.5, 0)])
        is_grey = ((pictures > 0) & (pictures < 1)).all(0)
        for ahead, behind, middle in (pictures, pictures.logit(1e-6)):
            bend = (ahead + behind - 2 * middle).where(is_grey, 0)
            require(bend.abs().max() > 1e-3, "The decoder needs a ReLU inside.")
        for part, inputs in ((encoder, rows), (decoder, codes)):
            is_blind = torch.equal(part(-inputs.abs()), part(0 * inputs))
            require(not is_blind, "A ReLU comes too early. It belongs between the two layers.")
        count = sum(weights.numel() for weights in network.parameters())
        hint = "It has the wrong number of weights. Are there 64 units in each part?"
        expect(count, 129 * (pixels + code) + 128, hint)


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
    for random in cases():
        weights, rows, targets = (random.normal(size=own) for own in ((2, 3), (5, 3), (5, 2)))
        network = nn.Linear(3, 2, bias=False)
        network.weight.data = torch.tensor(weights).float()
        given = (torch.tensor(own).float() for own in (rows, targets))
        loss = answer(network, torch.optim.SGD(network.parameters(), 0.1), *given)
        misses, hint = (
            rows @ weights.T - targets,
            "It fails on 5 random rows with 2 outputs each.",
        )
        expect(loss, np.mean(misses**2), hint)
        expect(network.weight, weights - 0.1 * 2 * misses.T @ rows / misses.size, hint)


def look_up(answer: Answer) -> None:
    keys, values = np.array([[0.0, 0], [3, 3], [1, 0]]), np.array([[10.0], [20], [30]])
    slips = {"These are the keys' rows. Return their values.": [2, 1]}
    hint = "Each image should get the value of the key with the least squared distance from it."
    expect(answer(np.array([[0.9, 0.1], [9, 9]]), keys, values), [[30], [20]], hint, slips)
    hint = "It should also work where each value is a single number."
    expect(answer(keys[::-1], keys, np.arange(3)), [2, 1, 0], hint)
    for random in cases():
        images, keys, values = random.random((20, 4)), random.random((9, 4)), random.random((9, 3))
        hint = "It fails on random keys. Square each difference, and then add them up."
        expect(answer(images, keys, values), values[pairwise_distances_argmin(images, keys)], hint)


def bits_carried(answer: Answer) -> None:
    sent = np.array([0, 1, 2, 3])
    slips = {"Bits use the logarithm to base 2.": 1.3863}
    require(np.isfinite(first := answer(sent, sent)), "Leave out the pairs that never occur.")
    expect(first, 2, "Four messages that all arrive carry 2 bits.", slips)
    expect(answer(sent, 0 * sent), 0, "If the same thing always arrives, nothing is carried.")
    expect(answer(sent, sent // 2), 1, "Four messages that merge into two carry 1 bit.")
    hint = "Messages that are always swapped in the same way still carry everything."
    expect(answer(sent, 3 - sent), 2, hint)
    for random in cases():
        sent = random.choice([0, 1, 3], 200, p=[0.6, 0.3, 0.1])
        arrived = sent + random.choice(3, 200, p=[0.7, 0.2, 0.1])
        hint = "It fails where some messages are commoner than others."
        expect(answer(sent, arrived), mutual_info_score(sent, arrived) / np.log(2), hint)


def hide_bits(answer: Answer) -> None:
    cover, bits = np.array([[10, 11, 255], [254, 7, 8]], np.uint8), np.array([1, 0, 1, 0], np.uint8)
    slips = {"A last bit that was 1 stays 1. Clear it first.": [[11, 11, 255], [254, 7, 8]]}
    hint = "The first four values should end in the bits 1, 0, 1, 0, and the rest not change."
    expect(answer(cover, bits), [[11, 10, 255], [254, 7, 8]], hint, slips)
    for random in cases():
        cover = random.integers(256, size=(4, 6, 3), dtype=np.uint8)
        bits = random.integers(2, size=random.integers(20, 73), dtype=np.uint8)
        result = answer(cover, bits)
        require(getattr(result, "dtype", None) == np.uint8, "Return an array of type uint8.")
        planes = np.unpackbits(cover.reshape(-1, 1), 1)
        planes[: len(bits), -1] = bits
        hint = f"It fails for {len(bits)} bits in a colour picture."
        expect(result, np.packbits(planes).reshape(cover.shape), hint)


EXERCISES = (psnr, make_autoencoder, train_step, look_up, bits_carried, hide_bits)
