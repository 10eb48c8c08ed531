"""Time whole commands, from an empty cache. Writes `results/commands.csv`."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psutil

from secondlook._support.files import PROJECT, RESULTS, cache_root
from secondlook.data.listing import find_images
from secondlook.data.sources import locate
from secondlook.runs.folder import RunFolder
from secondlook.studies import STUDIES
from secondlook.studies.batik import dataset as batik
from secondlook.studies.brain import dataset as brain
from secondlook.trying.showing import view

COMMAND = [sys.executable, "-c", "from secondlook.cli import main; main()"]
CANDIDATES = {"retina": "ben", "batik": "quarter_turns", "brain": "plain_cnn"}


def measure(folder: Path, *words: object) -> tuple[float, float]:
    """Seconds, and the most gigabytes that the command and its kernel held together."""
    with TemporaryDirectory() as cache:
        if (downloads := cache_root() / "data").exists():
            Path(cache, "data").symlink_to(downloads)
        environment, start, most = os.environ | {"SECONDLOOK_CACHE": cache}, time.perf_counter(), 0
        process = psutil.Popen([*COMMAND, *map(str, words)], cwd=folder, env=environment)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                most = max(most, sum(own.memory_info().rss for own in family))
            time.sleep(0.1)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        return time.perf_counter() - start, most / 1e9


def main(folder: Path) -> None:
    scans, cloth = locate(brain.SOURCE), locate(batik.SOURCE)
    first, second, *_ = find_images(cloth)
    sides = "--experiment", "best", "--experiment", "sound"
    commands = {
        "verify": ["verify"],
        "score, two models on 3,264 images": ["score", RESULTS / "brain/predictions.csv", *sides],
        "hide, at 512 px": ["hide", first, second, "--out", "stego.png"],
        "reveal": ["reveal", "stego.png", "--out", "secret.png"],
        "audit, the 3,264 brain images": ["audit", scans, "--out", "audit"],
        **{
            f"try {study}": ["try", study, f"{PROJECT / 'book/candidates.py'}:{name}"]
            for study, name in CANDIDATES.items()
        },
        "book, with the quick profile": ["book", "--profile", "quick"],
    }
    rows = [(name, *measure(folder, *words)) for name, words in commands.items()]
    for study in STUDIES:
        record = RunFolder.open(folder / "_build/runs" / study).record
        rows.append((f"of that, the {study} chapter", record["seconds"], None))
    table = pd.DataFrame(rows, columns=["command", "seconds", "gigabytes"])
    table.to_csv(RESULTS / "commands.csv", index=False, float_format="%.1f")
    for study in CANDIDATES:
        run = RunFolder.open(folder / f"runs/try-{study}")
        if run.origin != "official":
            sys.exit(f"The trial of {study} used stand-ins, so it is not recorded.")
        view(run["answer"]).to_csv(RESULTS / f"candidates/{study}.csv")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
