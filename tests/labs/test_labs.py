"""The labs: their solutions, the students' copies, and marking."""

import re
import shutil

import nbformat
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import cosine_similarity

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
    submit(tmp_path / "boasts.ipynb", PSNR, "psnr = lambda a, b: 20; print('✓ psnr is right.')")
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


@pytest.mark.parametrize(
    ("lab", "name", "attempt", "hint"),
    [
        ("bsif", "respond", lambda image, _: np.roll(image, 1, 1), "mirrored"),
        ("bsif", "pack_bits", lambda r: np.tensordot([1, 2, 4], r > 0, 1), "highest bit"),
        ("bsif", "code_histogram", lambda codes, _: None, "return"),
        ("clahe", "clip", lambda c, limit: np.minimum(c, limit * c.mean()), "Share it out"),
        ("attention", "cosines", lambda x, centres: x @ centres.T, "dot products"),
        ("codebook", "psnr", lambda a, b: -10 * np.log(((a - b) ** 2).mean()), "base 10"),
        (
            "leak",
            "likeness",
            lambda a, b: cosine_similarity(a.reshape(1, 4), b.reshape(3, 4)),
            "mean",
        ),
        ("codebook", "psnr", lambda a: a, "TypeError"),
    ],
)
def test_a_common_slip_gets_its_own_hint(lab, name, attempt, hint):
    assert hint in Lab(lab).problem(name, attempt)


@pytest.mark.parametrize(
    ("sound", "leaky", "hint"),
    [
        ("group_twins(likeness(images, images), 0.98)", "np.arange(len(images))", "files repeat"),
        ("chosen, known, untouched", "chosen, np.r_[known, untouched], untouched", "on noise with"),
    ],
)
def test_a_pipeline_that_still_leaks_is_caught(sound, leaky, hint):
    cells = [cell.source for cell in nbformat.read(LABS[4], as_version=4).cells]
    imports = [line for line in cells[2].splitlines() if line.startswith(("import", "from"))]
    functions = [re.split(r"\n\n\n(?!def)", cell)[0] for cell in cells if cell.startswith("def")]
    exec("\n".join(imports + functions).replace(sound, leaky), answers := {})
    assert hint in Lab("leak").problem("honest_pipeline", answers["honest_pipeline"])
