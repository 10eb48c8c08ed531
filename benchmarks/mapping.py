"""Ten secrets to 30 dB: our mapper, beside the paper's 8,192-wide autoencoder under Adam.

The peer needs far longer than a benchmark can wait. It gets one whole schedule of `PATIENCE` times
our slower run, and if that falls short of 30 dB, its time is only a lower bound.
"""

from collections.abc import Iterator

import numpy as np
from timing import PRECISIONS, Row, require, timed

from secondlook.studies.stego import autoencoder, best, dataset
from secondlook.studies.stego.mapper import train_mapper
from secondlook.studies.stego.quality import quality
from secondlook.training.hardware import Hardware

GOAL, PATIENCE, WIDTH = 30, 12, 8192


def ours(covers: np.ndarray, secrets: np.ndarray, hardware: Hardware) -> float:
    """The seconds of the shortest schedule that reaches the goal."""
    for epochs in (20, 30, 45, 70, 100, 150):
        mapper, seconds = timed(best.train, [covers], secrets, 96, epochs, 0, hardware)
        if (psnr := quality(mapper(covers), secrets)["psnr"].mean()) >= GOAL:
            break
    require(psnr >= GOAL, f"our mapper reaches only {psnr:.1f} dB")
    return seconds


def rows() -> Iterator[Row]:
    for size in (64, 128):
        data = dataset.load(None, {}, size)
        secrets, covers = (data.images[data.labels == kind][:10] for kind in (0, 1))
        times = {name: ours(covers, secrets, hardware) for name, hardware in PRECISIONS.items()}
        task = [covers], secrets, 0, PRECISIONS["float32"]
        epoch = train_mapper(autoencoder.config(WIDTH, 2, "adam"), *task).history["seconds"][1]
        epochs = round(PATIENCE * max(times.values()) / epoch)
        peer = train_mapper(autoencoder.config(WIDTH, epochs, "adam"), *task).curve()
        there = peer[peer["psnr"] >= GOAL]
        end = there.iloc[0] if len(there) else peer.iloc[-1]
        note = "" if len(there) else f"; a lower bound, the peer stopped at {end['psnr']:.0f} dB"
        for precision, seconds in times.items():
            name, what = f"autoencoder to {GOAL} dB, {precision}", f"{size}x{size}{note}"
            yield Row(name, "the paper's architecture", what, seconds, end["seconds"])
