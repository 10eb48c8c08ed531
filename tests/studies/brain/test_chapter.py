"""The brain chapter, executed as users execute it."""

import ast
import json
from collections import Counter

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from secondlook._support.files import NOTEBOOKS
from secondlook.cli import main
from secondlook.runs.folder import RunFolder
from secondlook.runs.reference import open_reference
from secondlook.studies.brain import training
from secondlook.studies.brain.settings import Settings
from secondlook.training.hardware import Hardware


def chapter():
    """The notebook, its cells of code, and the place among them of the one that sets it up."""
    notebook = nbformat.read(NOTEBOOKS / "brain.ipynb", as_version=4)
    return notebook, [cell.source for cell in notebook.cells if cell.cell_type == "code"], 2


def execute(notebook, sources):
    """Returns the errors."""
    notebook.cells = [new_code_cell(source) for source in sources]
    NotebookClient(notebook, allow_errors=True).execute()
    outputs = [output for cell in notebook.cells for output in cell.outputs]
    return [output["evalue"] for output in outputs if output["output_type"] == "error"]


def results(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*.csv")}


def test_offline_no_random_network_poses_as_a_pretrained_one(built):
    run = RunFolder.open(built / "runs" / "brain")
    assert set(run["claims"]["verdict"]) == {"not judged"}
    assert set(run["table-1"]["model"]) == {"SSDHR", "SSDHR, contest", "LeNet-5"}
    assert not run["ladder"]["model"].str.contains("frozen").any()
    assert run["best"]["conditions"].str.contains("SUBSTITUTE").all()
    assert set(run.record["substitutes"]) == {"data", "best"}
    page = (built / "html" / "brain.html").read_text("utf-8")
    assert "not a medical device" in page
    assert "<b>This run beside the reference.</b>" in page


def test_the_paper_profile_estimates_its_time(capsys):
    sizes = {"size": 32, "width": 2, "ablation_size": 32, "ablation_width": 2}
    training.announce_estimate(Settings.resolve({"profile": "paper", **sizes}), 3264, Hardware())
    assert "Estimate: SSDHR and its ablation take about" in capsys.readouterr().err


def test_predictions_keep_their_columns_and_gain_more(built):
    for run in (RunFolder.open(built / "runs" / "brain"), open_reference("brain")):
        table = run["predictions"]
        assert list(table)[:6] == ["experiment", "fold", "file", "predicted", "label", "group"]
        assert list(table["experiment"].unique()) == ["as_published", "sound", "best"]
        chances = table.filter(like="probability_")
        assert chances.sum(axis=1).to_numpy() == pytest.approx(1, abs=1e-4)
        assert (chances.idxmax(axis=1) == "probability_" + table["predicted"]).mean() > 0.99


def test_no_cell_reuses_the_name_of_another_or_of_a_parameter():
    def names(node):
        if isinstance(node, ast.FunctionDef):
            return {node.name}
        if isinstance(node, ast.alias):
            return {node.asname or node.name}
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            return {node.id}
        if isinstance(node, ast.comprehension | ast.Lambda):
            return set()
        return set().union(*map(names, ast.iter_child_nodes(node)))

    counts = Counter(name for source in chapter()[1] for name in names(ast.parse(source)))
    assert {name for name, count in counts.items() if count > 1} == set()
    assert set(Settings.model_fields) <= set(counts)


def test_any_cell_can_run_again_and_an_unfinished_run_replaces_nothing(built, tmp_path):
    notebook, sources, set_up = chapter()
    first = [sources[1], f"# Parameters\nprofile = 'smoke'\nout_dir = {str(tmp_path)!r}"]
    twice = [source for source in sources[set_up:] for _ in range(2)]
    backwards = [*reversed(sources[set_up + 1 : -1]), sources[-1]]
    unfinished = ["# Parameters\nseed = 1", sources[set_up], sources[-1]]
    (error,) = execute(notebook, [*first, *twice, *backwards, *unfinished])
    assert "Nothing was saved" in error
    assert results(tmp_path) == results(built / "runs" / "brain")
    record = json.loads((tmp_path / "run.json").read_bytes())
    assert (record["seed"], record["edited"]) == (0, False)


def test_an_edited_notebook_is_marked_and_not_judged(tmp_path):
    notebook, sources, set_up = chapter()
    given = f"# Parameters\nprofile = 'reference'\npictures = False\nout_dir = {str(tmp_path)!r}"
    edited = [source.replace("Classifier(1)", "Classifier(5)") for source in sources[set_up:]]
    assert not execute(notebook, [sources[1], given, *edited])
    assert json.loads((tmp_path / "run.json").read_bytes())["edited"]
    assert set(pd.read_csv(tmp_path / "claims.csv")["verdict"]) == {"not judged"}


def test_with_no_data_and_no_network_the_reference_shows_every_real_number(tmp_path):
    main(["run", "brain", "--profile", "reference", "--out", str(tmp_path)])
    run, reference = RunFolder.open(tmp_path), open_reference("brain")
    assert set(reference.record["files"]) < set(run.record["files"])
    pd.testing.assert_frame_equal(run["claims"], reference["claims"], rtol=1e-4)
    assert run.origin == "official"
    assert "figures/ladder.png" in run.record["files"]
    page = (tmp_path / "executed.ipynb").read_text("utf-8")
    assert "<b>Figure 4.</b> Not shown: it needs the images" in page
    assert "Stand-ins." not in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-p baselines vgg91", "is 'vgg19'"),
        ("-p groups 3", "groups must divide"),
        ("--profile reference -p epochs 3 -p seed 1", "seed and epochs cannot be set|seed, epochs"),
        ("--profile reference --jobs 2", "trains nothing"),
        ("--only sdhr", "Did you mean 'ssdhr'"),
        ("--missing", "Only full and paper"),
        (f"-p experiments_dir {open_reference('brain').path}", "never answers from results"),
    ],
)
def test_a_bad_setting_is_explained(tmp_path, options, message):
    with pytest.raises(SystemExit, match=message):
        main(["run", "brain", "--out", str(tmp_path / "run"), *options.split()])
