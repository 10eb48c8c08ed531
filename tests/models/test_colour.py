"""Classes that differ in colour alone."""

import numpy as np
import pytest
from PIL import Image

import secondlook
from secondlook.models import colour
from secondlook.studies import RECIPES

pytestmark = pytest.mark.usefixtures("tiny_networks")

TINTS = {
    "red and green": [(1, 0.3, 0.2), (0.3, 1, 0.2)],
    "faint tints": [(1, 0.95, 0.95), (0.95, 1, 0.95), (0.95, 0.95, 1)],
    "one channel": [(1, 1, 1), (1, 1, 0.9)],
}


def save_tinted(folder, tints, count, seed=0, side=12):
    """Grey blots at any exposure, with a folder for each tint."""
    random = np.random.default_rng(seed)
    for number, tint in enumerate(tints):
        (own := folder / f"{side}-{number}").mkdir(parents=True)
        for index in range(count):
            blots = random.integers(256, size=(side, side, 1)) * random.uniform(0.5, 1) * tint
            picture = Image.fromarray(blots.astype(np.uint8))
            picture.resize((96, 96), Image.Resampling.BICUBIC).save(own / f"{index:02}.png")
    return folder


@pytest.mark.parametrize(
    ("recipe", "kind"),
    [
        *((recipe, "red and green") for recipe in RECIPES),
        ("batik", "faint tints"),
        ("brain", "one channel"),
    ],
)
def test_colour_alone_tells_classes_apart(recipe, kind, tmp_path):
    result = secondlook.train(
        save_tinted(tmp_path / "set", TINTS[kind], 15), recipe, tmp_path / "model"
    )
    assert result.scores["accuracy"][0] >= 95
    assert any("colour" in note for note in result.notes)
    new = save_tinted(tmp_path / "new", TINTS[kind], 3, seed=1)
    table = secondlook.load_model(tmp_path / "model").predict(new)
    assert table["predicted"].tolist() == [file.split("/")[-2] for file in table["file"]]


def test_colour_and_texture_count_together(tmp_path):
    for side in (8, 48):
        save_tinted(tmp_path, TINTS["red and green"], 10, seed=side, side=side)
    assert secondlook.train(tmp_path, "batik").scores["accuracy"][0] >= 95


def test_colour_is_ignored_where_texture_is_enough(tmp_path):
    for side, tint in zip((8, 48), TINTS["red and green"], strict=True):
        save_tinted(tmp_path, [tint], 15, side=side)
    assert not secondlook.train(tmp_path, "batik").model.description.uses_colour


def test_colours_that_never_vary_give_finite_scores():
    images = np.zeros((6, 8, 8, 3), np.uint8)
    images[3:, ..., 0] = 200
    colours, labels = colour.features(images), np.repeat([0, 1], 3)
    scores = colour.scores(colour.fit(colours, labels), colours)
    assert np.isfinite(scores).all()
    assert scores.argmax(1).tolist() == labels.tolist()
