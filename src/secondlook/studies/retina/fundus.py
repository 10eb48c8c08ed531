"""Where the retina is in a photograph, and what is left when it is painted over."""

import cv2
import numpy as np

from secondlook.data.images import resize


def mask(image: np.ndarray) -> np.ndarray:
    """True inside the camera's window: pixels that are not far darker than the middle."""
    brightness = np.maximum.reduce(cv2.split(image))
    height, width = brightness.shape
    middle = np.median(brightness[height // 3 : -height // 3, width // 3 : -width // 3])
    return brightness > max(10, 0.2 * middle)


def crop(image: np.ndarray) -> np.ndarray:
    """Without the black margins, which differ from camera to camera."""
    inside = mask(image)
    rows, columns = (np.flatnonzero(inside.mean(axis) > 0.03) for axis in (1, 0))
    if not (len(rows) and len(columns)):
        return image
    return image[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def painted_over(image: np.ndarray) -> np.ndarray:
    """A 16x16 picture of the window's outline, filled with the retina's mean brightness."""
    inside = mask(image).astype(np.uint8)
    # The hull fills any hole that a dark lesion leaves.
    if (points := cv2.findNonZero(inside)) is not None:
        cv2.fillConvexPoly(inside, cv2.convexHull(points), (1,))
    brightness = cv2.mean(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), inside)[0]
    return resize(inside * np.float32(brightness), 16)


def outline_and_brightness(images: np.ndarray) -> np.ndarray:
    """For each image, the 16x16 outline and one number for brightness."""
    pictures = np.stack([painted_over(image).ravel() for image in images])
    brightness = pictures.max(1, keepdims=True)
    return np.hstack([pictures / np.maximum(brightness, 1), brightness])
