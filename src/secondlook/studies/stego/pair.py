"""The paper's trained sender and receiver, as a run saves them for `hide` and `reveal`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import safetensors.numpy
from safetensors import SafetensorError

from secondlook._support import cache
from secondlook.data.images import resize
from secondlook.errors import InputError
from secondlook.runs.folder import RunFolder
from secondlook.studies.stego import autoencoder
from secondlook.studies.stego.best import Guarded
from secondlook.studies.stego.mapper import Mapper
from secondlook.training.hardware import Hardware

FILE, KEYS = "networks.safetensors", "keys"
SIDES = "sender", "receiver"


def as_file(sender: Mapper, receiver: Mapper, secrets: np.ndarray) -> bytes:
    """With thumbnails of what each network knows, so that anything else can be refused."""
    guards = Guarded.of(sender, secrets), Guarded.of(receiver, sender(secrets))
    return safetensors.numpy.save(
        {
            f"{side}.{name}": np.array(array, order="C")
            for side, own in zip(SIDES, guards, strict=True)
            for name, array in (own.mapper.weights | {KEYS: own.keys}).items()
        }
    )


@dataclass(frozen=True)
class Pair:
    """Both take an 8-bit RGB image, and give one of the `size` at which they were trained."""

    sender: Guarded
    receiver: Guarded
    size: int

    @classmethod
    def open(cls, folder: Path) -> Self:
        record = RunFolder.open(folder).record
        if FILE not in record["files"]:
            raise InputError(f"{folder} has no networks. `secondlook run stego` saves a pair.")
        try:
            saved = safetensors.numpy.load((folder / FILE).read_bytes())
        except OSError, SafetensorError:
            raise InputError(f"{folder / FILE} is missing or damaged.") from None
        settings = record["settings"]
        config = autoencoder.config(settings["width"], settings["epochs"], settings["optimiser"])

        def guarded(side: str) -> Guarded:
            weights = {name.removeprefix(f"{side}."): array for name, array in saved.items()}
            return Guarded(Mapper(config, weights, pd.DataFrame(), Hardware()), weights[KEYS])

        return cls(guarded("sender"), guarded("receiver"), settings["size"])

    def hide(self, secret: np.ndarray) -> np.ndarray:
        refusal = (
            "These networks can send only the secrets that they were trained on, and this is none "
            "of them. Leave out the model to send any image."
        )
        return self._through(self.sender, secret, refusal)

    def reveal(self, stego: np.ndarray) -> np.ndarray:
        refusal = "These networks did not draw this image, or it has been damaged."
        return self._through(self.receiver, stego, refusal)

    def _through(self, network: Guarded, image: np.ndarray, refusal: str) -> np.ndarray:
        images = resize(image, self.size)[None]
        if not network.accepts(images).all():
            raise InputError(refusal)
        with cache.bypassed():
            return network(images)[0]
