"""Every kind of image file gives the picture that a viewer would show."""

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

from secondlook.data.catalogue import catalogue
from secondlook.data.decoding import read_image
from secondlook.data.inputs import gather, read_rgb
from secondlook.data.loading import read_set
from secondlook.data.reading import read_images, white_level
from secondlook.data.scale import Scale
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


@pytest.mark.parametrize("ink", [0, 128, 240, 255])
def test_a_drawing_on_transparency_can_be_seen_in_any_shade(tmp_path, ink):
    Image.fromarray(np.uint8([[[ink, 0], [ink, 255]]])).save(tmp_path / "logo.png")
    background, drawn = read_image(tmp_path / "logo.png")[0, :, 0].tolist()
    assert drawn == ink
    assert abs(background - ink) > 100


def saved(folder, images, suffix=".tif"):
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{number}{suffix}" for number in range(len(images))]
    for path, image in zip(paths, images, strict=True):
        cv2.imwrite(str(path), image)
    return paths


@pytest.mark.parametrize(
    ("bright", "suffix"),
    [
        (np.uint16(GREY) * 16, ".png"),
        (np.uint16(PICTURE) * 16, ".png"),
        (np.uint16(PICTURE) * 16, ".tif"),
        (np.float32(GREY) * 16, ".tif"),
        (np.float32(GREY) / 25, ".tif"),
    ],
)
def test_a_dim_image_stays_dim_in_a_deep_set(tmp_path, bright, suffix):
    paths = saved(tmp_path, [(bright / 4).astype(bright.dtype), bright], suffix)
    dim, lit = read_images(paths, 16, white_level(paths)).max((1, 2, 3))
    assert (dim, lit) == pytest.approx((64, 255), abs=1)
    assert read_images(paths, 16).max((1, 2, 3)).min() > 250  # alone, each fills its own scale


def test_a_signed_set_has_one_black(tmp_path):
    paths = saved(tmp_path, [np.int16(GREY) * 8 - 1000, np.int16(GREY) * 8])
    assert white_level(paths) == (-1000, 3095)


def test_hot_pixels_do_not_move_the_scale(tmp_path):
    clean = np.uint16(GREY) * 2
    hot = clean.copy()
    hot[0, 0] = hot[5:7, 5:7] = hot[:, 30] = 65535
    paths = saved(tmp_path, [clean, hot], ".png")
    white = white_level(paths)
    assert white == (0, 1023)
    one, other = (read_image(path, white=white) for path in paths)
    assert np.array_equal(one[hot == clean], other[hot == clean])


def test_a_set_of_8_bits_has_no_scale_and_bad_files_do_not_stop_the_search(tmp_path):
    paths = [*saved(tmp_path, [PICTURE], ".png"), *saved(tmp_path, [GREY]), tmp_path / "gone.png"]
    assert white_level([*paths, PICTURE]) is None


def test_arrays_can_be_put_on_the_scale_of_a_set():
    dim, white = np.full((8, 8), 1000, np.uint16), Scale(0, 4095)
    given = gather([dim, Image.fromarray(dim)], white).sources
    assert [read_rgb(source, white=white).max() for source in [*given, dim]] == [62, 62, 62]


def test_a_catalogue_is_read_on_its_scale(tmp_path, cache):
    saved(tmp_path / "set/dim", [np.uint16(GREY) * 4])
    saved(tmp_path / "set/lit", [np.uint16(GREY) * 16])
    found = catalogue(tmp_path / "set")
    both, alone = read_set(found, 16), read_set(found.take(np.array([0])), 16)
    assert (both.white, alone.white) == ((0, 4095), (0, 1023))
    assert (both.images[0].max(), alone.images[0].max()) == (64, 254)
