"""CLAHE, balancing, Real-ESRGAN and the lesion probes."""

import hashlib

import cv2
import numpy as np
import pytest
import torch
from skimage.metrics import peak_signal_noise_ratio
from spandrel import ModelLoader

from secondlook.data.images import resize, to_grey
from secondlook.data.reading import read_images
from secondlook.errors import InputError, UnavailableError
from secondlook.studies.retina import esrgan, fundus, lesions, weights, winograd
from secondlook.studies.retina.preprocess import Pool, alter, clahe, clipped_histogram
from secondlook.studies.retina.standin import stand_in
from secondlook.training.hardware import Hardware, choose_hardware

EYES = stand_in(50, 224).images[:3]


def test_the_chapters_equation_is_opencvs_clahe():
    tile = np.random.default_rng(0).normal(100, 4, (64, 64)).astype(np.uint8)
    mapping = 255 * clipped_histogram(tile, 8).cumsum() / tile.size
    # With 64 equal tiles, blending changes nothing. OpenCV shares the excess in whole pixels.
    equalised = clahe(np.tile(tile, (8, 8))[None], 8)[0]
    assert np.abs(equalised[:64, :64] - mapping[tile]).max() < 7
    assert np.diff(mapping).max() == pytest.approx(8, abs=1)


def test_balancing_fills_every_grade_and_uses_each_image_in_turn():
    labels = np.repeat(range(5), [1805, 370, 999, 193, 295])
    pool = Pool.balanced(labels, 0)
    assert np.bincount(labels[pool.sources]).tolist() == [1805] * 5
    assert set(np.bincount(pool.sources)[labels == 3]) == {9, 10}
    assert pool.is_copy.sum() == 9025 - 3662
    assert 1.09 < pool.zooms.max() <= 1.1


def test_originals_are_untouched_and_copies_flip_and_zoom_about_the_centre():
    pool = Pool.balanced(np.array([0, 0, 1]), 0)
    assert (pool.draw(EYES)[:3] == EYES).all()
    assert (alter(EYES[0], np.array([True, False]), 1) == EYES[0, :, ::-1]).all()
    assert (alter(EYES[0], np.array([False, True]), 1) == EYES[0, ::-1]).all()
    dot = np.zeros((101, 101), np.uint8)
    dot[50, 70] = 255
    assert alter(dot, np.array([False, False]), 1.1)[50].argmax() == 72


def test_the_blind_baseline_sees_the_window_and_not_the_lesions():
    spotted = EYES[0].copy()
    spotted[100:110, 100:110], spotted[120:130, 120:130] = EYES[0, 120:130, 120:130], 0
    narrow = EYES[0] * (np.abs(np.arange(224) - 112) < 80)[:, None]
    clean, ill, other = fundus.outline_and_brightness(np.stack([EYES[0], spotted, narrow]))
    assert ill[:-1] == pytest.approx(clean[:-1], abs=1e-5)
    assert np.abs(other - clean)[:-1].max() > 0.5


def test_planted_spots_have_their_contrast_and_width():
    flat = np.full((1, 224, 224), 200, np.uint8)
    planted, spots = lesions.plant(flat, 0)
    middles = lesions.middle(planted), lesions.middle(flat)
    assert lesions.contrast(spots, *middles).tolist() == (200 * spots["change"].abs()).tolist()
    wide = spots.query("width == 5 and change == 0.1").iloc[0]
    assert (middles[0][0, int(wide["y"])] >= 210)[int(wide["x"]) - 8 :][:17].sum() == 5
    assert len(spots) == 2 * len(lesions.KINDS)


def test_the_detector_counts_spots_and_not_vessels():
    vessel = np.full((64, 64), 128, np.uint8)
    vessel[:, 10:13] = 40
    spotted = cv2.circle(cv2.circle(vessel.copy(), (30, 30), 2, 40, -1), (45, 45), 2, 220, -1)
    assert lesions.lost_spots([spotted], [spotted]) == (2, 0)
    assert lesions.lost_spots([spotted], [vessel]) == (2, 2)
    assert lesions.lost_spots([vessel], [spotted]) == (0, 0)


