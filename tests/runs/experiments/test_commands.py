"""Limited runs, Dask, `record` and `verify`, as users call them."""

import gzip
import json
import shutil

import pandas as pd
import pytest

from secondlook._support.files import RESULTS
from secondlook.cli import main
from secondlook.runs.experiments import spread, store
from secondlook.runs.reference import open_reference

SMOKE = ["run", "brain", "--profile", "smoke"]


def test_experiments_from_dask_workers_make_the_same_run(built, tmp_path, capsys):
    distributed = pytest.importorskip("distributed")
    some, whole = tmp_path / "some", tmp_path / "whole"
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster:
        only = ["--only", "ssdhr/patients*", "--only", "nearest-neighbour"]
        main([*SMOKE, *only, "--out", str(some), "--scheduler", cluster.scheduler_address])
    assert capsys.readouterr().out.count(": done") == 2
    early = {own.path: own.record for own in store.all_in(some)}
    assert len(early) == 1 + 1 + 3 * 5
    assert [path.name for path in some.iterdir()] == ["experiments"]

    main(
        [*SMOKE, "-p", "experiments_dir", str(some), "-p", "pictures", "false", "--out", str(whole)]
    )
    later = {own.path: own.record for own in store.all_in(whole)}
    assert all(later[path] == record for path, record in early.items())  # to the second
    usual = built / "runs" / "brain"
    for name in ("claims.csv", "predictions.csv", "tables/ladder.csv"):
        assert (whole / name).read_bytes() == (usual / name).read_bytes()
    with pytest.raises(SystemExit, match="holds a whole run"):
        main([*SMOKE, "--only", "best", "--out", str(whole)])
    with pytest.raises(SystemExit, match="neither a full nor a paper run"):
        main(["record", str(some)])


def test_a_whole_run_that_is_shared_out_ends_with_its_tables(tmp_path, monkeypatch):
    # Two shares stand for all. The last step trains what the workers did not.
    monkeypatch.setattr(
        spread, "_shares", lambda own: [[e] for e in own.plan()["SSDHR"].experiments[:2]]
    )
    main([*SMOKE, "-p", "pictures", "false", "--jobs", "2", "--out", str(tmp_path / "run")])
    early = store.all_in(tmp_path / "run-smoke-experiments")
    assert len(early) == 2
    assert all(own in store.all_in(tmp_path / "run") for own in early)
    assert (tmp_path / "run" / "claims.csv").exists()


def test_verify_sees_one_changed_prediction_and_record_puts_it_right(project_copy, snapshot):
    copy, secondlook = project_copy
    name = "experiments/full/ssdhr/patients-fold2-seed1"
    file = copy / "results/brain" / name / "predictions.csv.gz"
    table = pd.read_csv(file)
    table.loc[table.eval("predicted == label == 'glioma_tumor'").idxmax(), "predicted"] = "no_tumor"
    file.write_bytes(gzip.compress(table.to_csv(index=False).encode()))
    checked = secondlook("verify")
    assert checked.returncode == 1
    assert "brain/claims.csv" in checked.stderr

    shutil.rmtree(file.parent)
    shutil.copytree(RESULTS / "brain" / name, copy / "elsewhere" / name)
    (copy / "results/brain/claims.csv").write_text("spoilt")
    assert "Recorded 1 experiments" in secondlook("record", "elsewhere").stdout
    assert snapshot(copy / "results/brain/experiments") == snapshot(RESULTS / "brain/experiments")
    claims = pd.read_csv(copy / "results/brain/claims.csv")
    pd.testing.assert_frame_equal(claims, open_reference("brain")["claims"], rtol=1e-4)


@pytest.mark.parametrize(
    ("deviations", "verdict", "message"),
    [(4, None, None), (4.5, None, "1 measurements differ"), (0, "not judged", "not the unedited")],
)
def test_a_rerun_agrees_within_the_spread_over_seeds(
    tmp_path, capsys, deviations, verdict, message
):
    reference = open_reference("brain")
    claims, record = reference["claims"], reference.record
    claims.loc[0, "measured"] += deviations * reference["spread"]["deviation"][0]
    claims.assign(verdict=verdict or claims["verdict"]).to_csv(tmp_path / "claims.csv", index=False)
    record["settings"]["profile"] = "full"
    (tmp_path / "run.json").write_text(json.dumps(record))
    if message:
        with pytest.raises(SystemExit, match=message):
            main(["verify", str(tmp_path)])
    else:
        main(["verify", str(tmp_path)])
        assert "SSDHR reaches 91.9%, as_published: agrees." in capsys.readouterr().out
