"""Training state saved as it goes, so that a killed run resumes."""

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import torch

from secondlook._support import entries
from secondlook._support.files import cache_root
from secondlook._support.fingerprint import OpaqueError, fingerprint
from secondlook._support.progress import progress, warn

SECONDS_BETWEEN_SAVES = 30


def resumable_epochs(
    epochs: int, parts: Mapping[str, Any], history: list[Any], identity: object, label: str
) -> Iterator[int]:
    """Yield the epochs still to do, after restoring `parts` and `history` from a checkpoint.

    `parts` are networks and optimisers; the loop appends to `history` once an epoch. `identity`
    is everything that the training depends on. Seed each epoch from its number, and a resumed run
    equals an unbroken one. A damaged checkpoint is ignored.
    """
    try:
        path = cache_root() / "checkpoints" / f"{fingerprint(identity)}.pt"
    except OpaqueError as error:
        warn(f"This training cannot be resumed if it is stopped ({error}).")
        yield from progress(range(epochs), label, leave=False)
        return
    if saved := entries.load(path, partial(torch.load, map_location="cpu", weights_only=True)):
        history[:] = saved["history"]
        for name, part in parts.items():
            part.load_state_dict(saved["parts"][name])
    done, last_save = len(history), time.monotonic()
    for epoch in progress(range(done, epochs), label, initial=done, total=epochs, leave=False):
        yield epoch
        if time.monotonic() - last_save >= SECONDS_BETWEEN_SAVES:
            states = {name: part.state_dict() for name, part in parts.items()}
            entries.save(path, partial(torch.save, {"history": history, "parts": states}))
            last_save = time.monotonic()
    with suppress(OSError):  # there may be none, or the cache may be read-only
        path.unlink()
