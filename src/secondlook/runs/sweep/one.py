"""One combination, in a process of its own: `python -m secondlook.runs.sweep.one STUDY JSON`."""

import json
import sys
from pathlib import Path

from filelock import FileLock

from secondlook.errors import InputError
from secondlook.runs.runner import is_current, run_study


def run_once(study: str, parameters: dict[str, str]) -> None:
    # A run outlives a killed worker. Its second try waits here, and then finds it done.
    folder = Path(parameters["out_dir"])
    with FileLock(folder.parent / ".locks" / folder.name):
        if not is_current(study, parameters):
            run_study(study, parameters)


if __name__ == "__main__":
    try:
        run_once(sys.argv[1], json.loads(sys.argv[2]))
    except (InputError, OSError) as error:
        print(error)
        sys.exit(1)
