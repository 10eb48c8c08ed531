"""Training on a user's images, and predicting. A tiny random network is the backbone."""

import json
import pickle
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.special import softmax

from secondlook import audit, load_model, train
from secondlook.cli import main
from secondlook.errors import InputError
from secondlook.models.scores import confusion_text
from secondlook.models.temperature import temperature
from secondlook.studies import RECIPES

pytestmark = pytest.mark.usefixtures("tiny_networks")

CLASSES = ["007", "fine é"]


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
    assert sound["accuracy"] > 75 or recipe == "efficientnet"  # too few steps here; tested apart

    monkeypatch.setenv("SECONDLOOK_CACHE", str(tmp_path / "cache"))
    for name in ("load", "loads"):
        monkeypatch.delattr(pickle, name)
    main(["predict", str(moved), str(folder / "test"), "--out", str(out)])
    monkeypatch.undo()
    predicted = pd.read_csv(out, dtype={"predicted": str})
    scored = pd.read_csv(moved / "evaluation.csv", dtype={"predicted": str}).query("fold == 'test'")
    columns = [f"probability_{name}" for name in CLASSES]
    assert list(predicted) == ["file", "predicted", "confidence", *columns]
    np.testing.assert_allclose(predicted[columns].sum(axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(predicted[columns], scored[columns], atol=0.02)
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
        ('"format": 2', '"format": 3', "has format 3"),
        ('"weights_sha256": "', '"weights_sha256": "0', "damaged"),
        ('"checksum": "', '"checksum": "0', "other weights"),
        ('"recipe": "batik"', '"recipe": "os"', "no recipe 'os'"),
        ('"classes"', '"kinds"', "bad classes"),
        ('"007",', "", "bad classes"),
        ('"007",', '"007", "007",', "bad classes"),
        ('"007",', '"007", "008",', "does not fit"),
        ('"familiarity"', '"lost"', "does not fit"),
        ('"per image"', '"none"', "bad preprocessing"),
    ],
)
def test_a_changed_model_is_refused(model, pictures, tmp_path, old, new, message):
    (model / "model.json").write_text((model / "model.json").read_text().replace(old, new))
    with pytest.raises(SystemExit, match=message):
        main(["predict", str(model), str(pictures), "--out", str(tmp_path / "out.csv")])
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("kept", [0, 0.5, 0.99])
def test_a_record_that_is_cut_off_is_refused(model, kept):
    text = (model / "model.json").read_text()
    (model / "model.json").write_text(text[: int(kept * len(text))])
    with pytest.raises(InputError, match=r"no model\.json"):
        load_model(model)


@pytest.mark.parametrize("classes", [None, [], ["a", "b"]])
def test_a_record_with_too_few_classes_is_refused(save_pictures, tmp_path, classes):
    train(save_pictures(tmp_path / "set", "abc", 4), "batik", model := tmp_path / "model")
    record = json.loads((model / "model.json").read_bytes())
    (model / "model.json").write_text(json.dumps(record | {"classes": classes}))
    with pytest.raises(InputError, match=r"model\.json"):
        load_model(model).predict(tmp_path / "set")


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
    labelled = out.read_text("utf-8").replace("\n", ",label\n")
    out.write_text("file,predicted,confidence\n")  # as format 1 had them
    main(command)
    for text in ("file,label\n", labelled, ""):
        out.write_text(text, "utf-8")
        with pytest.raises(SystemExit, match="not a file of predictions"):
            main(command)
        assert out.read_text("utf-8") == text


def test_predictions_among_the_images_are_not_labels(save_pictures, tmp_path):
    classes = ["confidence", "label", "one, two"]
    folder = save_pictures(tmp_path / "set", classes, 5)
    train(folder, "batik", tmp_path / "model")
    for _ in range(2):
        main(["predict", str(tmp_path / "model"), str(folder), "--out", str(folder / "p.csv")])
    assert list(pd.read_csv(folder / "p.csv"))[3:] == [f"probability_{name}" for name in classes]
    assert list(audit(folder).found.classes) == classes


def test_recall_and_confusion_count_the_folds(save_pictures, tmp_path, capsys):
    save_pictures(tmp_path / "set/train", CLASSES, 10)
    save_pictures(tmp_path / "set/test", CLASSES, 2, seed=1)
    for path in sorted((tmp_path / "set/train/007").iterdir())[:2]:  # two wrong labels
        path.rename(tmp_path / "set/train/fine é" / path.name)
    main(["train", str(tmp_path / "set"), "--recipe", "batik", "--out", str(tmp_path / "model")])
    result = train(tmp_path / "set", "batik")
    counts, recall = result.confusion.to_numpy(), result.recall
    assert counts.sum(1).tolist() == recall["images"].tolist() == [8, 12]
    assert counts[1, 0] > 0
    np.testing.assert_allclose(recall["recall"], 100 * counts.diagonal() / [8, 12])
    assert (recall["low"] < recall["recall"]).all()

    saved = pd.read_csv(tmp_path / "model/confusion.csv", index_col="label")
    assert saved.to_numpy().tolist() == counts.tolist()
    saved = pd.read_csv(tmp_path / "model/recall.csv")
    np.testing.assert_allclose(saved["low"], recall["low"], atol=1e-3)
    printed = capsys.readouterr().out
    assert "on 12 images; fine é" in printed
    assert confusion_text(result.confusion) in printed


def test_a_large_confusion_matrix_is_told_by_its_mistakes():
    names = [f"class {number}" for number in range(20)]
    counts = pd.DataFrame(5 * np.eye(20, dtype=int), names, names)
    counts.loc["class 3", "class 7"] = 2
    assert confusion_text(counts).splitlines()[1:] == ["  2 of class 3 taken for class 7"]


def test_the_temperature_undoes_overconfidence():
    random = np.random.default_rng(0)
    scores = random.normal(0, 2, (3000, 3))
    labels = random.multinomial(1, softmax(scores, 1)).argmax(1)
    assert temperature(50 * scores, labels) == pytest.approx(50, rel=0.1)


def test_a_deep_image_is_predicted_on_its_training_sets_scale(tmp_path):
    rng = np.random.default_rng(0)
    for name, top in {"dim": 1000, "lit": 4000}.items():
        (tmp_path / "set" / name).mkdir(parents=True)
        for number in range(10):
            deep = np.kron(rng.integers(top, size=(8, 8)), np.ones((8, 8))).astype(np.uint16)
            Image.fromarray(deep).save(tmp_path / "set" / name / f"{number}.png")
    train(tmp_path / "set", "brain", tmp_path / "model")
    dim = tmp_path / "set/dim/0.png"
    alone = load_model(tmp_path / "model").predict([dim, np.asarray(Image.open(dim), np.uint16)])
    assert alone["probability_dim"].min() > 0.5
