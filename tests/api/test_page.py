"""The book's page on the API runs, and names all of it."""

import re

import numpy as np
from huggingface_hub import constants
from scipy.io import savemat

import secondlook
from secondlook._support.files import PROJECT
from secondlook.studies.batik import filters
from secondlook.studies.batik.recipe import Textures

PAGE = (PROJECT / "book" / "api.md").read_text("utf-8")
TINY = "test_resnet.r160_in1k"


def test_every_example_runs(tmp_path, monkeypatch, save_pictures, random_weights, esrgan_folder):
    (data := tmp_path / "data" / "bsif").mkdir(parents=True)
    bank = np.random.default_rng(0).normal(size=(5, 5, 8))
    savemat(data / filters.file_name(5, 8), {"ICAtextureFilters": bank})
    (data.parent / "weights").symlink_to(esrgan_folder)
    random_weights(TINY, tmp_path / "hub")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(Textures, "backbones", ((TINY, 64, (1,)),))
    monkeypatch.setattr("secondlook.studies.batik.recipe.PHOTOS_IN_ALL", 1)
    monkeypatch.setenv("SECONDLOOK_DATA", str(data.parent))
    monkeypatch.chdir(tmp_path)
    save_pictures(tmp_path / "my-images", ["coarse", "fine"], 8)
    examples, names = re.findall(r"```python\n(.*?)```", PAGE, re.S), {}
    for example in examples:
        exec(example, names)
    assert set(names["predictions"]["predicted"]) == {"coarse", "fine"}


def test_every_public_name_is_on_the_page_and_has_a_docstring():
    for name in secondlook.__all__:
        assert f"secondlook.{name}" in PAGE
        assert getattr(secondlook, name).__doc__
