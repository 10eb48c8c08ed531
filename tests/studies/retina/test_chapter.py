"""The retina chapter, executed as users execute it, and its reference run."""

import json

import nbformat
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from secondlook._support.files import NOTEBOOKS
from secondlook.cli import main
from secondlook.runs.reference import open_reference
from secondlook.studies.retina import dataset, twins
from secondlook.studies.retina.published import BOTH, SCENARIOS

# Appended to the notebook, so that it checks the notebook's own `split`.
SPLITS_ARE_SOUND = """
assert len(set(groups)) < len(groups)
for repeat in range(10):
    parts = split("sound", repeat)
    eyes = [set(groups[pool.sources[rows]]) for rows in parts]
    assert sum(map(len, eyes)) == len(set.union(*eyes)) == len(set(groups))
    assert not pool.is_copy[[*parts.validation, *parts.test]].any()
    assert pool.is_copy[parts.train].any()
assert sorted(np.concatenate([split("sound", r).test for r in range(10)])) == list(range(len(data)))
assert headline.groupby("protocol")["leaked"].any().to_dict() == {"as_published": 1, "sound": 0}
assert (enhanced[BOTH] != enhanced[CLAHE]).any()
"""


def test_offline_nothing_poses_as_real_esrgan_and_substitutes_are_named(built):
    run = built / "runs" / "retina"
    assert set(pd.read_csv(run / "claims.csv")["verdict"]) == {"not judged"}
    table = pd.read_csv(run / "tables" / "protocols.csv")
    assert BOTH not in set(table["scenario"])
    assert table["conditions"].str.contains("STAND-INS.*SUBSTITUTE.*not run: no weights").all()
    assert pd.read_csv(run / "tables" / "table-8.csv").empty
    assert "not a medical device" in (built / "html" / "retina.html").read_text("utf-8")


def test_all_three_scenarios_with_a_users_weights(esrgan_folder, tmp_path, monkeypatch):
    notebook = nbformat.read(NOTEBOOKS / "retina.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(SPLITS_ARE_SOUND))
    nbformat.write(notebook, tmp_path / "retina.ipynb")
    monkeypatch.setattr("secondlook.runs.study.NOTEBOOKS", tmp_path)
    out, options = tmp_path / "run", ["-p", "esrgan_dir", str(esrgan_folder), "-p", "images", "120"]
    main(["run", "retina", "--profile", "smoke", "--out", str(out), *options])
    assert all(len(pd.read_csv(out / f"tables/table-{number}.csv")) for number in range(1, 9))
    assert all((out / f"figures/figure-{number}.png").exists() for number in range(1, 14))
    costs = pd.read_csv(out / "tables/figure-13.csv").groupby("scenario")["enhancement_seconds"]
    assert costs.max()[list(SCENARIOS)].diff().min() > 0
    record = (out / "run.json").read_text()
    assert str(esrgan_folder) not in record
    best = pd.read_csv(out / "predictions.csv").query("experiment == 'best'")
    assert len(best) == best["file"].nunique() == json.loads(record)["data"]["images"]


@pytest.mark.parametrize(
    ("options", "message"),
    [("--profile full", "set SECONDLOOK_DATA"), ("-p backbone resnett18", "Did you mean 'resnet")],
)
def test_a_run_that_cannot_work_stops_and_names_the_cause(tmp_path, options, message):
    with pytest.raises(SystemExit, match=message):
        main(["run", "retina", "--out", str(tmp_path / "run"), *options.split()])
    assert not (tmp_path / "run").exists()


def test_the_references_best_scores_follow_from_its_predictions(real_data):
    reference, data = open_reference("retina"), dataset.load(real_data / "aptos", 224, 0)
    best = reference.table("predictions").query("experiment == 'best'").set_index("file")
    assert len(best) == len(data)
    best = best.loc[data.files]
    assert best.groupby(twins.same_eye_groups(data.images))["fold"].nunique().max() == 1
    stated = reference.table("clinical").query("method == 'best'").set_index("measure")["value"]
    kappa = cohen_kappa_score(data.labels, best["predicted"], weights="quadratic")
    assert stated["QWK"] == pytest.approx(100 * kappa, abs=1e-3)
    assert stated["accuracy"] == pytest.approx(
        100 * (best["predicted"] == data.labels).mean(), 1e-5
    )
