import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
import torch

from secondlook._support.cache import cached
from secondlook._support.files import replacing
from secondlook._support.fingerprint import fingerprint
from secondlook.studies.batik import bsif, readings
from secondlook.studies.batik.features import describe_all
from secondlook.studies.batik.photos import EFFECTS, Camera

NOTEBOOK = """
FACTOR = 2
class Scaler:
    def apply(self, x):
        return x * FACTOR
def helper(x, offset=1):
    return Scaler().apply(x) + offset
def step(x):
    print("computed")
    return sum(helper(value) for value in x)
"""


def notebook_step(source):
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return cached(namespace["step"])


def test_the_same_work_is_done_once(cache, capsys):
    assert [notebook_step(NOTEBOOK)(np.arange(3)) for _ in range(2)] == [9, 9]
    assert capsys.readouterr().out.count("computed") == 1


@pytest.mark.parametrize(
    ("old", "new", "answer"),
    [
        ("sum(", "max(", 5),
        ("+ offset", "- offset", 3),
        ("offset=1", "offset=2", 12),
        ("x * FACTOR", "x + FACTOR", 12),
        ("FACTOR = 2", "FACTOR = 3", 12),
    ],
)
def test_a_change_anywhere_in_the_code_is_noticed(cache, old, new, answer):
    assert notebook_step(NOTEBOOK)(np.arange(3)) == 9
    assert notebook_step(NOTEBOOK.replace(old, new))(np.arange(3)) == answer


@pytest.mark.parametrize(
    "source",
    [
        "import secondlook.studies.batik.bsif\ndef step(): return secondlook.studies.batik.bsif.FLAT",
        "def step():\n from secondlook.studies.batik import bsif\n return bsif.FLAT",
        "def step():\n from secondlook.studies.batik.bsif import FLAT\n return FLAT",
        "from secondlook.studies.batik import bsif\nfrom types import SimpleNamespace\n"
        "box = SimpleNamespace(get=lambda: bsif.FLAT)\nbox.box = box\ndef step(): return box.get()",
        "import cv2\nfrom secondlook.studies.batik import bsif\nopaque = cv2.createCLAHE()\n"
        "def step(): return opaque and bsif.FLAT",
    ],
)
def test_code_reached_in_a_roundabout_way(cache, monkeypatch, source):
    assert notebook_step(source)() == bsif.FLAT
    monkeypatch.setattr(bsif, "FLAT", 7)
    assert notebook_step(source)() == 7


def test_a_damaged_entry_is_computed_again(cache):
    notebook_step(NOTEBOOK)(np.arange(3))
    next(cache.rglob("*.joblib")).write_bytes(b"")
    assert notebook_step(NOTEBOOK)(np.arange(3)) == 9


def test_a_change_deep_in_the_library_is_noticed(cache, monkeypatch):
    images = np.random.default_rng(0).integers(256, size=(2, 16, 16), dtype=np.uint8)
    describe = partial(readings.small_image_codes, filters=np.eye(3)[None] - 1 / 3)
    assert describe_all(images, describe, 16)[0, 0] < 1
    monkeypatch.setattr(bsif, "FLAT", 100.0)
    assert describe_all(images, describe, 16)[0, 0] == 1


def test_a_change_in_a_table_of_functions_is_noticed(monkeypatch):
    before = fingerprint(Camera(1))
    monkeypatch.setitem(EFFECTS, "blur", EFFECTS["shake"])
    assert fingerprint(Camera(1)) != before


def test_values_that_differ_have_different_fingerprints():
    zeros = np.zeros((200, 200), np.uint8)
    speck = zeros.copy()
    speck[100, 100] = 1
    values = [zeros, speck, zeros.reshape(100, 400), zeros.view(np.int8), 1, 1.0, True, "1", None]
    values += [[1, [2]], [[1], 2], {"a": 1}, {"a": 2}, Camera(1), Camera(2), np.mean, np.median]
    values += [np.ma.array([1], mask=[hidden]) for hidden in (0, 1)] + [np.add, np.sqrt]
    values += [pd.DataFrame({"a": ["x", text]}) for text in "yz"]
    values += [(lambda k: lambda x: x * k)(factor) for factor in (1, 2)]
    assert len({fingerprint(value) for value in values}) == len(values)


def test_another_process_gets_the_same_fingerprint():
    code = (
        "from secondlook.studies.batik.photos import Camera;"
        "from secondlook._support.fingerprint import fingerprint;"
        "print(fingerprint(Camera(1)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == fingerprint(
        Camera(1)
    )


def test_using_an_optimiser_does_not_change_its_fingerprint():
    class Still(torch.optim.Optimizer):
        def step(self):
            pass

    before = fingerprint(Still)
    Still([torch.zeros(1)], {})
    assert fingerprint(Still) == before


def test_a_failed_write_leaves_the_old_file(tmp_path):
    target = tmp_path / "result"
    target.write_text("old")
    with pytest.raises(OSError, match="full"), replacing(target) as draft:
        draft.write_text("half")
        raise OSError("the disk is full")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
