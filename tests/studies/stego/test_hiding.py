"""`hide` and `reveal`, against SciPy's transform, Pillow's tables and OpenCV's JPEG."""

from io import BytesIO
from pathlib import Path

import cv2
import numpy as np
import pytest
import skimage.data
from PIL import Image
from scipy.fft import dctn
from skimage.metrics import peak_signal_noise_ratio as psnr

import secondlook
from secondlook.cli import main
from secondlook.data.images import resize, to_grey
from secondlook.studies.stego.hiding import compression, embedding, message

CAT, COFFEE = skimage.data.chelsea(), skimage.data.coffee()
SECRET, COVER = resize(CAT, 128), resize(COFFEE, 256)
FORMAT_1 = Path(__file__).parents[2] / "fixtures" / "hidden-format-1.png"


def noise(*shape):
    return np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)


def through_opencv(image, quality, sampling=cv2.IMWRITE_JPEG_SAMPLING_FACTOR_420):
    options = [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, sampling]
    return cv2.imdecode(cv2.imencode(".jpg", image[..., ::-1], options)[1], 1)[..., ::-1]


@pytest.fixture(scope="module")
def stego():
    return secondlook.hide(SECRET, COVER)


def test_the_steps_are_jpegs_own():
    Image.new("L", (8, 8)).save(file := BytesIO(), "jpeg", quality=embedding.QUALITY)
    table = np.reshape(Image.open(file).quantization[0], (8, 8))
    assert {tuple(p): table[tuple(p)] for p in np.argwhere(table <= 4)} == embedding.JPEG_STEPS


def test_a_byte_is_four_coefficients_of_the_cosine_transform():
    block = embedding.write(noise(8, 8, 3) // 2 + 64, np.array([0]), np.uint8([0b00_11_01_10]))
    top_row = dctn(to_grey(block).astype(float), norm="ortho")[0, :4]
    assert list((top_row / [5, 4, 4, 5]).round() % 4) == [0b10, 0b01, 0b11, 0b00]


def test_both_images_stay_close_and_jpeg_changes_nothing(stego):
    secret = secondlook.reveal(stego)
    assert psnr(COVER, stego) > 36
    assert psnr(SECRET, secret) > 32
    for quality in (90, 93, 100):
        for sampling in (
            cv2.IMWRITE_JPEG_SAMPLING_FACTOR_420,
            cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444,
        ):
            assert (secondlook.reveal(through_opencv(stego, quality, sampling)) == secret).all()


def test_a_larger_cover_carries_more():
    qualities = [
        psnr(CAT, secondlook.reveal(secondlook.hide(CAT, resize(COFFEE, side))))
        for side in (64, 200, 500)
    ]
    assert (np.diff(qualities) > 3).all()


@pytest.mark.parametrize(
    "cover",
    [
        np.zeros((96, 96), np.uint8),
        np.full((67, 101, 3), 255, np.uint8),
        np.full((96, 96, 3), (255, 0, 0), np.uint8),
        noise(9, 700, 3),
        resize(skimage.data.colorwheel(), 128),
    ],
    ids=["black", "white", "red", "strip", "colours"],
)
def test_a_small_drawing_comes_back_exactly_from_a_hard_cover(cover):
    drawing = np.zeros((31, 47, 3), np.uint8)
    drawing[5:20, 8:30] = 200, 30, 90
    stego = secondlook.hide(drawing, cover)
    assert stego.shape[:2] == cover.shape[:2]
    assert np.array_equal(secondlook.reveal(through_opencv(stego, 90)), drawing)


@pytest.mark.parametrize("shape", [(300, 300, 3), (8, 3000, 3)])
def test_a_secret_that_will_not_compress_still_fits_and_keeps_its_size(shape):
    assert secondlook.reveal(secondlook.hide(noise(*shape), COVER[:64, :64])).shape == shape


def test_damage_is_mended_or_refused_and_never_revealed(stego):
    secret, answers = secondlook.reveal(stego), []
    for side in range(8, 120, 8):
        blotted = stego.copy()
        blotted[:side, :side] = 128
        try:
            assert np.array_equal(secondlook.reveal(blotted), secret)
            answers.append("mended")
        except secondlook.InputError as error:
            answers.append("damaged" if "it is damaged" in str(error) else "none")
    assert list(dict.fromkeys(answers)) == ["mended", "damaged", "none"]


def test_an_image_with_no_secret_is_refused(stego):
    tiny = Image.new("RGB", (3, 3))
    for image in (COVER, 0 * COVER, tiny, stego[8:], resize(stego, 200), through_opencv(stego, 50)):
        with pytest.raises(secondlook.InputError, match="no secret"):
            secondlook.reveal(image)


def test_a_secret_of_a_later_format_or_another_program_is_refused(monkeypatch):
    webp = compression.compress(SECRET, 500).webp
    for wrong in (message.Message(b"text", 8, 8), message.Message(webp, 60_000, 60_000)):
        with pytest.raises(secondlook.InputError, match="not one that `hide` wrote"):
            compression.expand(wrong)
    with monkeypatch.context() as patch:
        patch.setattr(message, "FORMAT", 2)
        later = secondlook.hide(SECRET, COVER)
    with pytest.raises(secondlook.InputError, match="format 2"):
        secondlook.reveal(later)


def test_an_image_of_format_1_still_opens():
    rows, columns = np.indices((20, 30))
    drawing = np.dstack([10 * rows, 8 * columns, 255 * (rows > columns)])
    assert np.array_equal(secondlook.reveal(FORMAT_1), drawing)


@pytest.mark.parametrize("name", ["stego.png", "new/stego.JPG"])
def test_the_commands(tmp_path, monkeypatch, capsys, name):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(SECRET).save("secret.png")
    sideways = Image.Exif()
    sideways[0x0112] = 6
    Image.fromarray(COVER[:200]).save("cover.jpg", exif=sideways)
    main(["hide", "secret.png", "cover.jpg", "--out", name])
    main(["reveal", name, "--out", "found.png"])
    assert Image.open(name).size == (200, 256)
    assert f"{psnr(SECRET, np.array(Image.open('found.png'))):.1f} dB" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("hide a.png a.png --out a.png", "exists"),
        ("hide a.png a.png --out b.webp", "must end in"),
        ("hide a.png small.png --out b.png", "40x40 pixels is too small"),
        ("hide a.png long.png --out b.png", "at most 16,000"),
        ("hide notes.png a.png --out b.png", "notes.png .empty, or not an image"),
        ("hide . a.png --out b.png", "one image"),
        ("reveal a.png --out b.png", "no secret"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(
    tmp_path, monkeypatch, snapshot, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    for name, size in {"a.png": (64, 64), "small.png": (40, 40), "long.png": (16_001, 8)}.items():
        Image.new("RGB", size).save(name)
    Path("notes.png").write_text("no image")
    before = snapshot(tmp_path)
    with pytest.raises(SystemExit, match=cause):
        main(arguments.split())
    assert snapshot(tmp_path) == before
