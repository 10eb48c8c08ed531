"""Lab 1: BSIF and augmentation by hand."""

import numpy as np
from scipy import ndimage
from sklearn.metrics.pairwise import additive_chi2_kernel

from secondlook.labs.checking import Answer, cases, expect, require


def respond(answer: Answer) -> None:
    image, right = np.arange(1.0, 13).reshape(3, 4), np.zeros((3, 3))
    right[1, 2] = 1
    slips = {
        "Your filter acts mirrored. Check the direction of each shift.": image[:, [3, 0, 1, 2]],
        "Rows and columns are swapped.": image[[1, 2, 0]],
        "Past the edge, carry on from the opposite edge.": image[:, [1, 2, 3, 0]] * [1, 1, 1, 0],
    }
    hint = "A lone 1 to the right of the centre should fetch each pixel's right neighbour."
    expect(answer(image.copy(), right), image[:, [1, 2, 3, 0]], hint, slips)
    dot, weights = np.zeros((5, 5)), np.arange(25.0).reshape(5, 5) - 12
    dot[2, 2] = 2
    hint = (
        "It fails for a 5×5 filter with negative weights. Is the centre worked out from its size?"
    )
    expect(answer(dot, weights), -2 * weights, hint)
    for random in cases():
        side = random.choice([3, 5, 7])
        image, weights = random.normal(size=(8, 11)), random.normal(size=(side, side))
        hint = "It fails on a random image. Do both the rows and the columns wrap around?"
        expect(answer(image, weights), ndimage.correlate(image, weights, mode="wrap"), hint)


def pack_bits(answer: Answer) -> None:
    responses = np.array([[[2.0, -1, 0]], [[3, 5, -1]], [[-4, -2, 1]]])
    slips = {
        "The first filter gives the highest bit, not the lowest.": [[3, 2, 4]],
        "A response of exactly 0 gives the bit 0.": [[6, 2, 5]],
    }
    expect(answer(responses), [[6, 2, 1]], "The signs +, +, − spell 110 in binary.", slips)
    hint = "Ten bits do not fit in 8. Which type are your codes?"
    expect(answer(np.ones((10, 1, 1))), [[1023]], hint)
    require(np.asarray(answer(responses)).dtype.kind in "iu", "The codes must be integers.")
    for random in cases():
        responses = random.normal(size=(8, 3, 5)) * 10.0 ** random.integers(-6, 3, (8, 3, 5))
        hint = "Any response above 0 gives the bit 1, however small it is."
        expect(answer(responses), np.packbits(responses > 0, 0)[0], hint)


def code_histogram(answer: Answer) -> None:
    slips = {
        "These are counts. Larger images should not get larger features.": [1, 0, 3, 0],
        "Codes that never occur still need a bin.": [0.25, 0, 0.75],
    }
    hint = "Try the codes 0, 2, 2, 2 with two bits."
    expect(answer(np.array([[0, 2], [2, 2]]), 2), [0.25, 0, 0.75, 0], hint, slips)
    hint = "Three bits make 8 codes, and the shares add up to 1."
    expect(answer(np.ones((2, 3), int), 3), np.arange(8) == 1, hint)
    for random in cases():
        bits = int(random.integers(3, 7))
        counts = random.multinomial(35, random.dirichlet(np.ones(2**bits)))
        codes = random.permutation(np.arange(2**bits).repeat(counts)).reshape(5, 7)
        expect(answer(codes, bits), counts / 35, f"It fails for {bits} bits and 5×7 codes.")


def cut_out(answer: Answer) -> None:
    for random, size in zip(cases(), (3, 2, 4, 1, 5), strict=False):
        image, corners = random.uniform(0.1, 0.9, (5, 7)), set()
        for _ in range(400):
            result = np.asarray(answer(image, size, random))
            expect(result.shape, (5, 7), "The result should be as large as the image.")
            rows, columns = np.nonzero(result == 0)
            require(
                len(rows) == size**2 and np.ptp(rows) == np.ptp(columns) == size - 1,
                f"Exactly one {size}×{size} square should be 0. Can yours stick out of the image?",
            )
            hint = "Outside the square, the image should stay as it was."
            expect(result, np.where(result == 0, 0, image), hint)
            corners.add((rows[0], columns[0]))
        require(
            len(corners) == (6 - size) * (8 - size),
            "Some places are never drawn. `integers` leaves out its upper limit.",
        )
    twice = [answer(np.ones((99, 99)), 3, np.random.default_rng(1)) for _ in range(2)]
    require(np.array_equal(*twice), "The same seed should give the same place. Draw from `rng`.")


def turn(answer: Answer) -> None:
    image = np.arange(1.0, 26).reshape(5, 5)
    expect(answer(image, 0), image, "Turning by 0° should change nothing.")
    # At the very edge, rounding errors may put a source outside, so the border is not judged.
    image, inner = np.arange(1.0, 50).reshape(7, 7), np.s_[1:-1, 1:-1]
    result = np.asarray(answer(image, 90))
    expect(result.shape, image.shape, "The result should be as large as the image.")
    slips = {"It turns clockwise. Remember that rows count downwards.": np.rot90(image, -1)[inner]}
    hint = "90° is wrong. Is the angle in radians, the centre (size − 1) / 2, and do you round?"
    expect(result[inner], np.rot90(image)[inner], hint, slips)
    turned = np.asarray(answer(np.ones((21, 21)), 45))
    require(turned[0, 0] == turned[-1, -1] == 0, "A pixel whose source is outside should be 0.")
    require(turned[5:16, 5:16].all(), "There are holes. Ask where each output pixel comes from.")
    for random, degrees in zip(cases(), (-71, 23, -37, 141, 200, -8), strict=True):
        side = int(random.integers(8, 14))
        image = random.uniform(1, 2, (side, side))
        wanted = ndimage.rotate(image, degrees, reshape=False, order=0, mode="grid-constant")
        # Where the source lies within half a pixel of the edge, either answer will do.
        strict = ndimage.rotate(image, degrees, reshape=False, order=0, mode="constant")
        got = np.asarray(answer(image, degrees))
        expect(got.shape, image.shape, "The result should be as large as the image.")
        is_right = np.isclose(got, wanted) | np.isclose(got, strict)
        require(is_right.all(), f"It fails for {degrees}° on an image of {side}×{side} pixels.")


def nearest_label(answer: Answer) -> None:
    known, labels = np.array([[0.5, 0.4, 0.1, 0], [0.65, 0.35, 0, 0]]), np.array([7, 3])
    slips = {
        "Do you divide each term, keep 0 / 0 out, and take the smallest distance?": 7,
        "That is the row's number. Return its label.": 1,
    }
    expect(answer(np.array([0.5, 0.5, 0, 0]), known, labels), 3, "Wrong label.", slips)
    expect(answer(known[0], known, labels), 7, "A histogram is nearest to itself.")
    for random in cases():
        shares = random.dirichlet(np.full(6, 0.4), 50).round(2)
        known, queries, labels = shares[:30], shares[30:], random.permutation(30) + 100
        for query, likeness in zip(queries, additive_chi2_kernel(queries, known), strict=True):
            require(
                answer(query, known, labels) in labels[np.isclose(likeness, likeness.max())],
                "It fails among 30 random histograms. Compare your distance with the formula.",
            )


EXERCISES = (respond, pack_bits, code_histogram, cut_out, turn, nearest_label)
