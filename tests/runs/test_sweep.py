"""Sweeps, here and on a real Dask scheduler with two worker processes."""

import json
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import psutil
import pytest
import torch

from secondlook.cli import main
from secondlook.runs import workers
from secondlook.runs.sweep.grid import combinations
from secondlook.studies import STUDIES
from secondlook.training.hardware import Hardware


def sweep(out, *options):
    main(["sweep", "stego", "--profile", "smoke", "--out", str(out), *options])


def record(folder):
    return json.loads((folder / "run.json").read_bytes())


def test_a_grid_may_hold_lists_and_any_text():
    runs = combinations(
        STUDIES["brain"], ["stricter=[0.9], [0.9,0.95]", "seed=0,../1,0"], {}, Path("out")
    )
    assert [list(run.varied.values()) for run in runs] == [
        [limits, seed] for limits in ("[0.9]", "[0.9,0.95]") for seed in ("0", "../1")
    ]
    assert {run.folder.parent for run in runs} == {Path("out")}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-g sed=1", "mean 'seed'"),
        ("-g seed", "like seed=0,1,2"),
        ("-g seed=1 -p seed 2", "twice"),
        ("-g out_dir=a,b", "--out"),
        ("-g seed=0 -p missing true", "whole runs"),
        ("-g seed=0 --scheduler nonsense://127.0.0.1", "No Dask scheduler"),
    ],
)
def test_a_bad_sweep_is_refused(tmp_path, options, message):
    with pytest.raises(SystemExit, match=message):
        sweep(tmp_path, *options.split())


def test_a_failure_spares_the_rest_and_a_second_call_runs_only_what_is_missing(tmp_path, capsys):
    # A file of the user's is in one run's way.
    (blocked := tmp_path / "epochs=1,seed=2").mkdir()
    (blocked / "claims.csv").write_text("mine")
    grids = ["-g", "seed=0,1,2", "-g", "epochs=1,-1"]
    with pytest.raises(SystemExit, match="4 of 6 combinations failed"):
        sweep(tmp_path, *grids)
    assert "seed=2, epochs=1: failed." in capsys.readouterr().out
    runs = [tmp_path / f"epochs=1,seed={seed}" for seed in (0, 1)]
    assert sum(record(run)["hardware"]["cores"] for run in runs) <= max(2, psutil.cpu_count())

    first, second = (pd.read_csv(run / "claims.csv")["measured"][0] for run in runs)
    row = pd.read_csv(tmp_path / "sweep.csv").iloc[0]
    assert (row["epochs"], row["seeds"], row["data"]) == (1, 2, "stand-in")
    assert row["mean"] == pytest.approx((first + second) / 2, 1e-4)
    assert row["std"] == pytest.approx(abs(first - second) / 2**0.5, abs=1e-3)
    assert (tmp_path / "sweep.png").stat().st_size

    (runs[1] / "predictions.csv").unlink()
    sweep(tmp_path, "-g", "seed=0,1", "-g", "epochs=1")
    assert "Running 1 of 2" in capsys.readouterr().out
    assert (runs[1] / "predictions.csv").exists()
    assert record(runs[1])["seconds_reused"] > 0


def test_a_killed_worker_loses_nothing_and_a_shared_cache_stays_sound(tmp_path, cache):
    distributed = pytest.importorskip("distributed")
    # These runs differ only in a late step, so they race to cache all the others.
    out, grid = tmp_path / "sweep", ["-g", "best_epochs=2,3,4"]
    (out / "best_epochs=4").mkdir(parents=True)
    (out / "best_epochs=4" / "claims.csv").write_text("mine")
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        distributed.LocalCluster(host="127.0.0.1", **options) as cluster,
        ThreadPoolExecutor() as pool,
    ):
        command = [*grid, "--scheduler", cluster.scheduler_address]
        running = pool.submit(sweep, out, *command)
        while not running.done() and not list(cache.glob("steps/*/*.joblib")):
            time.sleep(0.05)
        processes = (psutil.Process(nanny.pid) for nanny in cluster.workers.values())
        busy = next(worker for worker in processes if len(worker.children(recursive=True)) > 1)
        for process in (busy, *busy.children(recursive=True)):
            process.kill()
        with pytest.raises(SystemExit, match="1 of 3 combinations failed: best_epochs=4"):
            running.result()
    assert len({path.read_bytes() for path in out.glob("*/tables/table-1.csv")}) == 1
    assert all(record(out / f"best_epochs={epochs}")["files"] for epochs in (2, 3))
    assert set(pd.read_csv(out / "sweep.csv")["best_epochs"]) == {2, 3}


@pytest.mark.parametrize(("visible", "gpus"), [("", ["0", "1"]), ("3,5", ["3", "5"])])
def test_each_gpu_has_one_job_at_a_time(monkeypatch, visible, gpus):
    in_use, together, two_jobs = [], [], threading.Barrier(2, timeout=10)

    def job(command, env, **_):
        in_use.append(env["CUDA_VISIBLE_DEVICES"])
        two_jobs.wait()
        time.sleep(0.05)  # long enough for a third job to start, if it may
        together.append(sorted(in_use))
        two_jobs.wait()
        in_use.remove(env["CUDA_VISIBLE_DEVICES"])
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    monkeypatch.setattr("secondlook.training.hardware.choose_hardware", lambda: Hardware("cuda"))
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(workers, "cpu_count", lambda: 8)
    monkeypatch.setattr(subprocess, "run", job)
    runs = combinations(STUDIES["stego"], ["seed=0,1,2,3,4,5"], {}, Path("out"))
    assert [problem for _, problem in workers.locally(runs, jobs=4)] == 6 * [""]
    assert together == 6 * [gpus]
