"""Real-ESRGAN's two sets of weights: from the user's folder, $SECONDLOOK_DATA, or the release."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from secondlook._support.files import cache_root
from secondlook.data.fetching import download_file
from secondlook.data.sources import checksum, provided
from secondlook.errors import InputError, UnavailableError
from secondlook.studies.retina.esrgan import Upscaler, network
from secondlook.training.hardware import Hardware

RELEASES = "https://github.com/xinntao/Real-ESRGAN/releases/download"


class Release(NamedTuple):
    name: str
    version: str
    sha256: str
    architecture: str


MODELS = {
    "compact": Release(
        "realesr-general-x4v3",
        "v0.2.5.0",
        "8dc7edb9ac80ccdc30c3a5dca6616509367f05fbc184ad95b731f05bece96292",
        "SRVGGNetCompact",
    ),
    "x4plus": Release(
        "RealESRGAN_x4plus",
        "v0.1.0",
        "4fa0d38905f75ac06eb49a7951b426670021be3018265fd191d2125df9d682f1",
        "RRDBNet",
    ),
}


def find(model: str, folder: Path | None = None) -> Path:
    """The file of a model's weights, downloaded unless a `folder` is given."""
    release = MODELS[model]
    names = [f"{release.name}{suffix}".lower() for suffix in (".pth", ".safetensors")]
    if place := folder or provided("weights"):
        if found := sorted(path for path in place.rglob("*") if path.name.lower() in names):
            return found[0].resolve()
        if folder:
            raise InputError(f"esrgan_dir: {folder} has no {release.name}.pth or .safetensors.")
    url = f"{RELEASES}/{release.version}/{release.name}.pth"
    target = cache_root() / "data" / "weights" / f"{release.name}.pth"
    try:
        download_file(url, release.sha256, target)
    except UnavailableError as error:
        raise UnavailableError(
            f"Real-ESRGAN's weights could not be downloaded ({error}). "
            f"Save {url} in a folder, and give that as esrgan_dir."
        ) from None
    return target


def load(model: str, folder: Path | None, hardware: Hardware) -> Upscaler:
    """A model's weights, after checking that they have its architecture."""
    path = find(model, folder)
    upscaler = Upscaler(path, checksum([path]), hardware)
    try:
        architecture = type(network(upscaler)).__name__
    except Exception:  # each format's reader has errors of its own
        architecture = None
    if architecture != MODELS[model].architecture:
        raise InputError(f"{path} is damaged, or is not {MODELS[model].name}.")
    return upscaler


def describe(model: str, upscaler: Upscaler) -> str:
    official = hashlib.sha256(upscaler.path.read_bytes()).hexdigest() == MODELS[model].sha256
    return MODELS[model].name + ("" if official else " (not the official file)")
