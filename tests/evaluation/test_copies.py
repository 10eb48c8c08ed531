"""The finder of copies, on generated images and scikit-image's own."""

import os
import shutil

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont, ImageOps
from skimage import data

from secondlook._support import progress
from secondlook.evaluation.copies import features, find_copies, line_up

BICUBIC = Image.Resampling.BICUBIC


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SECONDLOOK_CACHE", str(tmp_path / "cache"))


def scene(seed, size=160, cells=20, brightest=256):
    coarse = np.random.default_rng(seed).integers(0, brightest, (cells, cells, 3), dtype=np.uint8)
    return Image.fromarray(cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC))


def photograph(name):
    return ImageOps.contain(Image.fromarray(getattr(data, name)()).convert("RGB"), (240, 240))


def groups_of(images, **options):
    return find_copies([np.asarray(image) for image in images], **options).groups.tolist()


def noisy(image, seed=0, sigma=15):
    noise = np.random.default_rng(seed).normal(0, sigma, (image.height, image.width, 3))
    return Image.fromarray((np.asarray(image) + noise).clip(0, 255).astype(np.uint8))


def speckled(image):
    draws = np.random.default_rng(0).random((image.height, image.width, 1))
    return np.where(draws < 0.02, 0, np.where(draws > 0.98, 255, np.asarray(image)))


def erased(image, side=70):
    image = image.copy()
    ImageDraw.Draw(image).rectangle((60, 40, 60 + side, 40 + side), "grey")
    return image


def turned_with_reflection(image):
    turn = cv2.getRotationMatrix2D((image.width / 2, image.height / 2), 35, 0.9)
    return cv2.warpAffine(np.asarray(image), turn, image.size, borderMode=cv2.BORDER_REFLECT)


def captioned(image):
    font = ImageFont.load_default(20)
    ImageDraw.Draw(image).text((8, 225), "CAMERA 3  NORTH GATE", "white", font)
    return image


