"""Simulated photographs of cloth.

Every distortion takes a strength: 0 changes nothing and 1 is a poor but usable photograph.
The strength sets its size; only its direction or place is random.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.random import Generator

PHOTO_SIZE = 256

Effect = Callable[[np.ndarray, float, Generator], np.ndarray]


def rotation(strength: float, rng: Generator) -> np.ndarray:
    """45° off the nearest quarter turn, which is the most there is"""
    angle = 45 * min(strength, 1) * rng.choice([-1, 1]) + 90 * rng.integers(4)
    return np.vstack([cv2.getRotationMatrix2D((0, 0), float(angle), 1), [0, 0, 1]])


def scale(strength: float, rng: Generator) -> np.ndarray:
    """1.5 times nearer or farther"""
    zoom = 1.5 ** (strength * rng.choice([-1, 1]))
    return np.diag([zoom, zoom, 1])


def perspective(strength: float, rng: Generator) -> np.ndarray:
    """the cloth tilted by 30°, seen from 1.5 widths away"""
    tilt = np.radians(30 * strength)
    turn = np.vstack([cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), 1), [0, 0, 1]])
    lean = np.array([[1, 0, 0], [0, np.cos(tilt), 0], [0, np.sin(tilt) / 1.5, 1]])
    return turn.T @ lean @ turn


def framing(strength: float, rng: Generator) -> np.ndarray:
    """off centre by half the motif's width"""
    x, y = 0.5 * strength * _direction(rng)
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])


def uneven_light(image: np.ndarray, strength: float, rng: Generator) -> np.ndarray:
    """brightness varying from 0.5 to 2 times"""
    return _lit(image, 2 ** (strength * _smooth_field(image, 3, rng)))


def blur(image: np.ndarray, strength: float, rng: Generator) -> np.ndarray:
    """Gaussian, σ = 2 px"""
    return cv2.GaussianBlur(image, (0, 0), 2 * strength)


def jpeg(image: np.ndarray, strength: float, rng: Generator) -> np.ndarray:
    """quality 30"""
    quality = [cv2.IMWRITE_JPEG_QUALITY, round(100 * 0.3**strength)]
    _, encoded = cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), quality)
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB))


def wrinkles(image: np.ndarray, strength: float, rng: Generator) -> np.ndarray:
    """the cloth displaced by up to 8 px"""
    rows, columns = np.indices(image.shape[:2], dtype=np.float32)
    x, y = (axis + 8 * strength * _smooth_field(image, 7, rng) for axis in (columns, rows))
    return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def occlusion(image: np.ndarray, strength: float, rng: Generator) -> np.ndarray:
    """a plain square over 15% of the frame"""
    side = round(len(image) * min(0.15 * strength, 1) ** 0.5)
    top, left = rng.integers(len(image) - side + 1, size=2)
    covered = image.copy()
    covered[top : top + side, left : left + side] = rng.integers(256, size=3)
    return covered


def colour_cast(image: np.ndarray, strength: float, rng: Generator) -> np.ndarray:
    """1.3 times warmer or colder light, and every hue turned by 20°"""
    warmth, turn = strength * rng.choice([-1, 1], 2)
    about_grey, _ = cv2.Rodrigues(np.full(3, np.radians(20 * turn) / np.sqrt(3)))
    return cv2.transform(image, about_grey @ np.diag([1.3**warmth, 1, 1.3**-warmth]))


def shake(image: np.ndarray, strength: float, rng: Generator) -> np.ndarray:
    """motion blur 9 px long"""
    reach = int(np.ceil(4.5 * strength))
    steps = np.linspace(-4.5, 4.5, 64)[:, None] * strength * _direction(rng)
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    np.add.at(kernel, tuple(np.rint(steps + reach).astype(int).T), 1 / len(steps))
    return cv2.filter2D(image, -1, kernel)


def noise(image: np.ndarray, strength: float, rng: Generator) -> np.ndarray:
    """sensor noise, σ = 15 grey levels"""
    grain = 15 * strength * rng.standard_normal(image.shape, dtype=np.float32)
    return cv2.add(image, grain, dtype=cv2.CV_8U)


# Both in the order in which they act, from the cloth to the file.
VIEWPOINTS = {view.__name__: view for view in (framing, rotation, scale, perspective)}
EFFECTS: dict[str, Effect] = {
    effect.__name__: effect
    for effect in (wrinkles, occlusion, uneven_light, colour_cast, blur, shake, noise, jpeg)
}
SEEN = ("rotation", "scale", "perspective", "framing", "blur", "uneven_light", "jpeg")
UNSEEN = ("wrinkles", "occlusion", "colour_cast", "shake", "noise")


@dataclass(frozen=True)
class Camera:
    """Every `SEEN` distortion at a random strength below `up_to`, plus those in `exactly`."""

    up_to: float = 0
    exactly: Mapping[str, float] = field(default_factory=dict)

    def __call__(self, image: np.ndarray, rng: Generator) -> np.ndarray:
        strengths = {kind: rng.uniform(0, self.up_to) for kind in SEEN} | dict(self.exactly)
        photo = cv2.resize(image, (PHOTO_SIZE, PHOTO_SIZE), interpolation=cv2.INTER_AREA)
        views = [view(s, rng) for kind, view in VIEWPOINTS.items() if (s := strengths[kind])]
        if views:
            photo = _seen_through(photo, views)
        for kind, effect in EFFECTS.items():
            if strengths.get(kind):
                photo = effect(photo, float(strengths[kind]), rng)
        return photo


# A little harsher than the test photographs.
TRAINING_CAMERA = Camera(up_to=1.25)


def meaning(kind: str) -> str:
    """What strength 1 of a distortion does."""
    return str((VIEWPOINTS[kind] if kind in VIEWPOINTS else EFFECTS[kind]).__doc__)


def _seen_through(image: np.ndarray, views: list[np.ndarray]) -> np.ndarray:
    """Warp once by all the homographies. Beyond the crop the motif repeats, as on the cloth."""
    size, centre = len(image), (len(image) - 1) / 2
    to_pixels = np.array([[size, 0, centre], [0, size, centre], [0, 0, 1]])
    homography = np.linalg.multi_dot([to_pixels, *reversed(views), np.linalg.inv(to_pixels)])
    return cv2.warpPerspective(image, homography, (size, size), borderMode=cv2.BORDER_WRAP)


def _direction(rng: Generator) -> np.ndarray:
    angle = rng.uniform(0, 2 * np.pi)
    return np.array([np.cos(angle), np.sin(angle)])


def _smooth_field(image: np.ndarray, knots: int, rng: Generator) -> np.ndarray:
    """A random smooth surface over the image that spans −1 to 1."""
    coarse = rng.random((knots, knots), dtype=np.float32)
    surface = cv2.resize(coarse, image.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return cv2.normalize(surface, surface, -1, 1, cv2.NORM_MINMAX)


def _lit(image: np.ndarray, gain: np.ndarray) -> np.ndarray:
    return cv2.multiply(image, cv2.cvtColor(gain, cv2.COLOR_GRAY2RGB), dtype=cv2.CV_8U)
