"""Runs a command, and leaves none of its processes: `python -m ...supervisor SECONDS COMMAND`.

It ends them when the command does, when the time is up, or when its own standard input closes,
which it does even if the program that started it is killed.
"""

import os
import subprocess
import sys
from contextlib import suppress
from secrets import token_hex
from threading import Thread

import psutil

FINISHED, CRASHED, TIMED_OUT = 0, 3, 4
FAMILY = "SECONDLOOK_ATTEMPT"  # children inherit it, so they are found even as orphans


def supervise(command: list[str], seconds: float) -> int:
    family = token_hex()
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, env=os.environ | {FAMILY: family})

    def stop_with_the_caller() -> None:
        os.read(sys.stdin.fileno(), 1)
        process.kill()

    Thread(target=stop_with_the_caller, daemon=True).start()
    try:
        return CRASHED if process.wait(seconds) else FINISHED
    except subprocess.TimeoutExpired:
        return TIMED_OUT
    finally:
        for own in psutil.process_iter():
            with suppress(psutil.Error):
                if own.environ().get(FAMILY) == family:
                    own.kill()
        process.wait()


if __name__ == "__main__":
    sys.exit(supervise(sys.argv[2:], float(sys.argv[1])))
