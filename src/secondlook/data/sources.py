"""Where a data set comes from: the user's folder, $SECONDLOOK_DATA, or a checked download."""

import hashlib
import os
import shutil
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import requests

from secondlook.errors import InputError, UnavailableError
from secondlook.files import cache_root, replacing
from secondlook.progress import progress

# Seconds to connect, and between bytes. Short, as a machine with no network waits this long.
TIMEOUT = (4, 30)


@dataclass(frozen=True)
class Source:
    """A zip archive. `wanted` picks its files from an unpacked folder, and `sha256` is theirs.

    The files are checked, not the archive, which a host may pack anew for every request.
    """

    name: str
    url: str
    sha256: str
    wanted: Callable[[Path], list[Path]]


def checksum(files: Iterable[Path]) -> str:
    """SHA-256 of the files' sorted SHA-256 digests: names and order do not count."""
    digests = sorted(hashlib.sha256(file.read_bytes()).hexdigest() for file in files)
    return hashlib.sha256("".join(digests).encode()).hexdigest()


def require_network() -> None:
    if os.environ.get("SECONDLOOK_OFFLINE", "0") not in ("", "0"):
        raise UnavailableError("SECONDLOOK_OFFLINE is set")


def locate(source: Source, data_dir: Path | None = None) -> Path:
    """The folder that holds the data, downloading it if need be."""
    if data_dir is not None:
        return data_dir
    if root := os.environ.get("SECONDLOOK_DATA"):
        if not Path(root).expanduser().is_dir():
            raise InputError(f"SECONDLOOK_DATA is {root}, which is not a folder.")
        if (given := Path(root, source.name).expanduser()).is_dir():
            return given
    folder = cache_root() / "data" / source.name
    if not folder.is_dir():
        try:
            _download(source, folder)
        except UnavailableError as error:
            raise UnavailableError(
                f"The {source.name} files could not be downloaded ({error}). Unpack {source.url} "
                f"into a folder named {source.name}, and set SECONDLOOK_DATA to its parent."
            ) from None
    return folder


def _download(source: Source, folder: Path) -> None:
    require_network()
    with replacing(folder) as draft, TemporaryDirectory(dir=draft.parent) as scratch:
        archive = Path(scratch, "download.zip")
        try:
            _fetch(source, archive)
            _unpack(archive)
        except requests.HTTPError as error:
            raise UnavailableError(f"the host answered {error.response.status_code}") from None  # type: ignore[union-attr]
        except requests.exceptions.ChunkedEncodingError:
            raise UnavailableError("the download was cut off") from None
        except requests.RequestException:
            raise UnavailableError("the host did not answer") from None
        except zipfile.BadZipFile:
            raise UnavailableError("the download is not a whole zip archive") from None
        files = source.wanted(Path(scratch))
        if checksum(files) != source.sha256:
            raise UnavailableError("the download has the wrong checksum")
        draft.mkdir()
        for file in files:
            shutil.move(file, draft / file.name)


def _fetch(source: Source, archive: Path) -> None:
    with requests.get(source.url, stream=True, timeout=TIMEOUT) as response:
        response.raise_for_status()
        size = int(response.headers.get("Content-Length", 0)) or None
        bar = progress(None, f"Downloading {source.name}", total=size, unit="B", unit_scale=True)
        with bar, archive.open("wb") as file:
            for chunk in response.iter_content(2**20):
                bar.update(file.write(chunk))


def _unpack(archive: Path) -> None:
    """Beside itself, along with the archives that it holds."""
    folder = archive.with_suffix(".unpacked")
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(folder)
    for inner in sorted(folder.rglob("[!.]*.zip")):
        _unpack(inner)