def augmented(image, seed):
    random = np.random.default_rng(seed)
    left, top, right, bottom = random.integers(0, image.width // 8, 4).tolist()
    image = image.crop((left, top, image.width - right, image.height - bottom))
    image = image.rotate(random.uniform(0, 360), BICUBIC)
    image = ImageEnhance.Brightness(image).enhance(random.uniform(0.7, 1.2))
    return ImageOps.mirror(image) if seed % 2 else image


AUGMENTATIONS = {
    "turned": lambda image: image.rotate(133, BICUBIC),
    "white fill": lambda image: image.rotate(25, BICUBIC, expand=True, fillcolor="white"),
    "reflected fill": turned_with_reflection,
    "mirrored": lambda image: ImageOps.mirror(image).rotate(15, BICUBIC),
    "half the area": lambda image: image.crop((0, 0, 0.71 * image.width, 0.71 * image.height)),
    "squashed": lambda image: image.resize((200, 200)).rotate(10, BICUBIC),
    "sheared": lambda image: image.transform(
        image.size, Image.Transform.AFFINE, (1, 0.25, -20, 0, 1, 0), BICUBIC
    ),
    "perspective": lambda image: image.transform(
        image.size, Image.Transform.PERSPECTIVE, (1, 0, 0, 0, 1, 0, 6e-4, 3e-4), BICUBIC
    ),
    "grey and dim": lambda image: image.convert("L").point(lambda x: x // 2).convert("RGB"),
    "blurred": lambda image: image.filter(ImageFilter.GaussianBlur(2)).rotate(10, BICUBIC),
    "noisy": lambda image: noisy(image.rotate(10, BICUBIC)),
    "erased": erased,
    "salt and pepper": lambda image: speckled(image.rotate(10, BICUBIC)),
    "mixed": lambda image: noisy(erased(augmented(image, 1), side=40), sigma=8),
}


@pytest.mark.parametrize("kind", AUGMENTATIONS)
def test_finds_each_kind_of_copy(kind):
    originals = [photograph("astronaut"), photograph("chelsea"), photograph("coffee")]
    assert groups_of([*originals, *map(AUGMENTATIONS[kind], originals)]) == [0, 1, 2] * 2


def test_every_image_with_its_siblings():
    originals = [scene(seed) for seed in range(12)]
    turned = [image.rotate(10, BICUBIC) for image in originals]
    cropped = [image.crop((15, 15, 160, 160)) for image in originals]
    assert groups_of(originals + turned + cropped) == [*range(12)] * 3


def test_a_large_family_is_one_group_even_without_its_original():
    original = photograph("astronaut")
    images = [scene(0), *(augmented(original, seed) for seed in range(50))]
    assert groups_of(images) == [0] + [1] * 50


def test_tight_clusters_of_one_family_find_each_other():
    views = [scene(0).rotate(angle, BICUBIC) for angle in (0, 30, 60)]
    assert groups_of([noisy(view, seed, 2) for view in views for seed in range(14)]) == [0] * 42


@pytest.mark.parametrize("exact", [False, True])
def test_identical_images_get_one_link_each(exact):
    copies = find_copies([np.asarray(scene(0, 32))] * 2000, exact)
    assert not copies.groups.any()
    assert len(copies.pairs) == 1999


def test_exact_finds_only_whole_copies():
    image = scene(0)
    whole = [ImageOps.mirror(image), image.rotate(90), image.resize((100, 130))]
    images = [image, *whole, image.rotate(20, BICUBIC), scene(1)]
    assert groups_of(images, exact=True) == [0, 0, 0, 0, 1, 2]
    assert groups_of(images) == [0, 0, 0, 0, 0, 1]


def test_a_shared_caption_makes_no_twins_and_hides_none():
    images = [captioned(scene(seed, 256, 3, 120)) for seed in range(40)]
    assert groups_of([*images, ImageOps.mirror(images[7])]) == [*range(40), 7]


@pytest.mark.parametrize(("side", "step"), [(40, 9), (60, 0), (120, 0)])
def test_a_fixed_background_or_border_makes_no_twins(side, step):
    images = [scene(0) for _ in range(10)]
    for seed, image in enumerate(images, 1):
        image.paste(scene(seed, side, side // 8), (20 + step * seed, 20))
    assert groups_of(images) == [*range(10)]


def test_a_watermark_makes_no_twins():
    mark = captioned(Image.new("RGB", (256, 256))).rotate(20, translate=(-30, -100))
    images = [Image.blend(scene(seed, 256, 6), mark, 0.4) for seed in range(10)]
    assert groups_of(images) == [*range(10)]


def test_small_steps_do_not_chain():
    """Like slices through a body: each is almost the last, and the ends have nothing in common."""
    keys = [scene(seed) for seed in range(4)]
    slices = [Image.blend(keys[k], keys[k + 1], step / 8) for k in range(3) for step in range(8)]
    assert np.bincount(groups_of(slices)).max() <= 10


def test_collages_do_not_chain():
    originals = [scene(seed) for seed in range(8)]
    collages = [np.hstack([originals[k], originals[k + 1]]) for k in range(7)]
    assert len(set(groups_of(originals + collages)[:8])) >= 3


@pytest.mark.parametrize("exact", [False, True])
def test_a_blank_image_is_a_twin_only_of_its_equals(tmp_path, exact):
    paths = [tmp_path / name for name in ("a.png", "b.png", "c.bmp")]
    for path, colour in zip(paths, ("black", "white", "black"), strict=True):
        Image.new("RGB", (50, 50), colour).save(path)
    assert find_copies(paths, exact).groups.tolist() == [0, 1, 0]


def test_small_images():
    originals = [photograph(name).resize((32, 32)) for name in ("astronaut", "chelsea", "coffee")]
    turned = [image.rotate(15, BICUBIC) for image in originals]
    assert groups_of(originals + turned) == [0, 1, 2] * 2


def test_odd_shapes_and_tiny_sets():
    shapes = [(1, 1), (2, 900), (700, 3), (9, 9), (600, 40)]
    images = [scene(seed).resize(shape) for seed, shape in enumerate(shapes)]
    assert groups_of(images) == [0, 1, 2, 3, 4]
    assert groups_of([scene(0), scene(0).rotate(40, BICUBIC)]) == [0, 0]
    assert groups_of([scene(0)]) == [0]
    assert groups_of([]) == []


def test_the_answer_does_not_depend_on_the_cores(tmp_path, monkeypatch):
    images = [np.asarray(augmented(scene(seed % 6), seed)) for seed in range(18)]
    answers = []
    for cores in (1, 4):
        monkeypatch.setenv("SECONDLOOK_CACHE", str(tmp_path / str(cores)))
        monkeypatch.setattr(progress, "cpu_count", lambda cores=cores: cores)
        answers.append(find_copies(images))
    assert answers[0].pairs.equals(answers[1].pairs)
    assert len(answers[0].pairs) == 12


def test_work_is_reused_until_the_content_changes(tmp_path, monkeypatch):
    paths = [tmp_path / f"{seed}.bmp" for seed in range(100)]
    for seed, path in enumerate(paths):
        scene(seed, 24).save(path)
        os.utime(path, (1e9, 1e9))
    opened, real_open = [], Image.open
    monkeypatch.setattr(Image, "open", lambda file: opened.append(file) or real_open(file))

    assert find_copies(paths, exact=True).pairs.empty
    find_copies(paths, exact=True)
    assert len(opened) == 2 * 100  # for its pixels, and for its size

    shutil.copy2(paths[0], paths[99])  # the same name, size and date
    assert find_copies(paths, exact=True).pairs.to_numpy().tolist() == [[0, 99, 1]]
    assert len(opened) < 2 * 170


def test_equal_arrays_have_one_digest():
    image = np.asarray(scene(0))
    assert features.digest(image[::-1]) == features.digest(image[::-1].copy())


@pytest.mark.parametrize("kind", ["turned", "mirrored", "half the area", "squashed"])
def test_line_up(kind):
    one = np.asarray(photograph("coffee"))
    warped = line_up(one, np.asarray(AUGMENTATIONS[kind](photograph("coffee"))))
    covered = warped.any(axis=2)
    assert covered.mean() > 0.45
    assert np.median(np.abs(warped.astype(int) - one)[covered]) < 4


def test_line_up_whole_copies_and_strangers():
    one = np.asarray(photograph("coffee"))
    assert np.abs(line_up(one, np.rot90(one)).astype(int) - one).mean() < 1
    assert line_up(one, np.asarray(photograph("chelsea"))) is None


@pytest.mark.parametrize("kind", ["textured", "plain"])
def test_different_objects_on_one_background_are_not_copies(kind):
    images = []
    for seed in range(12):
        image, random = photograph("coffee"), np.random.default_rng(seed)
        left, top = random.integers(80, size=2).tolist()
        if kind == "textured":
            image.paste(scene(seed, 60, cells=8), (2 * left, top))
        else:
            colour = tuple(random.integers(256, size=3).tolist())
            ImageDraw.Draw(image).ellipse((2 * left, top, 2 * left + 70, top + 70), colour)
        images.append(np.asarray(image))
    erased = images[0].copy()
    erased[100:150, 20:90] = 0
    assert find_copies([*images, erased]).groups.tolist() == [*range(12), 0]
