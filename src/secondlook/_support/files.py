"""Where things live, and writes that either finish or leave no trace."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

PACKAGE = Path(__file__).resolve().parents[1]
# The notebooks, pages and results. A wheel carries them inside the package.
PROJECT = PACKAGE / "project" if (PACKAGE / "project").is_dir() else PACKAGE.parents[1]
NOTEBOOKS, RESULTS = PROJECT / "notebooks", PROJECT / "results"


def cache_root() -> Path:
    return Path(os.environ.get("SECONDLOOK_CACHE") or user_cache_path("secondlook")).expanduser()


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path at which to make a file or folder; on success it takes `target`'s place."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent, prefix=".partial-") as scratch:
        draft = Path(scratch, "new", target.name)
        draft.parent.mkdir()
        yield draft
        if draft.is_dir() and target.is_dir():
            shutil.move(target, Path(scratch, "old"))
        draft.replace(target)
