"""Images unlike the training set."""

import numpy as np
import pytest
from PIL import Image

import secondlook
from secondlook.cli import main
from secondlook.models import familiarity


@pytest.fixture(autouse=True)
def no_lowest_limit(monkeypatch):
    """That constant suits the real network's features, not these."""
    monkeypatch.setattr(familiarity, "LOWEST_LIMIT", 0.001)


def domain(number, count, seed=0):
    """Features around a centre, which vary mostly in a few directions: (count, 1, 64)."""
    shape, random = np.random.default_rng(number), np.random.default_rng([number, seed, 1])
    centre, directions = shape.normal(0, 0.1, 64), shape.normal(0, 0.02, (8, 64))
    varied = random.normal(size=(count, 8)) @ directions + random.normal(0, 0.02, (count, 64))
    return (centre + varied)[:, None]


@pytest.mark.parametrize("count", [24, 400])
def test_other_domains_are_refused_and_new_images_are_not(count):
    region = familiarity.fit(domain(0, count), np.arange(count))
    assert region.excludes(domain(0, 500, seed=1)[:, 0]).mean() <= 0.05
    assert region.excludes(domain(1, 500)[:, 0]).all()


def test_twins_do_not_tighten_the_limit():
    features, groups = domain(0, 30), np.arange(30)
    rows = np.concatenate([groups.repeat(3), np.zeros(500, int)])
    limits = familiarity.fit(features[rows], groups[rows]).limits
    assert limits == pytest.approx(familiarity.fit(features, groups).limits, rel=0.1)


def test_other_views_are_familiar_too(monkeypatch):
    monkeypatch.setattr(familiarity, "LOWEST_LIMIT", 0.4)
    features, new = np.hstack([domain(0, 40), domain(1, 40)]), domain(1, 100, seed=1)[:, 0]
    assert familiarity.fit(features[:, :1], np.arange(40)).excludes(new).all()
    region = familiarity.fit(features, np.arange(40))
    assert region.excludes(new).mean() < 0.05
    assert region.excludes(domain(2, 100)[:, 0]).all()


def test_a_stray_training_image_does_not_let_everything_in():
    features = np.concatenate([domain(0, 40), domain(2, 1)])
    region = familiarity.fit(features, np.arange(41))
    assert region.excludes(domain(1, 500)[:, 0]).all()


def test_the_sample_of_a_large_set_keeps_rare_classes_and_small_groups(monkeypatch):
    monkeypatch.setattr(familiarity, "MOST_IMAGES", 20)
    labels, groups = np.repeat([0, 1], [195, 5]), np.arange(200).clip(150)
    rows = familiarity.sample(np.arange(1, 200), labels, groups, seed=0)
    assert np.bincount(labels[rows]).tolist() == [15, 5]
    assert len(set(groups[rows])) == 20


@pytest.mark.usefixtures("tiny_networks")
@pytest.mark.parametrize(
    ("recipe", "name", "answer"),
    [
        ("batik", "a", "unfamiliar"),
        ("retina", "a", "unfamiliar"),
        ("brain", "unfamiliar", "(unfamiliar)"),
    ],
)
def test_a_blank_image_is_unfamiliar(recipe, name, answer, save_pictures, tmp_path, capsys):
    secondlook.train(save_pictures(tmp_path / "set", [name, "z"], 15), recipe, tmp_path / "model")
    new = save_pictures(tmp_path / "new", [name, "z"], 5, seed=1)
    table = secondlook.load_model(tmp_path / "model").predict([np.zeros((64, 64), np.uint8), new])
    assert table.loc[0, ["predicted", "confidence"]].tolist() == [answer, 0]
    assert set(table["predicted"][1:]) == {name, "z"}
    assert (table["confidence"][1:] > 0).all()

    Image.new("RGB", (64, 64)).save(new / "blank.png")
    main(["predict", str(tmp_path / "model"), str(new), "--out", str(tmp_path / "out.csv")])
    assert f"marked '{answer}': 1." in capsys.readouterr().out
