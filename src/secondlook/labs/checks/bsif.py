"""Lab 1: BSIF and augmentation by hand."""

import numpy as np

from secondlook.labs.checking import Answer, expect, require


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


def pack_bits(answer: Answer) -> None:
    responses = np.array([[[2.0, -1, 0]], [[3, 5, -1]], [[-4, -2, 1]]])
    slips = {
        "The first filter gives the highest bit, not the lowest.": [[3, 2, 4]],
        "A response of exactly 0 gives the bit 0.": [[6, 2, 5]],
    }
    expect(answer(responses), [[6, 2, 1]], "The signs +, +, − spell 110 in binary.", slips)
    hint = "Ten bits do not fit in 8. Which type are your codes?"
    expect(answer(np.ones((10, 1, 1))), [[1023]], hint)
    require(answer(responses).dtype.kind in "iu", "The codes must have an integer type.")


def code_histogram(answer: Answer) -> None:
    slips = {
        "These are counts. Larger images should not get larger features.": [1, 0, 3, 0],
        "Codes that never occur still need a bin.": [0.25, 0, 0.75],
    }
    hint = "Try the codes 0, 2, 2, 2 with two bits."
    expect(answer(np.array([[0, 2], [2, 2]]), 2), [0.25, 0, 0.75, 0], hint, slips)
    hint = "Three bits make 8 codes, and the shares add up to 1."
    expect(answer(np.ones((2, 3), int), 3), np.arange(8) == 1, hint)


def cut_out(answer: Answer) -> None:
    random, covered = np.random.default_rng(0), np.zeros((5, 7), bool)
    for _ in range(200):
        result = answer(image := np.ones((5, 7)), 3, random)
        require(image.all(), "It changed the image that it was given. Work on a copy.")
        expect(np.shape(result), (5, 7), "The result should be as large as the image.")
        rows, columns = np.nonzero(result == 0)
        square = len(rows) == 9 and np.ptp(rows) == np.ptp(columns) == 2
        require(square, "Exactly one 3×3 square should be 0. Can yours stick out of the image?")
        covered |= result == 0
    require(covered.all(), "Some pixels are never covered. `integers` leaves out its upper limit.")
    twice = [answer(np.ones((99, 99)), 3, np.random.default_rng(1)) for _ in range(2)]
    require(np.array_equal(*twice), "The same seed should give the same place. Draw from `rng`.")


def turn(answer: Answer) -> None:
    image = np.arange(1.0, 26).reshape(5, 5)
    expect(answer(image, 0), image, "Turning by 0° should change nothing.")
    slips = {"It turns clockwise. Remember that rows count downwards.": np.rot90(image, -1)}
    hint = "90° is wrong. Is the angle in radians, the centre (size − 1) / 2, and do you round?"
    expect(answer(image, 90), np.rot90(image), hint, slips)
    turned = answer(np.ones((21, 21)), 45)
    require(turned[0, 0] == turned[-1, -1] == 0, "A pixel whose source is outside should be 0.")
    require(turned[5:16, 5:16].all(), "There are holes. Ask where each output pixel comes from.")


def nearest_label(answer: Answer) -> None:
    known, labels = np.array([[0.5, 0.4, 0.1, 0], [0.65, 0.35, 0, 0]]), np.array([7, 3])
    slips = {
        "Do you divide each term, keep 0 / 0 out, and take the smallest distance?": 7,
        "That is the row's number. Return its label.": 1,
    }
    with np.errstate(all="ignore"):
        expect(answer(np.array([0.5, 0.5, 0, 0]), known, labels), 3, "Wrong label.", slips)
        expect(answer(known[0], known, labels), 7, "A histogram is nearest to itself.")


EXERCISES = (respond, pack_bits, code_histogram, cut_out, turn, nearest_label)
