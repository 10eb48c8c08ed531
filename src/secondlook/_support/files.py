"""Where things live, and writes that either finish or leave no trace."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from platformdirs import user_cache_path

from secondlook.errors import InputError

PACKAGE = Path(__file__).resolve().parents[1]
# The notebooks, pages and results. A wheel carries them inside the package.
PROJECT = PACKAGE / "project" if (PACKAGE / "project").is_dir() else PACKAGE.parents[1]
NOTEBOOKS, RESULTS = PROJECT / "notebooks", PROJECT / "results"
# A cache has this file if its folder held nothing of anyone else's when we first used it.
CACHE_MARKER = ".secondlook-cache"


def cache_root() -> Path:
    """The cache's folder, which is made if need be, for its user alone."""
    chosen = os.environ.get("SECONDLOOK_CACHE")
    root = Path(chosen or user_cache_path("secondlook")).expanduser()
    with suppress(OSError):  # a cache that cannot be written to stops nothing
        if not (root / CACHE_MARKER).exists():
            root.mkdir(0o700, parents=True, exist_ok=True)
            if not chosen:
                root.chmod(0o700)
            if not chosen or not any(root.iterdir()):
                (root / CACHE_MARKER).touch()
    return root


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path at which to make a file or folder; on success it takes `target`'s place."""
    with _draft(target) as draft, ExitStack() as undo:
        yield draft
        with _explain_lock(target):
            if draft.is_dir() and target.is_dir():
                old = target.replace(_backup(draft))
                undo.callback(old.replace, target)
            draft.replace(target)
        undo.pop_all()


def write_together(contents: Mapping[Path, bytes], remove: Iterable[Path]) -> None:
    """Remove some files and write others, in order. If any of it fails, all of it is undone."""
    with ExitStack() as scratch, ExitStack() as undo:
        drafts = {}
        for target, content in contents.items():
            drafts[target] = scratch.enter_context(_draft(target))
            drafts[target].write_bytes(content)
        for target in filter(Path.exists, remove):
            old = _backup(scratch.enter_context(_draft(target)))
            with _explain_lock(target):
                target.replace(old)
            undo.callback(old.replace, target)
        for target, draft in drafts.items():
            with _explain_lock(target):
                if target.exists():
                    shutil.copy2(target, old := _backup(draft))
                    draft.replace(target)
                    undo.callback(old.replace, target)
                else:
                    draft.replace(target)
                    undo.callback(target.unlink)
        undo.pop_all()


@contextmanager
def _draft(target: Path) -> Iterator[Path]:
    """A path with `target`'s name, in a scratch folder beside it that is removed afterwards."""
    # On Windows, what is made in one of `tempfile`'s folders stays private after it is moved out.
    scratch = target.parent / f".partial-{token_hex(4)}"
    try:
        scratch.mkdir(parents=True)
        yield scratch / target.name
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise InputError(f"The disk that holds {target.parent} is full.") from None
        raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _backup(draft: Path) -> Path:
    return draft.with_name(f"{draft.name}.old")


@contextmanager
def _explain_lock(target: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise InputError(
            f"{target} cannot be replaced. If another program has it open, close it and try again."
        ) from None
