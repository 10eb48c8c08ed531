"""Rules that keep the repository in shape."""

import os
import shutil
import subprocess
import sys
import tomllib
from importlib import import_module

import nbformat
import pytest
import yaml
from packaging.requirements import Requirement

from secondlook._support.files import NOTEBOOKS, PROJECT
from secondlook.evaluation.claims import Claim, Evidence, judge
from secondlook.report.headlines import estimates_in
from secondlook.runs.cells import PUBLISHED, digests_of
from secondlook.runs.experiments.store import all_in
from secondlook.runs.reference import open_reference
from secondlook.studies import STUDIES, headlines

CHAPTERS = [own for study in STUDIES.values() for own in (study, study.trial) if own]


@pytest.mark.parametrize("study", STUDIES)
def test_a_notebook_is_in_the_book_and_has_no_outputs(study):
    notebook = nbformat.read(NOTEBOOKS / f"{study}.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    assert f"file: {study}\n" in (PROJECT / "book" / "_toc.yml").read_text()


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda own: own.name)
def test_the_parameters_cell_is_what_the_settings_declare(chapter):
    cells = nbformat.read(chapter.notebook, as_version=4).cells
    (cell,) = (cell for cell in cells if "parameters" in cell.metadata.get("tags", []))
    assert cell.source == chapter.settings.parameters_cell(), "Run `make parameters`."


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda own: own.name)
def test_a_published_notebook_does_not_count_as_edited(chapter):
    notebook = nbformat.read(chapter.notebook, as_version=4)
    assert notebook.metadata[PUBLISHED] == digests_of(notebook), "Run `make parameters`."


@pytest.mark.parametrize("study", STUDIES)
def test_the_recorded_verdicts_follow_from_the_recorded_measurements(study):
    values = vars(import_module(f"secondlook.studies.{study}.published")).values()
    values = [own for v in values for own in (v.values() if isinstance(v, dict) else [v])]
    claims = {own.text: own for own in values if isinstance(own, Claim)}
    recorded = open_reference(study)["claims"]
    assert 2 <= recorded["central"].sum() / 2 <= 3
    for text, rows in recorded.groupby("claim"):
        evidence = Evidence(*estimates_in(rows, "measured"), "scaled down")
        expected = judge({claims[text]: evidence}, gives_verdicts=True)["verdict"]
        # A model of ours that failed makes any answer inconclusive.
        assert all(
            own in (due, "inconclusive") for own, due in zip(rows["verdict"], expected, strict=True)
        )


@pytest.mark.parametrize("study", STUDIES)
def test_the_reference_is_a_whole_full_run_without_pictures(study):
    reference = open_reference(study)
    full = STUDIES[study].settings.resolve({"profile": "full"})
    assert reference.record["settings"] | {"profile": "full"} == full.without_paths()
    assert reference.record["data"]["origin"] == "official"
    files = {path.relative_to(reference.path).as_posix() for path in reference.path.rglob("*.*")}
    experiments = {name for own in all_in(reference.path) for name in own.as_files()}
    assert files == {"run.json", *reference.record["files"], *experiments}
    assert all(name.endswith((".csv", ".csv.gz", ".json", ".safetensors")) for name in files)
    assert sum((reference.path / name).stat().st_size for name in files) < 40e6


def test_the_readme_repeats_the_headlines():
    readme = (PROJECT / "README.md").read_text("utf-8")
    table = readme.partition("| Headline |")[2].partition("\n\n")[0].splitlines()[2:]
    assert table == [
        f"| {row.title} ({row.unit}) | {' | '.join(f'{e.value:.1f}' for e in row.estimates)} |"
        for row in headlines()
    ]


@pytest.mark.parametrize("study", STUDIES)
def test_the_readme_gives_every_central_claim_its_answer(study):
    readme = " ".join((PROJECT / "README.md").read_text("utf-8").split())
    claims = open_reference(study)["claims"].query("central and protocol == 'sound'")
    assert all(f"{row.claim}: *{row.verdict}*" in readme for row in claims.itertuples())


def test_the_readmes_chart_shows_the_headlines():
    chart = (PROJECT / "book/_static/headlines.svg").read_text("utf-8")
    for row in headlines():
        for estimate in row.estimates:
            assert f"<!-- {estimate.value:.1f} -->" in chart, "Run `make chart`."


def test_every_dependency_has_a_lower_bound_that_its_pin_meets():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    lines = (PROJECT / "constraints.txt").read_text("utf-8").lower().replace("_", "-").splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    for group in [project["dependencies"], *project["optional-dependencies"].values()]:
        for requirement in map(Requirement, group):
            assert ">=" in str(requirement.specifier), requirement
            assert pins[requirement.name] in requirement.specifier, requirement


@pytest.mark.skipif(os.name == "nt" or not shutil.which("make"), reason="needs make and a shell")
@pytest.mark.parametrize(
    ("python", "macos", "machine", "advice"),
    [
        ((3, 13, 9), "", "x86_64", "make PYTHON="),
        ((3, 15, 0), "", "x86_64", "make PYTHON="),
        ((3, 14, 1), "15.1", "x86_64", "Intel Macs. Use conda"),
        ((3, 14, 1), "13.7", "arm64", "needs macOS 14"),
        ((3, 14, 2), "14.0", "arm64", "installing"),
        ((3, 14, 0), "", "x86_64", "installing"),
    ],
)
def test_make_says_what_to_do_where_pytorch_has_no_wheel(tmp_path, python, macos, machine, advice):
    for name in ("Makefile", "pyproject.toml", "constraints.txt", ".python-version"):
        shutil.copy(PROJECT / name, tmp_path)
    (tmp_path / "sitecustomize.py").write_text(
        "import platform, sys\n"
        f"sys.version_info = {python}\n"
        f"platform.mac_ver = lambda: [{macos!r}]\n"
        f"platform.machine = lambda: {machine!r}\n"
    )
    # This takes the place of `python -m venv`, so that nothing is installed.
    (tmp_path / "venv.py").write_text("raise SystemExit('installing')")
    command = ["make", f"PYTHON={sys.executable}", ".venv/.ready"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    made = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert advice in made.stderr


def test_the_workflow_tests_before_it_publishes_and_always_keeps_its_downloads():
    jobs = yaml.safe_load((PROJECT / ".github/workflows/book.yml").read_bytes())["jobs"]
    assert jobs["publish"]["needs"] == "test"
    (save,) = [step for step in jobs["publish"]["steps"] if "cache/save" in step.get("uses", "")]
    assert save["if"] == "always()"
