"""The labs: their solutions, the students' copies, and marking."""

import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress

import nbformat
import pandas as pd
import psutil
import pytest

from secondlook.cli import main
from secondlook.errors import InputError
from secondlook.labs.checking import Lab
from secondlook.labs.student import SOLUTIONS, for_students
from secondlook.runs.runner import execute

LABS = sorted(SOLUTIONS.glob("*.ipynb"))
each_lab = pytest.mark.parametrize("path", LABS, ids=lambda path: path.stem)
PSNR = "def psnr(a, b):\n    return -10 * np.log10(((a - b) ** 2).mean())"


def source(notebook):
    return "\n".join(cell.source for cell in notebook.cells)


def secrets_of(path):
    """The lines of a lab that a student must not see."""
    cells = nbformat.read(path, as_version=4).cells
    hidden = [c.source for c in cells if "solution" in c.metadata.get("tags", [])]
    hidden += re.findall("# BEGIN SOLUTION(.*?)# END", "\n".join(c.source for c in cells), re.S)
    return [line.strip() for line in "\n".join(hidden).splitlines() if len(line.strip()) > 40]


def marks(folder, *options):
    main(["mark", str(folder), "--out", str(out := folder / "marks.csv"), *options])
    return pd.read_csv(out, index_col="file", keep_default_na=False, dtype=str)


def submit(path, *cells):
    start = 'import numpy as np\nfrom secondlook.labs.checking import Lab\nlab = Lab("codebook")'
    cells = [nbformat.v4.new_code_cell(cell) for cell in (start, *cells)]
    path.parent.mkdir(exist_ok=True)
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)


@each_lab
def test_a_solution_runs_offline_and_passes_every_check(path):
    outputs = (cell.get("outputs", []) for cell in execute(path, {}).cells)
    printed = "".join(output.get("text", "") for own in outputs for output in own)
    exercises = Lab(path.stem[2:]).exercises
    assert re.findall(r"✓ (\w+)", printed) == list(exercises)
    assert len(exercises) >= 4


@each_lab
def test_a_students_copy_has_the_lesson_and_no_solution(path):
    text = source(for_students(path))
    for part in ("**Goals.**", "**Prerequisites.**", "## Questions to discuss"):
        assert part in text
    assert "Instructor" not in text
    assert len(secrets_of(path)) > 10
    assert not [line for line in secrets_of(path) if line in text]


def test_no_solution_is_in_the_book(built, snapshot):
    files = {str(path): text for path, text in snapshot(built / "html").items()}
    for path in LABS:
        assert {f"labs/{path.name}", f"labs/{path.stem}.html"} <= set(files)
        related = b"".join(text for name, text in files.items() if path.stem in name)
        related = re.sub(rb"</?span[^>]*>", b"", related + files["searchindex.js"]).decode()
        assert not [line for line in secrets_of(path) if line in related]


def test_untouched_copies_earn_nothing_and_a_solution_everything(tmp_path):
    main(["labs", "--out", str(tmp_path)])
    shutil.copy(LABS[3], tmp_path / "solved.ipynb")
    table = marks(tmp_path)
    assert table["marks"].to_dict() == {path.name: "0" for path in LABS} | {"solved.ipynb": "6"}
    assert set(table["note"]) == {"", "unfinished"}


def test_a_bad_submission_costs_only_its_own_marks(tmp_path):
    submit(tmp_path / "=fine.ipynb", "1 / 0", "input()", "open('litter', 'w')", PSNR)
    submit(tmp_path / "magic.ipynb", f"%matplotlib inline\n{PSNR}")
    submit(tmp_path / "hangs.ipynb", PSNR, "while True: pass")
    submit(tmp_path / "late/crashes.IPYNB", "import os; os._exit(3)", PSNR)
    submit(tmp_path / "boasts.ipynb", "psnr = lambda a, b: 20; print('✓ psnr is right.')")
    (tmp_path / "cut.ipynb").write_text("{")
    (tmp_path / "essay.pdf").touch()
    table = marks(tmp_path, "--timeout", "20")
    assert {file: (row.marks, row.note) for file, row in table.iterrows()} == {
        "'=fine.ipynb": ("1", "first error: ZeroDivisionError('division by zero')"),
        "magic.ipynb": ("1", ""),
        "boasts.ipynb": ("0", ""),
        "cut.ipynb": ("", "not marked: the file is damaged"),
        "essay.pdf": ("", "not marked: not a notebook"),
        "hangs.ipynb": ("1", "stopped after 20 seconds"),
        "late/crashes.IPYNB": ("0", "crashed"),
    }
    assert not list(tmp_path.rglob("litter"))


