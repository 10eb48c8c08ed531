"""A set that was augmented before anyone split it."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

import secondlook

SIDE = 224


def scene(random):
    """Shapes whose size and colours are this scene's own, so that a model can memorise it."""
    image = Image.new("RGB", (SIDE, SIDE), tuple(random.integers(256, size=3).tolist()))
    draw, palette = ImageDraw.Draw(image), random.integers(256, size=(3, 3))
    reach, corners = random.uniform(10, 40), random.integers(3, 7)
    for centre in random.uniform(0, SIDE, (300, 2)):
        points = centre + random.uniform(-reach, reach, (corners, 2))
        colour = random.choice(palette) * random.uniform(0.85, 1)
        draw.polygon(points.ravel().tolist(), tuple(colour.astype(int).tolist()))
    return image


@pytest.mark.usefixtures("tiny_networks")
def test_augmented_siblings_cannot_lift_the_score_of_random_labels(tmp_path):
    random = np.random.default_rng(0)
    for label in random.permutation(20 * ["a", "b"]):
        image = scene(random)
        turned = image.rotate(random.uniform(10, 30), Image.Resampling.BICUBIC)
        turned = ImageOps.crop(turned, 25)
        cropped = image.crop((30, 20, 210, 200))
        mirrored = ImageOps.mirror(image.crop((0, 25, 195, 220)))
        (tmp_path / label).mkdir(exist_ok=True)
        for sibling in (image, turned, cropped, mirrored):
            # The names give no sibling away.
            sibling.save(tmp_path / label / f"{random.integers(10**9)}.png")
    result = secondlook.train(tmp_path, "retina")
    sound = result.scores.iloc[0]
    assert sound["low"] < 50
    assert sound["accuracy"] < 65
    assert result.predictions["group"].value_counts().tolist() == 40 * [4]
