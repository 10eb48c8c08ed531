import numpy as np
import pytest

from secondlook.studies.batik import augment, photos
from secondlook.studies.batik.features import describe_copies
from secondlook.studies.batik.readings import thumbnail
from secondlook.studies.batik.standin import stand_in

WHITE = np.full((512, 512), 255, np.uint8)
CLOTH = stand_in(8, 256).images[0]


def draws(augmentation, image=WHITE, count=40):
    return [augmentation(image, np.random.default_rng(seed)) for seed in range(count)]


def marker_after(augmentation, x, y):
    """Where a spot at (x, y) from the centre goes."""
    image = np.zeros((513, 513), np.uint8)
    image[254 + y : 259 + y, 254 + x : 259 + x] = 255
    return np.array([np.argwhere(d > 127).mean(0)[::-1] - 256 for d in draws(augmentation, image)])


@pytest.mark.parametrize("name", augment.SINGLE_IMAGE)
def test_seeded_and_leaves_its_input_alone(name):
    image = CLOTH[..., 0].copy()
    first, again = (draws(augment.SINGLE_IMAGE[name], image, 4) for _ in range(2))
    assert np.array_equal(first, again)
    assert np.array_equal(image, CLOTH[..., 0])
    assert any((copy != image).any() for copy in first)


def test_flip_gives_all_four_mirror_images():
    places = {tuple(place) for place in marker_after(augment.flip, 100, 50)}
    assert places == {(100, 50), (-100, 50), (100, -50), (-100, -50)}


def test_rotate_takes_steps_of_ten_degrees():
    x, y = marker_after(augment.rotate, 200, 0).T
    assert set(np.degrees(np.arctan2(y, x)).round()) == set(range(-30, 31, 10))


@pytest.mark.parametrize(
    ("name", "start", "low", "high"),
    [("scale", (200, 0), 160, 240), ("shear", (0, 200), -54, 54), ("translate", (0, 0), -52, 52)],
)
def test_geometry_fills_its_range(name, start, low, high):
    x = marker_after(augment.SINGLE_IMAGE[name], *start)[:, 0]
    slack = (high - low) / 8
    assert low <= x.min() < low + slack
    assert high - slack < x.max() <= high


@pytest.mark.parametrize(
    ("name", "least", "most"),
    [
        ("cutout", 2500 / 512**2, 7500 / 512**2),
        ("grid_mask", 0.46, 0.54),
        ("hide_and_seek", 0.199, 0.201),
        ("random_erasing", 0.098, 0.202),
    ],
)
def test_share_of_the_image_that_is_hidden(name, least, most):
    hidden = [np.mean(copy != 255) for copy in draws(augment.SINGLE_IMAGE[name])]
    assert least <= min(hidden) <= max(hidden) <= most


def test_pairing_averages_with_another_image():
    pool = np.stack([np.full((8, 8), shade, np.uint8) for shade in (100, 200)])
    for seed in range(8):
        assert (augment.sample_pairing(pool[0], np.random.default_rng(seed), pool) == 150).all()


def test_copies_stay_with_their_source_and_follow_the_seed():
    images = np.stack([np.full((128, 128), shade, np.uint8) for shade in (50, 150, 250)])
    first, other = (describe_copies(images, augment.cutout, 2, thumbnail, s, "x") for s in (0, 1))
    assert first.max(axis=2).tolist() == [[50, 50], [150, 150], [250, 250]]
    assert not np.array_equal(first, other)
    assert not np.array_equal(first[:, 0], first[:, 1])


def test_a_camera_with_no_distortion_changes_nothing():
    assert np.array_equal(photos.Camera()(CLOTH, np.random.default_rng(0)), CLOTH)


@pytest.mark.parametrize("kind", [k for k in photos.SEEN + photos.UNSEEN if k != "rotation"])
def test_a_stronger_distortion_changes_more(kind):
    def change(strength):
        shots = draws(photos.Camera(exactly={kind: strength}), CLOTH, 4)
        return np.abs(np.array(shots, float) - CLOTH).mean()

    assert 0 <= change(0.02) < change(2)


def test_training_photographs_never_hold_an_unseen_kind(monkeypatch):
    calls = []
    for kind in photos.EFFECTS:
        monkeypatch.setitem(photos.EFFECTS, kind, lambda x, *_, kind=kind: calls.append(kind) or x)
    draws(photos.Camera(up_to=1.25), CLOTH, 5)
    assert set(calls) == {"blur", "uneven_light", "jpeg"}
