"""Whether a saved run is what running again would give, told without importing the study."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import constants

from secondlook import studies
from secondlook._support.files import NOTEBOOKS, PACKAGE, RESULTS, cache_root
from secondlook._support.fingerprint import fingerprint
from secondlook.data.images import find_files
from secondlook.errors import InputError

# No chapter imports these.
_UNUSED = {"project", "book", "labs", "studies", "cli.py"}


def inputs(name: str, settings: Mapping[str, Any]) -> str:
    """Changes with the notebook, the code that it can import, its settings and its data.

    A study reads only its own package and reference run. Any other notebook may read all.
    """
    others = set(studies.names()) - {name} if name in studies.names() else set()
    roots = [path for top in (PACKAGE, RESULTS) for path in sorted(top.iterdir())]
    roots += sorted((PACKAGE / "studies").iterdir())
    roots = [path for path in roots if path.name not in others | _UNUSED]
    code = _files([NOTEBOOKS / f"{name}.ipynb", *roots])
    contents = [hashlib.sha256(path.read_bytes()).hexdigest() for path in code]
    settings = {key: settings[key] for key in sorted(settings) if key != "out_dir"}
    folders = [Path(value) for key, value in settings.items() if key.endswith("_dir") and value]
    if shared := os.environ.get("SECONDLOOK_DATA"):
        folders += sorted(Path(shared).expanduser().glob("*"))
    return fingerprint(contents, settings, _stamps(folders))


def downloads() -> str:
    """Changes when data or weights arrive, as a run may have gone without them."""
    weights = sorted(Path(constants.HF_HUB_CACHE).glob("models--timm--*/snapshots"))
    return fingerprint(_stamps([cache_root() / "data", *weights]))


def _stamps(folders: Iterable[Path]) -> list[str]:
    files = filter(Path.exists, _files(folder.expanduser().resolve() for folder in folders))
    return [f"{path} {(stat := path.stat()).st_size} {stat.st_mtime_ns}" for path in files]


def _files(roots: Iterable[Path]) -> list[Path]:
    found = []
    for root in roots:
        with suppress(InputError):  # whatever reads the folder will say what is wrong with it
            found += [root] if root.is_file() else find_files(root)
    return [path for path in found if path.suffix != ".pyc"]
