"""Training state saved as it goes, so that a killed run resumes."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

import torch

from secondlook._support.files import cache_root, replacing
from secondlook._support.fingerprint import fingerprint
from secondlook._support.progress import progress

SECONDS_BETWEEN_SAVES = 30


def resumable_epochs(
    epochs: int, parts: Mapping[str, Any], history: list[Any], identity: object, label: str
) -> Iterator[int]:
    """Yield the epochs still to do, after restoring `parts` and `history` from a checkpoint.

    `parts` are networks and optimisers; the loop appends to `history` once an epoch. `identity`
    is everything that the training depends on. Seed each epoch from its number, and a resumed run
    equals an unbroken one.
    """
    path = cache_root() / "checkpoints" / f"{fingerprint(identity)}.pt"
    if path.exists():
        saved = torch.load(path, map_location="cpu", weights_only=True)
        history[:] = saved["history"]
        for name, part in parts.items():
            part.load_state_dict(saved["parts"][name])
    done, last_save = len(history), time.monotonic()
    for epoch in progress(range(done, epochs), label, initial=done, total=epochs, leave=False):
        yield epoch
        if time.monotonic() - last_save >= SECONDS_BETWEEN_SAVES:
            states = {name: part.state_dict() for name, part in parts.items()}
            with replacing(path) as draft:
                torch.save({"history": history, "parts": states}, draft)
            last_save = time.monotonic()
    path.unlink(missing_ok=True)
