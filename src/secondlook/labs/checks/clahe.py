"""Lab 2: CLAHE from histograms up."""

import cv2
import numpy as np

from secondlook.labs.checking import Answer, expect, require


def histogram(answer: Answer) -> None:
    counts = np.zeros(256)
    counts[[0, 9]] = 1, 3
    slips = {"All 256 levels need a bin.": counts[:10], "Return counts, not shares.": counts / 4}
    expect(answer(np.array([[0, 9], [9, 9]], np.uint8)), counts, "Count each level.", slips)
    white = answer(np.full((20, 20), 255, np.uint8))
    expect(white[255], 400, "A white 20×20 image has 400 pixels in the last bin.")


def equalising_table(answer: Answer) -> None:
    counts = np.zeros(256)
    counts[[10, 20, 30]] = 1, 3, 1
    table = np.repeat([0, 51, 204, 255], [10, 10, 10, 226])
    slips = {
        "These are shares. White is 255.": table / 255,
        "A level's own pixels count too: at or below it.": np.r_[0, table[:-1]],
    }
    hint = "If a fifth of the pixels are at or below a level, it should become 51."
    expect(answer(counts), table, hint, slips, within=0.6)


def clip(answer: Answer) -> None:
    counts = np.array([20.0, 4, 0, 8])
    slips = {
        "What you cut off is lost. Share it out.": [16, 4, 0, 8],
        "The limit is a multiple of the mean count, not a count.": [8.5, 8.5, 6.5, 8.5],
    }
    hint = "With a limit of 2, the counts 20, 4, 0, 8 lose 4, and every bin then gets a share."
    expect(answer(given := counts.copy(), 2), [17, 5, 1, 9], hint, slips)
    expect(given, counts, "It changed the counts that it was given.")
    expect(answer(counts, 9), counts, "A limit that no bin reaches should change nothing.")
    hint = "Counts come as integers, but the result may need fractions."
    expect(answer(np.array([6, 2, 0, 0]), 2), [4.5, 2.5, 0.5, 0.5], hint)


def tile_tables(answer: Answer) -> None:
    image = np.array([[10, 50], [90, 130]], np.uint8).repeat(16, 0).repeat(32, 1)
    tables = answer(image, 2, 256)
    expect(np.shape(tables), (2, 2, 256), "The shape should be (tiles, tiles, 256).")
    slips = {"The first index is the tile's row, and the second its column.": [[10, 90], [50, 130]]}
    hint = "The table of a flat tile should jump at that tile's level."
    expect(np.argmax(np.array(tables) > 128, 2), [[10, 50], [90, 130]], hint, slips)
    steepest = np.diff(np.array(answer(image, 2, 3), float)).max()
    require(steepest <= 5, "With a limit of 3, no table may climb this steeply. Do you clip?")


def blend(answer: Answer) -> None:
    image = np.zeros((4, 4), np.uint8)
    tables = np.array([[0.0, 80], [0, 80]])[..., None].repeat(256, 2)
    slips = {"Each pixel uses one table only. Mix the four nearest.": 4 * [[0, 0, 80, 80]]}
    hint = "If the left tables give 0 and the right ones 80, a row of 4 should be 0, 0, 40, 80."
    across = np.array(4 * [[0, 0, 40, 80]])
    expect(answer(image, tables), across, hint, slips, within=0.6)
    hint = "Mixing works from left to right, but not from top to bottom."
    expect(answer(image, tables.swapaxes(0, 1)), across.T, hint, within=0.6)
    image = np.random.default_rng(0).integers(256, size=(12, 18), dtype=np.uint8)
    hint = "Tables that change nothing should give the image back, whatever its shape."
    expect(answer(image, np.tile(np.arange(256.0), (3, 3, 1))), image, hint, within=0.6)


def clahe(answer: Answer) -> None:
    noise = np.random.default_rng(0).normal(0, 12, (256, 256))
    image = (noise + np.linspace(60, 190, 256)).astype(np.uint8)
    result = answer(image, 4, 2)
    require(getattr(result, "dtype", None) == np.uint8, "Return an array of type uint8.")
    hint = "It differs from OpenCV by over 2 levels. Are `tiles` and `limit` in the right places?"
    expect(result, cv2.createCLAHE(2, (4, 4)).apply(image), hint, within=2)


EXERCISES = (histogram, equalising_table, clip, tile_tables, blend, clahe)
