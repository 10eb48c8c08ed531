"""What `secondlook sweep` does."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

from secondlook._support.spreadsheets import to_csv
from secondlook.errors import InputError
from secondlook.runs import folder, workers
from secondlook.runs.runner import is_current
from secondlook.runs.sweep import gather
from secondlook.runs.sweep.grid import Combination

RECORD, TABLE, PLOT = "sweep.json", "sweep.csv", "sweep.png"


def sweep(runs: Sequence[Combination], out: Path, jobs: int | None, scheduler: str | None) -> None:
    """Runs what is missing and gathers all that worked. Then it stops if anything failed."""
    folder.check_free(out, [TABLE, PLOT], RECORD)
    problems, missing = {}, []
    for run in runs:
        try:
            missing += [] if is_current(run.study, run.parameters) else [run]
        except InputError as error:
            problems[str(run)] = str(error)
            print(f"{run}: failed. {error}")
    print(f"Running {len(missing)} of {len(runs)} combinations.", flush=True)
    for run, problem in workers.spread(missing, jobs, scheduler):
        if not problem and not (run.folder / folder.RECORD).exists():
            problem = "Its worker does not share this machine's files."
        print(f"{run}: failed. {problem}" if problem else f"{run}: done", flush=True)
        problems |= {str(run): problem} if problem else {}
    if done := [run for run in runs if str(run) not in problems]:
        table = gather.summary(done)
        gather.plot(table).savefig(png := BytesIO(), format="png")
        record = {
            "study": done[0].study.name,
            "runs": [run.folder.name for run in done],
            "failed": problems,
        }
        files = {TABLE: to_csv(table), PLOT: png.getvalue()}
        folder.write(out, record, files, name=RECORD)
        print(f"{TABLE} and {PLOT} are in {out}.")
    if problems:
        raise InputError(
            f"{len(problems)} of {len(runs)} combinations failed: {'; '.join(problems)}."
        )
