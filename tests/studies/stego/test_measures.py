"""Scores, channels, the old methods and the detector."""

import cv2
import numpy as np
import pytest

from secondlook.evaluation.metrics import accuracy
from secondlook.studies.stego import detector, rivals
from secondlook.studies.stego.channels import CHANNELS, PNG, transmit
from secondlook.studies.stego.quality import bits_per_symbol, quality
from secondlook.studies.stego.standin import stand_in


@pytest.fixture(scope="module")
def images():
    return stand_in(200, 48).images


def test_quality_worked_by_hand():
    dark, light = (np.full((1, 8, 8, 3), level, np.uint8) for level in (51, 102))
    (row,) = quality(dark, light).to_dict("records")
    ssim = (2 * 0.2 * 0.4 + 1e-4) / (0.04 + 0.16 + 1e-4)
    assert row == pytest.approx({"image_set": 1, "ssim": ssim, "mse": 0.04, "psnr": 13.9794})


@pytest.mark.parametrize(
    ("choices", "error", "bits"),
    [(10, 0, 3.3219), (10, 0.9, 0), (2, 0.11, 0.5), (2, 0.5, 0), (4, 0.5, 1 - 1.585 / 2)],
)
def test_fanos_bound(choices, error, bits):
    assert bits_per_symbol(choices, error) == pytest.approx(bits, abs=1e-3)


def test_only_png_is_lossless_and_noise_has_its_stated_size(images):
    grey = np.full((1, 64, 64, 3), 128, np.uint8)
    assert transmit(grey, "noise of 10 levels").std() == pytest.approx(10, rel=0.03)
    assert [name for name in CHANNELS if (transmit(images[:1], name) == images[:1]).all()] == [PNG]


def test_lsb_is_exact_until_the_image_is_compressed(images):
    secrets, covers = images[:4], images[100:104]
    hidden, sent = rivals.lsb_hide(secrets, covers), rivals.lsb_payload(secrets)
    assert np.abs(hidden.astype(int) - covers).max() == 1
    assert (rivals.lsb_bits(transmit(hidden)) == sent).all()
    assert quality(rivals.lsb_reveal(hidden), secrets)["psnr"].min() > 20
    assert np.mean(rivals.lsb_bits(transmit(hidden, "JPEG 75")) != sent) > 0.4


def test_a_lookup_table_survives_every_channel(images):
    for channel in CHANNELS:
        arrived = rivals.look_up(transmit(images[100:110], channel), images[100:110], images[:10])
        assert (arrived == images[:10]).all()


def test_the_detector_finds_smoothing_and_cannot_tell_an_image_from_itself():
    real = np.random.default_rng(0).integers(256, size=(6, 32, 32, 3), dtype=np.uint8)
    smooth = np.stack([cv2.GaussianBlur(image, (0, 0), 1) for image in real])
    assert accuracy(detector.detect(real, smooth)).value == 100
    assert accuracy(detector.detect(real, real)).value == 50
