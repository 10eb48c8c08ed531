"""The cache's size: measure it, keep it within its limit, and clear it.

`SECONDLOOK_CACHE` may name a folder that holds other things, so our files are known by their names.
"""

import math
import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

from secondlook._support.files import CACHE_MARKER, NOTEBOOKS, cache_root
from secondlook.errors import InputError

PARTS = ("steps", "checkpoints", "failed", "data")
DEFAULT_GB = 10
PRIVATE = 0o600
# A younger checkpoint may belong to a training that is still running.
STALE_SECONDS = 24 * 60 * 60
_ENTRY_NAME = re.compile(r"[0-9a-f]{32}\.(joblib|pt)")

# By cache, the bytes that this process may add before it measures the cache again.
_allowance: dict[Path, int] = {}


def limit() -> int:
    """The most bytes that steps and checkpoints may take, from `SECONDLOOK_CACHE_GB`."""
    text = os.environ.get("SECONDLOOK_CACHE_GB") or DEFAULT_GB
    with suppress(ValueError):
        if 0 <= (size := float(text) * 1e9) < math.inf:
            return round(size)
    raise InputError(f"SECONDLOOK_CACHE_GB is {text!r}. Give a number of gigabytes, such as 10.")


def usage() -> dict[str, int]:
    """The bytes in each part of the cache: steps, checkpoints, failed and data."""
    return {part: sum(stat.st_size for stat in _files(part).values()) for part in PARTS}


def clear(downloads: bool = False) -> int:
    """Delete steps, checkpoints and failed notebooks, and `downloads`. Returns the bytes freed."""
    root, freed = cache_root(), 0
    if downloads and (root / "data").exists() and not _is_all_ours(root):
        raise InputError(
            f"{root / 'data'} may hold files of your own, so nothing was cleared. "
            "If it holds only downloads, delete it yourself."
        )
    for part in PARTS if downloads else PARTS[:-1]:
        for path, stat in _files(part).items():
            if _delete(path):
                freed += stat.st_size
    if downloads:
        shutil.rmtree(root / "data", ignore_errors=True)  # an empty folder would pass for a set
    return freed


def make_room(new: Path) -> None:
    """Call after saving `new`, to delete the least recently used files if the cache is too large.

    Measuring takes a while, so each time we leave a twentieth of the limit free, and measure again
    when that is used up. No lock is needed: whoever misses a file computes it again.
    """
    root, spare = cache_root(), limit() // 20
    target, size = limit() - spare, new.stat().st_size
    if size > target:  # it would push out everything else, and then itself
        _delete(new)
        return
    _allowance[root] = _allowance.get(root, 0) - size
    if _allowance[root] < 0:
        _allowance[root] = spare
        _tidy(target)


def _tidy(target: int) -> None:
    """Shrink steps and checkpoints to `target` bytes, and make any readable file private."""
    steps, checkpoints = _files("steps"), _files("checkpoints")
    files = steps | checkpoints
    for path, stat in (files | _files("failed")).items():
        if stat.st_mode & 0o077:
            with suppress(OSError):
                path.chmod(PRIVATE)
    excess = sum(stat.st_size for stat in files.values()) - target
    for path, stat in sorted(files.items(), key=lambda item: item[1].st_mtime):
        in_use = path in checkpoints and time.time() - stat.st_mtime < STALE_SECONDS
        if excess > 0 and not in_use and _delete(path):
            excess -= stat.st_size


def _files(part: str) -> dict[Path, os.stat_result]:
    """Our files in one part of the cache, with their sizes and dates."""
    found = {}
    for folder, _, names in os.walk(cache_root() / part):
        for name in names:
            if _is_our_name(part, name):
                with suppress(OSError):  # another process has just deleted it
                    found[Path(folder, name)] = Path(folder, name).lstat()
    return found


def _is_our_name(part: str, name: str) -> bool:
    if part == "failed":
        return any(name == notebook.name for notebook in NOTEBOOKS.rglob("*.ipynb"))
    return part == "data" or _ENTRY_NAME.fullmatch(name) is not None


def _is_all_ours(root: Path) -> bool:
    """A download can have any name, so it counts as ours only in a folder that is all ours."""
    visible = {path.name for path in root.glob("[!.]*")}
    return (root / CACHE_MARKER).exists() and visible <= {*PARTS, "locks"}


def _delete(path: Path) -> bool:
    """Whether the file is now gone. Windows does not delete one that is being read."""
    try:
        path.unlink(missing_ok=True)
    except OSError:
        return False
    return True
