"""Whether a saved run is what running again would give, told without importing the study."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import constants

from secondlook._support.files import NOTEBOOKS, PACKAGE, RESULTS, cache_root
from secondlook._support.fingerprint import fingerprint
from secondlook.data.listing import find_files
from secondlook.errors import InputError

# No chapter imports these, except for its own study.
_APART = {"project", "book", "labs", "studies", "cli.py"}


def source(study: str) -> str:
    """Changes with a study's notebook, and with the code that it can import."""
    roots = [NOTEBOOKS / f"{study}.ipynb", *_common_code(), PACKAGE / "studies" / study]
    return hashlib.sha256("".join(_contents(roots)).encode()).hexdigest()[:16]


def inputs(name: str, settings: Mapping[str, Any], is_study: bool = False) -> str:
    """Changes with the notebook, the code that it can import, its settings and its data.

    A study reads only its own package and reference run. Any other notebook may read all.
    """
    roots = [top / name if is_study else top for top in (PACKAGE / "studies", RESULTS)]
    contents = _contents([NOTEBOOKS / f"{name}.ipynb", *_common_code(), *roots])
    settings = {key: settings[key] for key in sorted(settings) if key != "out_dir"}
    folders = [Path(value) for key, value in settings.items() if key.endswith("_dir") and value]
    if shared := os.environ.get("SECONDLOOK_DATA"):
        folders += sorted(Path(shared).expanduser().glob("*"))
    return fingerprint(contents, settings, _stamps(folders))


def downloads() -> str:
    """Changes when data or weights arrive, as a run may have gone without them."""
    weights = sorted(Path(constants.HF_HUB_CACHE).glob("models--timm--*/snapshots"))
    return fingerprint(_stamps([cache_root() / "data", *weights]))


def _common_code() -> list[Path]:
    return [path for path in sorted(PACKAGE.iterdir()) if path.name not in _APART]


def _contents(roots: Iterable[Path]) -> list[str]:
    return [hashlib.sha256(path.read_bytes()).hexdigest() for path in _files(roots)]


def _stamps(folders: Iterable[Path]) -> list[str]:
    files = filter(Path.exists, _files(folder.expanduser().resolve() for folder in folders))
    # A file's time of change, unlike its date, moves even when a copy keeps the old date.
    return [
        f"{path} {(stat := path.stat()).st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
        for path in files
    ]


def _files(roots: Iterable[Path]) -> list[Path]:
    found = []
    for root in roots:
        with suppress(InputError):  # whatever reads the folder will say what is wrong with it
            found += [root] if root.is_file() else find_files(root)
    return [path for path in found if path.suffix != ".pyc"]
