"""Lab 2: CLAHE from histograms up."""

import cv2
import numpy as np
from scipy import ndimage

from secondlook.labs.checking import Answer, cases, expect, require


def histogram(answer: Answer) -> None:
    counts = np.zeros(256)
    counts[[0, 9]] = 1, 3
    slips = {"All 256 levels need a bin.": counts[:10], "Return counts, not shares.": counts / 4}
    expect(answer(np.array([[0, 9], [9, 9]], np.uint8)), counts, "Count each level.", slips)
    white = answer(np.full((20, 20), 255, np.uint8))
    expect(white[255], 400, "A white 20×20 image has 400 pixels in the last bin.")
    for random in cases():
        drawn = random.multinomial(600, random.dirichlet(np.full(256, 0.2)))
        image = random.permutation(np.arange(256, dtype=np.uint8).repeat(drawn)).reshape(20, 30)
        expect(answer(image), drawn, "It fails on a random image of 20×30 pixels.")


def equalising_table(answer: Answer) -> None:
    counts = np.zeros(256)
    counts[[10, 20, 30]] = 1, 3, 1
    table = np.repeat([0, 51, 204, 255], [10, 10, 10, 226])
    slips = {
        "These are shares. White is 255.": table / 255,
        "A level's own pixels count too: at or below it.": np.r_[0, table[:-1]],
    }
    hint = "If a fifth of the pixels are at or below a level, it should become 51."
    expect(answer(counts), table, hint, slips)
    for random in cases():
        table = np.append(np.sort(random.uniform(0, 255, 255)), 255)
        counts = random.uniform(1, 50) * np.diff(table, prepend=0)
        slips = {"Do not round yet.": table.round(), "Keep the fractions.": np.floor(table + 1e-9)}
        expect(answer(counts), table, "It fails on random counts, which may be fractions.", slips)


def clip(answer: Answer) -> None:
    counts = np.array([20.0, 4, 0, 8])
    slips = {
        "What you cut off is lost. Share it out.": [16, 4, 0, 8],
        "The limit is a multiple of the mean count, not a count.": [8.5, 8.5, 6.5, 8.5],
    }
    hint = "With a limit of 2, the counts 20, 4, 0, 8 lose 4, and every bin then gets a share."
    expect(answer(counts, 2), [17, 5, 1, 9], hint, slips)
    expect(answer(counts, 9), counts, "A limit that no bin reaches should change nothing.")
    hint = "Counts come as integers, but the result may need fractions."
    expect(answer(np.array([6, 2, 0, 0]), 2), [4.5, 2.5, 0.5, 0.5], hint)
    for random in cases():
        drawn, limit = random.geometric(0.05, random.integers(20, 60)), random.uniform(0.5, 1.8)
        result, cap = np.asarray(answer(drawn, limit)), limit * drawn.mean()
        expect(result.sum(), drawn.sum(), "The total should stay as it was.")
        share = result[drawn.argmin()] - drawn.min()
        hint = "Every bin should end at its own count or at the cap, plus the same share."
        expect(result - share, np.where(drawn > cap, cap, drawn), hint)


def tile_tables(answer: Answer) -> None:
    image = np.array([[10, 50], [90, 130]], np.uint8).repeat(16, 0).repeat(32, 1)
    tables = answer(image, 2, 256)
    expect(np.shape(tables), (2, 2, 256), "The shape should be (tiles, tiles, 256).")
    slips = {"The first index is the tile's row, and the second its column.": [[10, 90], [50, 130]]}
    hint = "The table of a flat tile should jump at that tile's level."
    expect(np.argmax(np.array(tables) > 128, 2), [[10, 50], [90, 130]], hint, slips)
    steepest = np.diff(np.array(answer(image, 2, 3), float)).max()
    require(steepest <= 5, "With a limit of 3, no table may climb this steeply. Do you clip?")
    for random in cases():
        tiles, height, width = int(random.integers(2, 5)), 6, 10
        image = random.integers(256, size=(tiles * height, tiles * width), dtype=np.uint8)
        tables = np.asarray(answer(image, tiles, 256))
        expect(tables.shape, (tiles, tiles, 256), "The shape should be (tiles, tiles, 256).")
        # With no limit, a table's steps count its tile's pixels.
        steps = np.diff(tables, prepend=0) * height * width / 255
        rows, columns = np.indices(image.shape)
        np.subtract.at(steps, (rows // height, columns // width, image), 1)
        expect(steps, 0 * steps, "A table counts other pixels than its tile's. Check the edges.")


def blend(answer: Answer) -> None:
    image = np.zeros((4, 4), np.uint8)
    tables = np.array([[0.0, 80], [0, 80]])[..., None].repeat(256, 2)
    slips = {"Each pixel uses one table only. Mix the four nearest.": 4 * [[0, 0, 80, 80]]}
    hint = "If the left tables give 0 and the right ones 80, a row of 4 should be 0, 0, 40, 80."
    across = np.array(4 * [[0, 0, 40, 80]])
    expect(answer(image, tables), across, hint, slips, within=0.6)
    hint = "Mixing works from left to right, but not from top to bottom."
    expect(answer(image, tables.swapaxes(0, 1)), across.T, hint, within=0.6)
    for random in cases():
        tiles, height, width = int(random.integers(2, 5)), 5, 8
        image = random.integers(256, size=(tiles * height, tiles * width), dtype=np.uint8)
        hint = "Tables that change nothing should give the image back, whatever its shape."
        expect(answer(image, np.tile(np.arange(256.0), (tiles, tiles, 1))), image, hint)
        tables, (rows, columns) = (
            random.uniform(0, 255, (tiles, tiles, 256)),
            np.indices(image.shape),
        )
        places = [rows / height - 0.5, columns / width - 0.5, image]
        wanted = ndimage.map_coordinates(tables, places, order=1, mode="nearest")
        hint = "It fails between the centres. At u = 1.25, which tile gets 75%?"
        expect(answer(image, tables), wanted, hint, {"Do not round yet.": wanted.round()})


def clahe(answer: Answer) -> None:
    for random, (tiles, limit) in zip(cases(), ((4, 2), (2, 3)), strict=False):
        noise = random.normal(0, 12, (128 * tiles, 160 * tiles))
        image = (noise + np.linspace(60, 190, 160 * tiles)).clip(0, 255).astype(np.uint8)
        result, wanted = answer(image, tiles, limit), cv2.createCLAHE(limit, (tiles, tiles))
        require(getattr(result, "dtype", None) == np.uint8, "Return an array of type uint8.")
        hint = "It is over 2 levels from OpenCV's. Are `tiles` and `limit` in the right places?"
        expect(result, wanted.apply(image), hint, within=2)
    # A limit of 0 gives every tile the straight table 255 (v + 1) / 256.
    levels = np.arange(256, dtype=np.uint8).reshape(16, 16)
    hint = "Round to the nearest level. `astype` alone cuts the fraction off."
    expect(answer(levels, 2, 0), 255 * (levels + 1.0) / 256, hint, within=0.501)


EXERCISES = (histogram, equalising_table, clip, tile_tables, blend, clahe)
