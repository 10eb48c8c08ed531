"""One job, in a process of its own. It arrives pickled on the standard input."""

import pickle
import sys

from secondlook.errors import InputError

if __name__ == "__main__":
    try:
        pickle.load(sys.stdin.buffer).execute()
    except (InputError, OSError) as error:
        print(error)
        sys.exit(1)
