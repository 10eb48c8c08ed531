"""Run the three trials of the page "Try your own idea", each from an empty cache."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import secondlook
from secondlook._support.files import PROJECT, RESULTS, cache_root
from secondlook.trying.showing import view

CANDIDATES = {"retina": "ben", "batik": "quarter_turns", "brain": "plain_cnn"}
COMMAND = [sys.executable, "-c", "from secondlook.cli import main; main()", "try"]

(out := RESULTS / "candidates").mkdir(exist_ok=True)
seconds = {}
for study, name in CANDIDATES.items():
    with TemporaryDirectory() as scratch:
        (cache := Path(scratch, "cache")).mkdir()
        if (downloads := cache_root() / "data").exists():
            (cache / "data").symlink_to(downloads)
        words = [study, f"{PROJECT / 'book' / 'candidates.py'}:{name}", "--out", f"{scratch}/run"]
        start = time.perf_counter()
        environment = os.environ | {"SECONDLOOK_CACHE": str(cache)}
        subprocess.run([*COMMAND, *words], env=environment, check=True)
        seconds[study] = round(time.perf_counter() - start)
        run = secondlook.load_run(f"{scratch}/run")
        if run.origin != "official":
            sys.exit(f"The trial of {study} used stand-ins, so it is not recorded.")
        view(run["answer"]).to_csv(out / f"{study}.csv", index_label="candidate")
pd.Series(seconds, name="seconds").to_csv(out / "seconds.csv", index_label="study")
