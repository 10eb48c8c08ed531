"""The pretrained weights of timm's networks."""

import logging
from pathlib import Path

import requests
from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

from secondlook.data.sources import TIMEOUT, require_network
from secondlook.errors import UnavailableError

WEIGHTS_FILE = "model.safetensors"


def weights_path(name: str) -> Path:
    """A timm model's weights, from Hugging Face's cache or else downloaded into it."""
    repository = f"timm/{name}"
    if isinstance(found := try_to_load_from_cache(repository, WEIGHTS_FILE), str):
        return Path(found)
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        require_network()
        # One short request first: with no network, the client retries for a long time.
        address = f"{constants.ENDPOINT}/{repository}/resolve/main/{WEIGHTS_FILE}"
        requests.head(address, timeout=TIMEOUT).raise_for_status()
        return Path(hf_hub_download(repository, WEIGHTS_FILE))
    except (OSError, UnavailableError) as error:
        why = error if isinstance(error, UnavailableError) else type(error).__name__
        raise UnavailableError(
            f"The weights of {name} could not be downloaded from Hugging Face ({why}). "
            "Run `secondlook data` once with a connection."
        ) from None
