import json

import pandas as pd
import pytest
from markdown_it import MarkdownIt

from secondlook._support.files import RESULTS
from secondlook._support.spreadsheets import to_csv
from secondlook.cli import main
from secondlook.errors import InputError
from secondlook.report import page
from secondlook.runs import folder
from secondlook.runs.folder import RunFolder
from secondlook.runs.reference import record_reference
from secondlook.studies.batik.settings import Settings

FULL = Settings.resolve({"profile": "full"})
RECORD = {"study": "batik", "settings": FULL.without_paths(), "data": {"origin": "official"}}


def contents(path):
    files = (file for file in path.rglob("*") if file.is_file() and file.name != "run.json")
    return {file.relative_to(path).as_posix(): file.read_text() for file in files}


def test_a_new_run_replaces_only_the_old_runs_files(tmp_path):
    folder.write(tmp_path, {}, {"tables/a.csv": b"old", "tables/b.csv": b"old"})
    (tmp_path / "tables" / "mine.csv").write_text("mine")
    folder.write(tmp_path, {}, {"tables/a.csv": b"new"})
    with pytest.raises(InputError, match=r"mine\.csv"):
        folder.write(tmp_path, {}, {"tables/a.csv": b"newer", "tables/mine.csv": b"ours"})
    assert contents(tmp_path) == {"tables/a.csv": "new", "tables/mine.csv": "mine"}


def test_a_write_that_fails_halfway_changes_nothing(tmp_path):
    folder.write(tmp_path, {}, {"a.csv": b"old", "b.csv": b"old"})
    with pytest.raises(TypeError):
        folder.write(tmp_path, {}, {"a.csv": b"new", "b.csv": None})
    assert contents(tmp_path) == {"a.csv": "old", "b.csv": "old"}


@pytest.mark.parametrize("name", ["figures/thesis.png", "claims.csv", "run.json", "extra"])
def test_someone_elses_folder_is_refused_at_the_start(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("{}")
    with pytest.raises(InputError):
        folder.check_writable(tmp_path, "extra")
    with pytest.raises(InputError, match="not a folder"):
        folder.check_writable(tmp_path / name / "run")


def test_a_run_cannot_overwrite_the_reference():
    with pytest.raises(InputError, match="secondlook record"):
        folder.check_writable(RESULTS / "batik")


@pytest.mark.parametrize(
    ("record", "message"),
    [({"format": 2, "files": []}, "format 2"), ({"format": 1, "files": ["../x"]}, "outside")],
)
def test_a_record_that_cannot_be_trusted(tmp_path, record, message):
    (tmp_path / "run.json").write_text(json.dumps(record))
    with pytest.raises(InputError, match=message):
        RunFolder.open(tmp_path)


def test_recording_copies_numbers_and_no_pictures(tmp_path):
    folder.write(tmp_path / "run", RECORD, {"tables/t.csv": b"a\n1\n", "figures/f.png": b"cloth"})
    target = record_reference(RunFolder.open(tmp_path / "run"), FULL, tmp_path / "results")
    assert contents(target) == {"tables/t.csv": "a\n1\n"}
    assert RunFolder.open(target).table("t")["a"].tolist() == [1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"settings": RECORD["settings"] | {"profile": "quick"}}, "is a quick run"),
        ({"settings": RECORD["settings"] | {"motifs": 5}}, "in motifs"),
        ({"data": {"origin": "own"}}, "paper's data set"),
    ],
)
def test_only_the_real_full_run_is_recorded(tmp_path, change, message):
    folder.write(tmp_path, RECORD | change, {})
    with pytest.raises(InputError, match=message):
        record_reference(RunFolder.open(tmp_path), FULL, tmp_path / "results")


def test_names_stay_text(monkeypatch):
    table = pd.DataFrame({"motif": ["=1+1", "<b>"], "gain": [-1.5, 2]})
    assert to_csv(table) == b"motif,gain\n'=1+1,-1.5\n<b>,2\n"
    assert MarkdownIt().renderInline(page.plain("<b>*a*")) == "&lt;b&gt;*a*"
    shown = []
    monkeypatch.setattr(page, "display", shown.append)
    page.show_table(table.set_index("motif"), "Table 1. <script>")
    assert "<th>&lt;b&gt;</th>" in shown[0].data
    assert "<script>" not in shown[0].data


def test_recording_the_findings_run_gives_a_message(built):
    with pytest.raises(SystemExit, match="not a run of one of the papers"):
        main(["record", str(built / "runs" / "findings")])
