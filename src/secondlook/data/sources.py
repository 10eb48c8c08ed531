"""Where a data set comes from: the user's folder, $SECONDLOOK_DATA, or a checked download."""

import hashlib
import logging
import os
import shutil
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import requests

from secondlook._support.files import cache_root, replacing
from secondlook._support.progress import progress
from secondlook.errors import InputError, UnavailableError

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

    def download(self, folder: Path) -> None:
        with TemporaryDirectory(dir=folder.parent) as scratch:
            _fetch(self.url, archive := Path(scratch, "download.zip"), self.name)
            _unpack(archive)
            files = self.wanted(Path(scratch))
            if checksum(files) != self.sha256:
                raise UnavailableError("the download has the wrong checksum")
            folder.mkdir()
            for file in files:
                shutil.move(file, folder / file.name)


@dataclass(frozen=True)
class KaggleSource:
    """A public data set, which needs no login: the whole of it, or only some `files`."""

    name: str
    handle: str
    files: tuple[str, ...] = ()

    @property
    def url(self) -> str:
        return f"https://www.kaggle.com/datasets/{self.handle}"

    def download(self, folder: Path) -> None:
        # One short request first: with no network, the client waits for a long time.
        requests.head(self.url, timeout=TIMEOUT)
        for file in self.files or [""]:
            found, target = self._fetch(file, folder), folder / file
            if found != target:  # on Kaggle and Colab, the set is mounted instead
                target.parent.mkdir(parents=True, exist_ok=True)
                copy = shutil.copyfile if file else partial(shutil.copytree, dirs_exist_ok=True)
                copy(found, target)

    def _fetch(self, file: str, folder: Path) -> Path:
        import kagglehub
        from kagglehub.exceptions import BackendError, DataCorruptionError

        logging.getLogger("kagglehub").setLevel(logging.ERROR)
        try:
            return Path(
                kagglehub.dataset_download(self.handle, file or None, output_dir=str(folder))
            )
        except BackendError:
            raise UnavailableError("the host refused it") from None
        except DataCorruptionError:
            raise UnavailableError("the download has the wrong checksum") from None
        except ValueError:  # its word for anything that is not an archive
            raise zipfile.BadZipFile from None


def checksum(files: Iterable[Path]) -> str:
    """SHA-256 of the files' sorted SHA-256 digests: names and order do not count."""
    digests = sorted(hashlib.sha256(file.read_bytes()).hexdigest() for file in files)
    return hashlib.sha256("".join(digests).encode()).hexdigest()


def is_offline() -> bool:
    return os.environ.get("SECONDLOOK_OFFLINE", "0") not in ("", "0")


def require_network() -> None:
    if is_offline():
        raise UnavailableError("SECONDLOOK_OFFLINE is set")


def provided(name: str) -> Path | None:
    """`$SECONDLOOK_DATA/<name>`, if it is there."""
    if root := os.environ.get("SECONDLOOK_DATA"):
        if not Path(root).expanduser().is_dir():
            raise InputError(f"SECONDLOOK_DATA is {root}, which is not a folder.")
        if (given := Path(root, name).expanduser()).is_dir():
            return given
    return None


def locate(source: Source | KaggleSource, data_dir: Path | None = None) -> Path:
    """The folder that holds the data, downloading it if need be."""
    folder = data_dir or provided(source.name) or cache_root() / "data" / source.name
    if data_dir is None and not folder.is_dir():
        try:
            require_network()
            with replacing(folder) as draft, _explained():
                source.download(draft)
        except UnavailableError as error:
            raise UnavailableError(
                f"The {source.name} files could not be downloaded ({error}). Unpack {source.url} "
                f"into a folder named {source.name}, and set SECONDLOOK_DATA to its parent."
            ) from None
    return folder


def download_file(url: str, sha256: str, target: Path) -> None:
    require_network()
    with replacing(target) as draft, _explained():
        _fetch(url, draft, target.name)
        if hashlib.sha256(draft.read_bytes()).hexdigest() != sha256:
            raise UnavailableError("the download has the wrong checksum")


@contextmanager
def _explained() -> Iterator[None]:
    """Turns the ways in which a download fails into a few words."""
    try:
        yield
    except requests.HTTPError as error:
        raise UnavailableError(f"the host answered {error.response.status_code}") from None  # type: ignore[union-attr]
    except requests.exceptions.ChunkedEncodingError:
        raise UnavailableError("the download was cut off") from None
    except requests.RequestException:
        raise UnavailableError("the host did not answer") from None
    except zipfile.BadZipFile:
        raise UnavailableError("the download is not a whole zip archive") from None


def _fetch(url: str, target: Path, name: str) -> None:
    with requests.get(url, stream=True, timeout=TIMEOUT) as response:
        response.raise_for_status()
        size = int(response.headers.get("Content-Length", 0)) or None
        bar = progress(None, f"Downloading {name}", total=size, unit="B", unit_scale=True)
        with bar, target.open("wb") as file:
            for chunk in response.iter_content(2**20):
                bar.update(file.write(chunk))


def _unpack(archive: Path) -> None:
    """Beside itself, along with the archives that it holds."""
    folder = archive.with_suffix(".unpacked")
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(folder)
    for inner in sorted(folder.rglob("[!.]*.zip")):
        _unpack(inner)
