"""The papers' parts take any form of image, and refuse what is not clearly one."""

import cv2
import numpy as np
import pytest
import torch
from PIL import Image

import secondlook
from secondlook import InputError

RGB = np.random.default_rng(0).integers(256, size=(64, 80, 3), dtype=np.uint8)
GREY = cv2.cvtColor(RGB, cv2.COLOR_RGB2GRAY)
EQUALISED = cv2.createCLAHE(8, (8, 8)).apply(GREY)


def test_every_form_of_one_image_gives_opencvs_result(tmp_path):
    Image.fromarray(RGB).save(path := tmp_path / "one.png")
    opaque = np.dstack([RGB, np.full_like(GREY, 255)])
    forms = [path, str(path), Image.open(path), RGB, opaque, GREY, GREY[..., None], RGB / 255]
    for form in [*forms, RGB.astype(float), RGB.astype(int), torch.tensor(RGB)]:
        assert np.array_equal(secondlook.clahe(form), EQUALISED)


def test_a_stack_gives_a_stack_and_a_list_or_a_folder_gives_a_list(tmp_path):
    for stack in (np.stack([RGB] * 3), np.stack([GREY] * 5), GREY[None]):
        assert np.array_equal(secondlook.clahe(stack), np.stack([EQUALISED] * len(stack)))
    assert [image.shape for image in secondlook.clahe([RGB, GREY[:9]])] == [(64, 80), (9, 80)]
    Image.fromarray(RGB).save(tmp_path / "one.png")
    (only,) = secondlook.clahe(str(tmp_path))
    assert np.array_equal(only, EQUALISED)


@pytest.mark.parametrize(
    ("images", "message"),
    [
        (RGB.transpose(2, 0, 1), "not clearly an image"),
        (RGB.transpose(2, 0, 1)[None], "not clearly an image"),
        (RGB[..., :2], "not clearly an image"),
        (RGB.ravel(), "not clearly an image"),
        (RGB[0], "not clearly an image"),
        (np.zeros((0, 64, 64, 3)), "not clearly an image"),
        (RGB / 127.5 - 1, "from -1.0"),
        (np.full((9, 9), np.nan), "from nan"),
        (RGB.astype(int) * 4, "to 1020"),
        ([], "No images"),
        (None, "not NoneType"),
        (RGB.tolist(), "not int"),
        ("nowhere.png", "no such file"),
        (__file__, "not an image"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_anything_else_is_an_error(images, message):
    with pytest.raises(InputError, match=message):
        secondlook.clahe(images)


def test_an_augmentation_follows_its_seed_and_differs_from_image_to_image():
    first, second = secondlook.augment([RGB, RGB], "random_erasing", seed=1)
    assert np.array_equal(first, secondlook.augment(RGB, "random_erasing", seed=1))
    assert not np.array_equal(first, second)
    dark, light = np.zeros((2, 9, 9), np.uint8) + np.uint8([[[10]], [[30]]])
    assert (np.array(secondlook.augment([dark, light], "sample_pairing")) == 20).all()


def test_real_esrgan_keeps_grey_grey_and_colour_coloured(esrgan_folder):
    large = secondlook.real_esrgan([RGB[:16, :20], GREY[:16, :20]], weights=str(esrgan_folder))
    assert [image.shape for image in large] == [(56, 70, 3), (56, 70)]
    with pytest.raises(InputError, match="up to 1,048,576 pixels"):
        secondlook.real_esrgan(np.zeros((1100, 1000), np.uint8), weights=esrgan_folder)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: secondlook.augment(RGB, "flp"), "mean 'flip'"),
        (lambda: secondlook.augment(RGB[:20], "cutout"), "at least 50x50"),
        (lambda: secondlook.augment(RGB, "sample_pairing"), "two or more"),
        (lambda: secondlook.bsif(RGB, size=4), "no filter bank"),
        (lambda: secondlook.clahe(RGB, 0), "above 0"),
        (lambda: secondlook.ssdhr(4, size=100), "multiple of 32"),
        (lambda: secondlook.ssdhr(4, 32, 2)(torch.zeros(2, 3, 32, 32)), r"\(1, 32, 32\)"),
        (lambda: secondlook.load_model("nowhere"), "no model.json"),
        (lambda: secondlook.run("batik", epoch=3), "mean 'epochs'"),
        (lambda: secondlook.audit(".", folds=1), "from 2 to 20"),
    ],
)
def test_a_bad_argument_is_explained(call, message):
    with pytest.raises(InputError, match=message):
        call()
