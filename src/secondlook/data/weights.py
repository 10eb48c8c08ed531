"""The pretrained weights of timm's networks."""

import logging
import re
from functools import partial
from pathlib import Path

from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

from secondlook._support.files import cache_root
from secondlook.data.fetching import TIMEOUT, client, download_file, download_once, require_network
from secondlook.errors import UnavailableError

WEIGHTS_FILE = "model.safetensors"


def weights_path(name: str) -> Path:
    """The file of weights for a timm model, such as `resnet18.a1_in1k`, downloaded if need be.

    Nearly all are `timm/<name>` on Hugging Face, and go into its cache. The rest go into ours.
    """
    if isinstance(found := try_to_load_from_cache(f"timm/{name}", WEIGHTS_FILE), str):
        return Path(found)
    folder = cache_root() / "data" / "weights" / name
    # Looking in both places first spares the seconds that importing timm takes.
    if kept := sorted(folder.glob("[!.]*")):
        return kept[0]
    try:
        return _download(name, folder)
    except UnavailableError as error:
        raise UnavailableError(
            f"The weights of {name} could not be downloaded ({error}). "
            "Run `secondlook data` once with a connection."
        ) from None


def _download(name: str, folder: Path) -> Path:
    """Fetch the weights from where the model's own configuration says that they are."""
    require_network()
    import timm

    config = timm.get_pretrained_cfg(name) if timm.is_model_pretrained(name) else None
    if config is None:
        raise UnavailableError("timm has no weights of that name")
    if config.hf_hub_id:
        repository, file = config.hf_hub_id, config.hf_hub_filename or WEIGHTS_FILE
        if (repository, file) == (f"timm/{name}", WEIGHTS_FILE):
            return _from_hub(repository, file)
        download_once(folder, partial(_from_hub, repository, file))
        return folder / file
    # By PyTorch's convention, a file's name ends in the first digits of its SHA-256.
    url = str(config.url)
    if not (named := re.search(r"[^/]*-([0-9a-f]{8,})\.pth$", url)):
        raise UnavailableError(f"{url} has no checksum")
    download_file(url, named[1], target := folder / named[0])
    return target


def _from_hub(repository: str, file: str, folder: Path | None = None) -> Path:
    """Download a file from Hugging Face into `folder`, or else into its own cache."""
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    address = f"{constants.ENDPOINT}/{repository}/resolve/main/{file}"
    try:
        # One short request first: with no network, the hub's client retries for a long time.
        with client() as session:
            session.head(address, timeout=TIMEOUT).raise_for_status()
        return Path(hf_hub_download(repository, file, local_dir=folder))
    except Exception as error:  # by its version, the hub raises the errors of requests or httpx
        raise UnavailableError(f"{type(error).__name__} from Hugging Face") from None
