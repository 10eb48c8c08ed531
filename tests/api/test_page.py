"""The book's page on the API runs, and names all of it."""

import inspect
import re

import numpy as np
from scipy.io import savemat

import secondlook
from secondlook._support.files import PROJECT
from secondlook.studies.batik import filters

PAGE = (PROJECT / "book" / "api.md").read_text("utf-8")


def test_every_example_runs(tmp_path, monkeypatch, save_pictures, tiny_networks, esrgan_folder):
    (data := tmp_path / "data" / "bsif").mkdir(parents=True)
    bank = np.random.default_rng(0).normal(size=(5, 5, 8))
    savemat(data / filters.file_name(5, 8), {"ICAtextureFilters": bank})
    (data.parent / "weights").symlink_to(esrgan_folder)
    monkeypatch.setenv("SECONDLOOK_DATA", str(data.parent))
    monkeypatch.chdir(tmp_path)
    save_pictures(tmp_path / "my-images", ["coarse", "fine"], 8)
    examples, names = re.findall(r"```python\n(.*?)```", PAGE, re.S), {}
    for example in examples:
        exec(example, names)
    assert set(names["predictions"]["predicted"]) >= {"coarse", "fine"}


def test_every_public_name_is_on_the_page_and_has_a_docstring():
    for name in secondlook.__all__:
        assert f"secondlook.{name}" in PAGE
        assert getattr(secondlook, name).__doc__


def test_every_public_function_can_show_its_signature():
    for name in set(secondlook.__all__) - {"InputError"}:
        assert inspect.signature(getattr(secondlook, name)).parameters
