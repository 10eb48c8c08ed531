"""Drawing the secrets out of a pair of mappers, with no stego image to hand."""

from collections.abc import Callable

import numpy as np

Map = Callable[[np.ndarray], np.ndarray]
ROUNDS = 10


def bounce(send: Map, receive: Map, starts: np.ndarray) -> np.ndarray:
    """Pass images back and forth. Each pass pulls them towards what the mappers have memorised."""
    secrets = receive(starts)
    for _ in range(ROUNDS):
        secrets = receive(send(secrets))
    return secrets


def search(send: Map, receive: Map, gallery: np.ndarray, count: int) -> np.ndarray:
    """Decode the `count` public pictures that come back best from a round trip."""
    secrets = receive(gallery)
    errors = np.square(send(secrets).astype(np.float32) - gallery).mean((1, 2, 3))
    return secrets[np.argsort(errors / gallery.var((1, 2, 3), dtype=np.float32).clip(1))[:count]]