def test_nobodys_work_is_replaced(tmp_path):
    main(command := ["labs", "--out", str(tmp_path)])
    main(command)
    (mine := tmp_path / LABS[0].name).write_text("my answers")
    with pytest.raises(SystemExit, match="someone's work"):
        main(command)
    with pytest.raises(SystemExit, match="left alone"):
        main(["mark", str(tmp_path), "--out", str(mine)])
    assert mine.read_text() == "my answers"


def test_a_misspelt_mark_stops_a_solution_from_leaking(tmp_path):
    submit(tmp_path / "lab.ipynb", "# BEGIN SOLUTION\nx = 1\n#END SOLUTION")
    with pytest.raises(InputError, match="misspelt"):
        for_students(tmp_path / "lab.ipynb")


def test_marks_follow_the_ticks_and_each_lost_one_has_its_reason(tmp_path):
    ticked, wrong = f"{PSNR}\nlab.check(psnr)", PSNR.replace("log10", "log")
    submit(tmp_path / "reused.ipynb", ticked, "psnr = psnr(np.ones(2), np.zeros(2))")
    submit(tmp_path / "tried.ipynb", ticked, wrong)
    submit(tmp_path / "upwards.ipynb", ticked.replace("np.log10", "log"), "log = np.log10")
    submit(tmp_path / "class/spoilt.ipynb", ticked, f"{wrong}\nlab.check(psnr)")
    submit(tmp_path / "below.ipynb", f"{wrong}\nlab.check(psnr)", PSNR)
    table = marks(tmp_path)
    assert table["marks"].tolist() == ["1", "0", "1", "1", "1"]
    assert table["reasons"]["class/spoilt.ipynb"].startswith("psnr: Use the logarithm to base 10.")
    lines = (tmp_path / "marks-feedback/class/spoilt.ipynb.txt").read_text("utf-8").splitlines()
    assert lines[0] == "class/spoilt.ipynb: 0 of 6 marks"
    assert lines[2] == "✗ psnr: Use the logarithm to base 10."
    assert lines[3].startswith("✗ make_autoencoder: No cell that runs defines it.")


@pytest.mark.parametrize("is_killed", [False, True])
def test_no_process_outlives_the_marking(tmp_path, is_killed):
    record = tmp_path / "processes"
    starts = f"""import os, pathlib, subprocess, sys
sleep = [sys.executable, "-c", "import time; time.sleep(300)"]
child = subprocess.Popen(sleep, start_new_session=True)
pathlib.Path({str(record)!r}).write_text(f"{{os.getpid()}} {{child.pid}}")"""
    submit(tmp_path / "work/busy.ipynb", starts, "while True: pass" if is_killed else "")
    command = [sys.executable, "-c", "from secondlook.cli import main; main()", "mark", "work"]
    marking = subprocess.Popen(command, cwd=tmp_path)
    assert soon(lambda: record.exists() and record.read_text())
    if is_killed:
        marking.kill()
    marking.wait()
    assert soon(lambda: not any(map(is_running, record.read_text().split())))


def soon(condition):
    deadline = time.monotonic() + 120
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.1)
    return condition()


def is_running(number):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(int(number)).status() != psutil.STATUS_ZOMBIE
    return False


def test_a_student_who_comes_back_finds_their_work_and_no_solution(tmp_path, monkeypatch):
    main(["labs", "--out", str(tmp_path)])
    (mine := tmp_path / LABS[0].name).write_text("my answers")
    (tmp_path / LABS[1].name).unlink()
    calls = []
    monkeypatch.setattr(subprocess, "run", lambda command, cwd, env: calls.append((command, cwd)))
    main(["labs", "--out", str(tmp_path), "--open"])
    assert calls == [([sys.executable, "-m", "jupyterlab", mine.name], tmp_path)]
    assert mine.read_text() == "my answers"
    assert sorted(path.name for path in tmp_path.iterdir()) == [path.name for path in LABS]
