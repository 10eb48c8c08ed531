"""Training on a user's images, and predicting. A tiny random network is the backbone."""

import json
import pickle
import shutil

import numpy as np
import pandas as pd
import pytest
from huggingface_hub import constants
from scipy.special import softmax

from secondlook import train
from secondlook.cli import main
from secondlook.models.train import temperature
from secondlook.studies import RECIPES, recipe_named

TINY, CLASSES = "test_resnet.r160_in1k", ["007", "fine é"]


@pytest.fixture(scope="module", autouse=True)
def tiny_networks(tmp_path_factory, random_weights):
    random_weights(TINY, hub := tmp_path_factory.mktemp("hub"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(constants, "HF_HUB_CACHE", str(hub))
        patch.setattr("secondlook.studies.batik.recipe.PHOTOS_IN_ALL", 1)
        patch.setattr("secondlook.training.heads.FEWEST_STEPS", 15)
        for recipe in map(recipe_named, RECIPES):
            patch.setattr(type(recipe), "backbones", len(recipe.backbones) * ((TINY, 64, (1,)),))
        yield


@pytest.fixture
def pictures(tmp_path, save_pictures):
    return save_pictures(tmp_path / "set", CLASSES, 10)


@pytest.fixture
def model(pictures, tmp_path):
    train(pictures, "batik").save(tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_moved_model_predicts_what_its_training_scored(
    recipe, save_pictures, tmp_path, monkeypatch, snapshot
):
    folder, out = tmp_path / "set", tmp_path / "predictions.csv"
    save_pictures(folder / "train", CLASSES, 12)
    save_pictures(folder / "test", CLASSES, 4, seed=1)
    shutil.copy(folder / "train/007/0000.png", folder / "test/007/copy.png")
    main(["train", str(folder), "--recipe", recipe, "--out", str(tmp_path / "model")])
    moved = (tmp_path / "model").rename(tmp_path / "moved")
    sound, _, held_out = json.loads((moved / "model.json").read_bytes())["scores"]
    assert sound["images"] == 24
    assert 4 < held_out["images"] <= 8  # never the copy; the retina rule finds look-alikes too
    assert sound["accuracy"] > 75

    monkeypatch.setenv("SECONDLOOK_CACHE", str(tmp_path / "cache"))
    for name in ("load", "loads"):
        monkeypatch.delattr(pickle, name)
    main(["predict", str(moved), str(folder / "test"), "--out", str(out)])
    monkeypatch.undo()
    predicted = pd.read_csv(out, dtype={"predicted": str})
    scored = pd.read_csv(moved / "evaluation.csv", dtype={"predicted": str}).query("fold == 'test'")
    assert list(predicted) == ["file", "predicted", "confidence"]
    assert predicted["predicted"].tolist() == scored["predicted"].tolist()
    np.testing.assert_allclose(predicted["confidence"], scored["confidence"], atol=0.02)
    assert not snapshot(tmp_path / "cache")


def test_copies_cannot_lift_the_score_of_meaningless_labels(save_pictures, tmp_path):
    for seed, name in enumerate("ab"):
        for path in list(save_pictures(tmp_path, [name], 20, seed).glob(f"{name}/*")):
            for copy in "xy":
                shutil.copy(path, path.with_stem(path.stem + copy))
    result = train(tmp_path, "retina")
    rows = result.predictions
    assert rows.groupby(rows["file"].str[:6])["fold"].nunique().max() == 1
    assert result.scores["accuracy"][0] < 70


def test_a_class_too_small_to_split_is_named_before_training(pictures, tmp_path):
    first, *others = sorted((pictures / "007").iterdir())
    for path in others[1:]:
        shutil.copy(first, path)
    with pytest.raises(SystemExit, match=r"007 has 10 in 2 groups \(007/0000\.png"):
        main(["train", str(pictures), "--recipe", "brain", "--out", str(tmp_path / "model")])
    assert not (tmp_path / "model").exists()


def test_three_images_of_each_class_are_enough(save_pictures, tmp_path):
    assert len(train(save_pictures(tmp_path, CLASSES, 3), "retina").predictions) == 6


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "has format 2"),
        ('"weights_sha256": "', '"weights_sha256": "0', "damaged"),
        ('"checksum": "', '"checksum": "0', "other weights"),
        ('"recipe": "batik"', '"recipe": "os"', "no recipe 'os'"),
        ('"classes"', '"kinds"', "bad classes"),
    ],
)
def test_a_changed_model_is_refused(model, pictures, tmp_path, old, new, message):
    (model / "model.json").write_text((model / "model.json").read_text().replace(old, new))
    with pytest.raises(SystemExit, match=message):
        main(["predict", str(model), str(pictures), "--out", str(tmp_path / "out.csv")])
    assert not (tmp_path / "out.csv").exists()


def test_predictions_replace_only_predictions(model, pictures, tmp_path):
    command = [
        "predict",
        str(model),
        str(pictures / "007/0000.png"),
        "--out",
        str(out := tmp_path / "o.csv"),
    ]
    main(command)
    main(command)
    out.write_text("file,label\n")
    with pytest.raises(SystemExit, match="not a file of predictions"):
        main(command)
    assert out.read_text() == "file,label\n"


def test_the_temperature_undoes_overconfidence():
    random = np.random.default_rng(0)
    scores = random.normal(0, 2, (3000, 3))
    labels = random.multinomial(1, softmax(scores, 1)).argmax(1)
    assert temperature(50 * scores, labels) == pytest.approx(50, rel=0.1)
