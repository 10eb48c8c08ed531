"""Where a data set comes from: the user's folder, $SECONDLOOK_DATA, or a checked download."""

import hashlib
import os
import shutil
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from PIL import Image

from secondlook._support.files import cache_root
from secondlook._support.progress import progress
from secondlook.data.fetching import download_once, fetch, unzip
from secondlook.errors import InputError, UnavailableError

KAGGLE = "https://www.kaggle.com"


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
        """Make `folder`, with the wanted files side by side in it."""
        with TemporaryDirectory(dir=folder.parent) as scratch:
            fetch(self.url, archive := Path(scratch, f"{self.name}.zip"))
            _unzip_nested(archive)
            files = self.wanted(Path(scratch))
            if checksum(files) != self.sha256:
                raise UnavailableError("the download has the wrong checksum")
            folder.mkdir()
            for file in files:
                shutil.move(file, folder / file.name)


@dataclass(frozen=True)
class KaggleSource:
    """A public data set, which needs no login: the whole of it, or only the images in `files`.

    `handle` is `owner/set/versions/N`, or `owner/set` for the newest version.
    """

    name: str
    handle: str
    files: tuple[str, ...] = ()

    @property
    def url(self) -> str:
        """The set's page."""
        return f"{KAGGLE}/datasets/{self.handle}"

    def download(self, folder: Path) -> None:
        """Make `folder`, laid out as the set is."""
        if not self.files:
            fetch(self._address(), archive := folder.with_suffix(".zip"))
            unzip(archive, folder)
            return
        # This folder outlives a failure, so the next run asks only for what is missing.
        arrived = cache_root() / "data" / f"unfinished-{self.handle.replace('/', '-')}"
        missing = [file for file in self.files if not (arrived / file).exists()]
        for file in progress(missing, f"Downloading {self.name}"):
            fetch(self._address(file), image := folder.with_name(Path(file).name))
            _accept_image(image, arrived / file)
        arrived.rename(folder)

    def _address(self, file: str = "") -> str:
        # Kaggle's web API, not its client kagglehub, which has neither a time-out nor retries.
        dataset, _, version = self.handle.partition("/versions/")
        address = f"{KAGGLE}/api/v1/datasets/download/{dataset}"
        if file:
            address += f"/{quote(file, safe='')}"
        return f"{address}?datasetVersionNumber={version}" if version else address


def checksum(files: Iterable[Path]) -> str:
    """SHA-256 of the files' sorted SHA-256 digests: names and order do not count."""
    digests = sorted(hashlib.sha256(file.read_bytes()).hexdigest() for file in files)
    return hashlib.sha256("".join(digests).encode()).hexdigest()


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
    if given := data_dir or provided(source.name):
        return given
    folder = cache_root() / "data" / source.name
    try:
        download_once(folder, source.download)
    except UnavailableError as error:
        raise UnavailableError(
            f"The {source.name} files could not be downloaded ({error}). Try again, or unpack "
            f"{source.url} into a folder named {source.name}, "
            "and set SECONDLOOK_DATA to its parent."
        ) from None
    return folder


def _unzip_nested(archive: Path) -> None:
    """Unpack an archive beside itself, and then the archives that it holds."""
    unzip(archive, folder := archive.with_suffix(".unpacked"))
    for inner in sorted(folder.rglob("[!.]*.zip")):
        _unzip_nested(inner)


def _accept_image(download: Path, target: Path) -> None:
    """Move a downloaded image to `target`, if all of it decodes. It may arrive zipped."""
    if zipfile.is_zipfile(download):
        with TemporaryDirectory(dir=download.parent) as scratch:
            unzip(download, Path(scratch))
            members = [path for path in Path(scratch).rglob("*") if path.is_file()]
            if len(members) == 1:
                members[0].replace(download)
    try:
        with Image.open(download) as image:
            image.load()
    except OSError, SyntaxError:  # Pillow has both for a broken file
        raise UnavailableError(f"{target.name} is not a whole image") from None
    target.parent.mkdir(parents=True, exist_ok=True)
    download.replace(target)
