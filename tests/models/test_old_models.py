"""Model folders that commit e38889e wrote must give the answers that it gave.

Each was trained on `save_images(folder, classes, 6, seed=0)`, with the network of `save_network`
as every backbone. Its `answers.csv` is that commit's prediction, in float32, for
`save_images(folder, classes, 3, seed=1)`.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import timm
from huggingface_hub import constants
from PIL import Image

import secondlook
from secondlook.training.hardware import Hardware

FIXTURES = Path(__file__).parents[1] / "fixtures" / "e38889e"
TINY = "test_resnet.r160_in1k"


def save_network(hub):
    """Random weights whose file is always the same, since a model stores its checksum.

    NumPy never changes the numbers of `RandomState`, and we write the safetensors format ourselves.
    """
    random, header, content = np.random.RandomState(0), {}, b""
    for name, tensor in sorted(timm.create_model(TINY).state_dict().items()):
        shape = tuple(tensor.shape)
        if len(shape) > 1:
            values = random.randint(-100, 101, shape) / (50 * np.sqrt(np.prod(shape[1:])))
        else:
            values = np.full(shape, name.endswith(("weight", "running_var")))
        start, content = len(content), content + values.astype("<f4").tobytes()
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": [start, len(content)]}
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    repository = hub / f"models--timm--{TINY}"
    (repository / "snapshots/abc").mkdir(parents=True)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("abc")
    file = repository / "snapshots/abc/model.safetensors"
    file.write_bytes(len(text).to_bytes(8, "little") + text + content)


def save_images(folder, classes, count, seed):
    """Tinted blots, which are finer for each class."""
    random = np.random.RandomState(seed)
    for number, name in enumerate(classes):
        (folder / name).mkdir(parents=True)
        for index in range(count):
            side = 8 * (number + 1)
            blots = random.randint(256, size=(side, side, 3)) * random.uniform(0.4, 1, 3)
            picture = Image.fromarray(blots.astype(np.uint8))
            picture.resize((96, 80), Image.Resampling.BICUBIC).save(folder / name / f"{index}.png")
    return folder


@pytest.fixture(scope="module", autouse=True)
def same_network(tmp_path_factory):
    save_network(hub := tmp_path_factory.mktemp("hub"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(constants, "HF_HUB_CACHE", str(hub))
        yield


@pytest.mark.parametrize("recipe", ["batik", "brain", "retina"])
@pytest.mark.parametrize("precision", ["float32", "this machine's"])
def test_an_old_model_gives_its_old_answers(recipe, precision, tmp_path, monkeypatch):
    if precision == "float32":
        monkeypatch.setattr("secondlook.models.model.choose_hardware", lambda device: Hardware())
    model = secondlook.load_model(FIXTURES / f"model-{recipe}")
    old = pd.read_csv(FIXTURES / f"model-{recipe}/answers.csv", dtype={"predicted": str})
    save_images(tmp_path, model.classes, 3, seed=1)
    new = model.predict([tmp_path / file for file in old["file"]])
    tolerance = 0.001
    if precision != "float32":  # bfloat16 has three digits, which can tip a close decision
        clear = old["confidence"] > 0.6
        new, old, tolerance = new[clear], old[clear], 0.15
    assert new["predicted"].tolist() == old["predicted"].tolist()
    np.testing.assert_allclose(new["confidence"], old["confidence"], atol=tolerance)


def test_an_old_model_refuses_no_image():
    model = secondlook.load_model(FIXTURES / "model-batik")
    (row,) = model.predict(np.zeros((64, 64), np.uint8)).itertuples()
    assert row.predicted in model.classes
    assert row.confidence > 0


def test_an_old_model_still_sees_a_white_drawing_on_white(tmp_path):
    drawing = np.full((64, 64, 4), 255, np.uint8)
    drawing[:, ::8, 3] = 0
    Image.fromarray(drawing).save(path := tmp_path / "drawing.png")
    model = secondlook.load_model(FIXTURES / "model-brain")
    assert model.predict([path, drawing, drawing[..., :3]])["confidence"].round(5).nunique() == 1
