"""Time each task beside its peer, and write `results/benchmarks.csv`.

Naming some tasks, such as `python benchmarks/run.py bsif audit`, only prints them.
"""

import sys
from importlib import import_module

import pandas as pd
from timing import Row

from secondlook._support import cache
from secondlook._support.files import RESULTS

TASKS = ("bsif", "enhancement", "tuning", "extraction", "audit", "mapping")


def main() -> None:
    rows = []
    with cache.bypassed():
        for task in sys.argv[1:] or TASKS:
            for row in import_module(task).rows():
                print(
                    *row[:3], f"{row.peer_seconds / row.ours_seconds:.2f}x", sep=" | ", flush=True
                )
                rows.append(row)
    if not sys.argv[1:]:
        table = pd.DataFrame(rows, columns=Row._fields).eval(
            "speedup = peer_seconds / ours_seconds"
        )
        table.to_csv(RESULTS / "benchmarks.csv", index=False, float_format="%.3g")


if __name__ == "__main__":
    main()
