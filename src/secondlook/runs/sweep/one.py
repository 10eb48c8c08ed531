"""One combination, in a process of its own. It arrives pickled on the standard input."""

import pickle
import sys

from filelock import FileLock

from secondlook.errors import InputError
from secondlook.runs.runner import is_current, run_study

if __name__ == "__main__":
    run = pickle.load(sys.stdin.buffer)
    try:
        # A run outlives a killed worker. Its second try waits here, and then finds it done.
        with FileLock(run.start / run.sweep_folder / ".locks" / run.folder.name):
            if not is_current(run.study, run.parameters):
                run_study(run.study, run.parameters)
    except (InputError, OSError) as error:
        print(error)
        sys.exit(1)
