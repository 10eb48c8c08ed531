"""What a run records about its conditions, and the folders of an earlier version."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from secondlook.runs.folder import RunFolder
from secondlook.runs.run import Run
from secondlook.studies.batik.settings import Settings
from secondlook.studies.batik.standin import stand_in

# The batik chapter's smoke run on stand-ins, less its pictures and its executed notebook.
OLD_RUN = Path(__file__).parents[1] / "fixtures" / "e38889e" / "run"


def start(out_dir, origin="official"):
    run = Run(Settings.resolve({"profile": "smoke", "device": "cpu", "out_dir": out_dir}))
    run.use_data(replace(stand_in(8, 32), origin=origin), "2 motifs")
    return run


@pytest.mark.parametrize(
    ("images", "text", "is_substitute", "origin"),
    [
        ("official", "filters of our own", True, "stand-in"),
        ("official", "SUBSTITUTE filters", False, "official"),
        ("own", "filters of our own", True, "own"),
        ("stand-in", "the official filters", False, "stand-in"),
    ],
)
def test_a_substitute_is_known_by_its_mark_and_not_by_its_text(
    tmp_path, images, text, is_substitute, origin
):
    run = start(tmp_path, images)
    run.state("filters", text, is_substitute=is_substitute)
    run.finish()
    assert RunFolder.open(tmp_path).origin == origin


def test_an_old_run_opens_whole():
    run = RunFolder.open(OLD_RUN)
    files = {path.relative_to(OLD_RUN).as_posix() for path in OLD_RUN.rglob("*.*")}
    assert files == {"run.json", *run.record["files"]}
    assert (run.record["study"], run.origin) == ("batik", "stand-in")
    for file in run.record["files"]:
        table, rows = run.table(Path(file).stem), (OLD_RUN / file).read_bytes().splitlines()
        assert len(table) == len(rows) - 1 > 0
    assert len(run["table-2"]) == 2 * 2 * 12
    assert set(run["claims"]["verdict"]) == {"not tested"}


def test_a_new_run_replaces_an_old_one(tmp_path, snapshot):
    out = shutil.copytree(OLD_RUN, tmp_path / "run")
    run = start(out)
    run.keep("table-1", pd.DataFrame({"new": [1]}))
    run.finish()
    assert set(snapshot(out)) == {Path("run.json"), Path("tables/table-1.csv")}
    assert RunFolder.open(out)["table-1"]["new"].tolist() == [1]


@pytest.mark.parametrize(("has_filters", "origin"), [(False, "stand-in"), (True, "official")])
def test_an_old_run_on_official_images_is_a_stand_in_if_its_filters_were(
    tmp_path, has_filters, origin
):
    record = json.loads((OLD_RUN / "run.json").read_bytes())
    assert "SUBSTITUTE" in record["conditions"]["filters"]
    record["data"] |= {"origin": "official", "real": True}
    record["conditions"]["data"] = "some paintings are a SUBSTITUTE"  # as steganography's says
    if has_filters:
        del record["conditions"]["filters"]
    (tmp_path / "run.json").write_text(json.dumps(record))
    assert RunFolder.open(tmp_path).origin == origin
