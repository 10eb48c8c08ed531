"""CLAHE and the compact Real-ESRGAN, beside the `realesrgan` package."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from skimage.metrics import peak_signal_noise_ratio
from timing import PRECISIONS, Row, require, timed

from secondlook.data.images import resize_all
from secondlook.studies.retina import dataset, esrgan, weights
from secondlook.studies.retina.preprocess import clahe

# `make bench` installs the package here, apart from ours.
PEER_PACKAGES = Path(sys.prefix, "realesrgan")


def with_realesrgan(grey: np.ndarray) -> tuple[np.ndarray, float]:
    network = esrgan.network(weights.load("compact", None, PRECISIONS["float32"]))
    with TemporaryDirectory() as scratch:
        torch.save({"params": network.state_dict()}, Path(scratch, "weights.pth"))
        np.save(images := Path(scratch, "images.npy"), grey)
        command = [sys.executable, Path(__file__).with_name("realesrgan_peer.py")]
        environment = os.environ | {"PYTHONPATH": str(PEER_PACKAGES)}
        seconds = float(subprocess.check_output(command, cwd=scratch, env=environment))
        return np.load(images), seconds


def enhance(grey: np.ndarray, upscaler: esrgan.Upscaler) -> np.ndarray:
    return esrgan.there_and_back(clahe(grey, 8), upscaler).values


def rows() -> Iterator[Row]:
    eyes = dataset.load(None, 224, stand_ins=0).take(np.arange(12)).grey
    for size in (96, 224):
        theirs, peer = with_realesrgan(grey := resize_all(eyes, size))
        for precision, hardware in PRECISIONS.items():
            enhance(grey[:1], upscaler := weights.load("compact", None, hardware))
            ours, seconds = timed(enhance, grey, upscaler)
            with np.errstate(divide="ignore"):
                psnr = peak_signal_noise_ratio(theirs, ours)
            require(psnr >= 45, f"the images agree to only {psnr:.1f} dB")
            what = f"{len(grey)} of {size}x{size}; {psnr:.0f} dB"
            yield Row(f"CLAHE and Real-ESRGAN, {precision}", "realesrgan", what, seconds, peer)