@pytest.mark.parametrize("model", weights.MODELS)
def test_enlarging_is_spandrels_output_resampled(model, esrgan_folder):
    upscaler = weights.load(model, esrgan_folder, Hardware())
    grey = np.ascontiguousarray(to_grey(EYES[0])[90:122, 40:80])
    reference = ModelLoader().load_from_file(upscaler.path).eval()
    red, green, blue = reference(torch.from_numpy(grey).expand(1, 3, -1, -1) / 255)[0].numpy()
    levels = np.round(255 * (0.299 * red + 0.587 * green + 0.114 * blue)).astype(np.uint8)
    expected = cv2.resize(levels, (140, 112), interpolation=cv2.INTER_LANCZOS4)
    assert np.abs(esrgan.enlarge(grey, upscaler).astype(int) - expected).max() <= 1
    assert weights.describe(model, upscaler).endswith("(not the official file)")


def test_images_enhanced_together_are_as_if_alone_and_the_cores_are_given_back(esrgan_folder):
    upscaler = weights.load("compact", esrgan_folder, Hardware())
    greys, cores = np.random.default_rng(0).integers(256, size=(5, 21, 21), dtype=np.uint8), 3
    alone = [resize(esrgan.enlarge(grey, upscaler), 21) for grey in greys]
    usual = torch.get_num_threads()
    torch.set_num_threads(cores)
    try:
        together = esrgan.there_and_back(greys, upscaler)[0]
        with pytest.raises(np.linalg.LinAlgError):
            winograd.one_on_each_core(np.linalg.inv, 0 * greys)
        assert torch.get_num_threads() == cores
    finally:
        torch.set_num_threads(usual)
    assert np.abs(together.astype(int) - alone).max() <= 1


def test_wrong_or_damaged_weights_are_refused(esrgan_folder, tmp_path):
    with pytest.raises(InputError, match=r"has no realesr-general-x4v3\.pth"):
        weights.load("compact", tmp_path, Hardware())
    for content in (b"<html>", (esrgan_folder / "RealESRGAN_x4plus.pth").read_bytes()):
        (tmp_path / "realesr-general-x4v3.pth").write_bytes(content)
        with pytest.raises(InputError, match="is damaged, or is not realesr-general-x4v3"):
            weights.load("compact", tmp_path, Hardware())


def test_the_release_is_downloaded_once_and_checked(esrgan_folder, server, cache, monkeypatch):
    server.body = (esrgan_folder / "realesr-general-x4v3.pth").read_bytes()
    monkeypatch.setattr(weights, "RELEASES", server.url)
    with pytest.raises(UnavailableError, match=r"wrong checksum.*esrgan_dir"):
        weights.find("compact")
    release = weights.MODELS["compact"]._replace(sha256=hashlib.sha256(server.body).hexdigest())
    monkeypatch.setitem(weights.MODELS, "compact", release)
    upscaler = weights.load("compact", None, Hardware())
    assert weights.describe("compact", upscaler) == "realesr-general-x4v3"
    assert weights.find("compact") == upscaler.path
    assert server.requests == 2


def test_the_real_models_are_as_drawn_and_agree_across_precisions(real_data):
    image = read_images([real_data / "aptos/train_images/000c1434d8d7.jpg"], 224)
    patch = lesions.middle(clahe(to_grey(image), 8))
    exact, fast = (
        weights.load("compact", real_data / "weights", hardware)
        for hardware in (Hardware(), choose_hardware())
    )
    outputs = [esrgan.there_and_back(patch, upscaler)[0] for upscaler in (exact, fast)]
    assert np.abs(outputs[0].astype(int) - outputs[1]).mean() < 1
    assert 18 < peak_signal_noise_ratio(patch, outputs[0]) < 35
    assert esrgan.network(exact).hyperparameters["num_conv"] == 32
    x4plus = weights.load("x4plus", real_data / "weights", Hardware())
    assert esrgan.network(x4plus).hyperparameters["num_blocks"] == 23
