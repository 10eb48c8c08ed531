"""Read and write one file of the cache: a SHA-256 checksum, and then the content."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from secondlook._support import storage
from secondlook._support.files import replacing
from secondlook._support.progress import warn

_CHECKSUM_BYTES = 32


def load(path: Path, read: Callable[[BinaryIO], Any]) -> Any:
    """What `read` makes of the content, or None if the file is missing, damaged or unreadable."""
    storage.limit()  # a bad setting should stop the work before it starts
    with suppress(Exception), path.open("rb") as file:  # unpickling can raise anything
        if file.read(_CHECKSUM_BYTES) == hashlib.file_digest(file, "sha256").digest():
            with suppress(OSError):
                os.utime(path)  # the files that were used longest ago are the first to go
            file.seek(_CHECKSUM_BYTES)
            return read(file)
    return None


def save(path: Path, write: Callable[[BinaryIO], object]) -> None:
    """Keep what `write` puts in a file, for this user alone. A failure is only a warning."""
    try:
        with replacing(path) as draft:
            draft.touch(storage.PRIVATE)
            with draft.open("r+b") as file:
                file.seek(_CHECKSUM_BYTES)
                write(file)
                file.seek(_CHECKSUM_BYTES)
                checksum = hashlib.file_digest(file, "sha256").digest()
                file.seek(0)
                file.write(checksum)
        storage.make_room(path)
    except Exception as error:  # and so can pickling
        reason = error.strerror if isinstance(error, OSError) else error
        warn(f"Going on without saving to {path.parent} ({reason}).")
