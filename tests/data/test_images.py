"""Every kind of image file gives the picture that a viewer would show."""

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

from secondlook.data.decoding import read_image
from secondlook.data.reading import read_images
from secondlook.errors import InputError

COLOURS = np.uint8(
    [[[250, 0, 0], [0, 150, 0], [0, 0, 200]], [[9, 9, 9], [90, 90, 90], [255, 255, 0]]]
)
PICTURE = COLOURS.repeat(16, 0).repeat(16, 1)
GREY = PICTURE[..., 0]


def middles(path):
    return read_image(path)[8::16, 8::16].astype(int)


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        ("a.png", "P"),
        ("a.png", "RGBA"),
        ("a.JPG", "CMYK"),
        ("a.tif", "CMYK"),
        ("a.webp", "RGB"),
        ("a.bmp", "RGB"),
    ],
)
def test_colour_modes(tmp_path, name, mode):
    image = Image.fromarray(PICTURE).convert(mode, palette=Image.Palette.ADAPTIVE)
    image.save(tmp_path / name, quality=100) if name != "a.tif" else image.save(tmp_path / name)
    assert np.abs(middles(tmp_path / name) - COLOURS).max() <= 3


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tif"])
def test_exif_rotation(tmp_path, suffix):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(np.rot90(PICTURE)).save(path := tmp_path / f"phone{suffix}", exif=exif)
    assert np.abs(middles(path) - COLOURS).max() <= 8


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("bits", [8, 12, 16])
def test_sixteen_bit_files_are_neither_black_nor_washed_out(tmp_path, suffix, bits):
    for picture in (GREY, PICTURE[..., ::-1]):
        deep = (picture * ((2**bits - 1) / 255)).round().astype(np.uint16)
        cv2.imwrite(str(path := tmp_path / f"deep{suffix}"), deep)
        assert np.array_equal(read_image(path)[..., 0], GREY)


def test_floats_and_negative_values(tmp_path):
    Image.fromarray(GREY / np.float32(255)).save(tmp_path / "float.tif")
    Image.fromarray(16 * GREY.astype(np.int32) - 1000).save(tmp_path / "ct.tif")
    for name in ("float.tif", "ct.tif"):
        assert np.abs(middles(tmp_path / name)[..., 0] - COLOURS[..., 0]).max() <= 1


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (np.rot90(GREY), {"extratags": [(274, "H", 1, 6)]}),
        (np.rot90(np.uint16(GREY) * 257), {"extratags": [(274, "H", 1, 6)]}),
        (np.rot90(np.uint16(PICTURE) * 257), {"extratags": [(274, "H", 1, 6)]}),
        (np.moveaxis(np.uint16(PICTURE) * 16, 2, 0), {"photometric": "rgb", "planarconfig": 2}),
        (~(np.uint16(GREY) * 257), {"photometric": "miniswhite"}),
        (np.uint16(np.dstack([PICTURE, np.full_like(GREY, 255)])) * 16, {}),
        (np.float32(GREY / 250 - 0.004), {}),
    ],
    ids=["turned", "16 bits", "colour", "planes", "inverted", "12 bits with alpha", "overshoot"],
)
def test_tiffs_from_instruments(tmp_path, pixels, options):
    tifffile.imwrite(path := tmp_path / "scan.tif", pixels, **options)
    assert np.abs(middles(path)[..., 0] - COLOURS[..., 0]).max() <= 1


def test_what_is_transparent_is_white(tmp_path):
    Image.fromarray(np.uint8([[[0, 0, 0, 0], [0, 0, 0, 255]]])).save(tmp_path / "ink.png")
    cv2.imwrite(str(tmp_path / "deep.png"), np.uint16([[[0, 0, 0, 0], [0, 0, 0, 65535]]]))
    for name in ("ink.png", "deep.png"):
        assert read_image(tmp_path / name)[0, :, 0].tolist() == [255, 0]


def test_every_bad_file_is_named_with_its_folder(tmp_path):
    noise = np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8)
    paths = [tmp_path / name for name in ("a/1.jpg", "b/1.jpg", "b/2.png", "b/3.webp", "b/4.tif")]
    for path, share in zip(paths, (0, 0.6, 0.6, 0.6, 0.6), strict=True):
        path.parent.mkdir(exist_ok=True)
        Image.fromarray(noise).save(path)
        path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match=r"a/1\.jpg \(empty.*b/1\.jpg.*2\.png.*3\.webp.*4\.tif"):
        read_images(paths, 8)


def test_an_oversized_image_is_refused_from_its_header_alone(tmp_path):
    Image.new("1", (8001, 8000)).save(path := tmp_path / "poster.png")
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(InputError, match=r"poster\.png.*over 64,000,000 pixels"):
        read_images([path], 32)
