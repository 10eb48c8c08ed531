"""Fetching from a host: with retries and a time-out, once among processes, whole or not at all."""

import hashlib
import os
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

import requests
from filelock import FileLock
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, Retry

from secondlook._support.files import cache_root, replacing
from secondlook._support.progress import progress
from secondlook.errors import UnavailableError

# Seconds to connect, and between bytes. Short, as a machine with no network waits this long.
TIMEOUT = (4, 30)
LONGEST_PAUSE = 60


class BoundedRetry(Retry):
    """Waits as long as a host's Retry-After asks, up to `LONGEST_PAUSE` seconds."""

    def get_retry_after(self, response: BaseHTTPResponse) -> float:
        return min(super().get_retry_after(response) or 0, LONGEST_PAUSE)


# A busy host is asked again after 0, 4, 8, 16 and 32 s. One that cannot be reached is not.
RETRY = BoundedRetry(
    connect=0,
    other=0,
    read=1,
    status=5,
    status_forcelist=(429, 500, 502, 503, 504),
    backoff_factor=2,
    raise_on_status=False,
)


def is_offline() -> bool:
    """Whether SECONDLOOK_OFFLINE forbids downloads."""
    return os.environ.get("SECONDLOOK_OFFLINE", "0") not in ("", "0")


def require_network() -> None:
    """Raise `UnavailableError` if downloads are forbidden."""
    if is_offline():
        raise UnavailableError("SECONDLOOK_OFFLINE is set")


def client() -> requests.Session:
    """An HTTP client that says who it is, and asks a busy host again."""
    session = requests.Session()
    session.headers["User-Agent"] = "secondlook"
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=RETRY))
    return session


def fetch(url: str, target: Path) -> None:
    """Save what `url` serves as the file `target`, or raise `UnavailableError` with the cause."""
    try:
        with client() as session, session.get(url, stream=True, timeout=TIMEOUT) as response:
            if not response.ok:
                raise UnavailableError(f"the host answered {response.status_code}")
            size = int(response.headers.get("Content-Length", 0)) or None
            bar = progress(
                None, f"Downloading {target.name}", total=size, unit="B", unit_scale=True
            )
            with bar, target.open("wb") as file:
                for chunk in response.iter_content(2**20):
                    bar.update(file.write(chunk))
    except requests.exceptions.ChunkedEncodingError:
        raise UnavailableError("the download was cut off") from None
    except requests.RequestException:
        raise UnavailableError("the host did not answer") from None


def unzip(archive: Path, folder: Path) -> None:
    """Unpack a download into `folder`. Each file is checked against the archive's checksum."""
    try:
        with zipfile.ZipFile(archive) as opened:
            opened.extractall(folder)
    except zipfile.BadZipFile, zlib.error:
        raise UnavailableError("the download is not a whole zip archive") from None


def download_once(target: Path, download: Callable[[Path], object]) -> None:
    """Make the file or folder `target`, unless it is there.

    `download` gets a path in an empty scratch folder, and what it makes there becomes `target`.
    """
    if target.exists():
        return
    require_network()
    with FileLock(cache_root() / "locks" / f"{target.name}.lock"):
        # Another process may have made it while this one waited for the lock.
        if not target.exists():
            with replacing(target) as draft:
                download(draft)


def download_file(url: str, sha256: str, target: Path) -> None:
    """Save `url` as `target`, unless it is there. `sha256` is its digest, or how that starts."""

    def download(draft: Path) -> None:
        fetch(url, draft)
        if not hashlib.sha256(draft.read_bytes()).hexdigest().startswith(sha256):
            raise UnavailableError("the download has the wrong checksum")

    download_once(target, download)
