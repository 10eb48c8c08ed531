"""The small grey pictures that stand for the images, and the filters that we look at them with."""

import cv2
import numpy as np

SIDE = 160
# A tiny image is enlarged at most this much, as more pixels would only pass for more evidence.
MOST_ENLARGED = 3


def picture_of(rgb: np.ndarray) -> np.ndarray:
    """(height, width, 3) to 8-bit grey in the same proportions, with about SIDE × SIDE pixels."""
    # The plain mean, as luma would all but lose detail that a change of hue moves into blue.
    grey = cv2.transform(rgb, np.full((1, 3), 1 / 3))
    return with_area(_without_specks(grey), min(SIDE**2, MOST_ENLARGED**2 * grey.size))


def _without_specks(grey: np.ndarray) -> np.ndarray:
    """Removes salt-and-pepper noise, in which pixels stand out from all eight neighbours."""
    ring = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)
    above = cv2.subtract(grey, cv2.dilate(grey, ring))
    below = cv2.subtract(cv2.erode(grey, ring), grey)
    specks = (np.maximum(above, below) > 60).astype(np.float32)
    if np.quantile(resize(specks, 4, 4), 0.3) < 0.001:  # they must lie all over the image
        return grey
    median = cv2.medianBlur(grey, 3)
    return np.where(cv2.absdiff(grey, median) > 15, median, grey)


def with_area(grey: np.ndarray, pixels: int) -> np.ndarray:
    """Resized to about this many pixels, in the same proportions unless it is a thin strip."""
    scale = np.sqrt(pixels / grey.size)
    height, width = (int(np.clip(round(side * scale), 24, 4 * SIDE)) for side in grey.shape)
    return resize(grey, width, height)


def resize(grey: np.ndarray, width: int, height: int) -> np.ndarray:
    """By area when shrinking, which does not alias, and bicubic when enlarging."""
    shrinking = grey.shape[0] >= height and grey.shape[1] >= width
    method = cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
    return cv2.resize(grey, (width, height), interpolation=method)


def pack(picture: np.ndarray) -> bytes:
    """As a JPEG, since 50,000 plain pictures would take 1.3 GB."""
    # Faint detail needs a high quality. Strong detail makes a large file, and survives a lower one.
    for quality in (96, 90, 80):
        packed = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
        if packed.size < 10_000:
            break
    return packed.tobytes()


def unpack(packed: bytes) -> np.ndarray:
    return np.asarray(cv2.imdecode(np.frombuffer(packed, np.uint8), cv2.IMREAD_GRAYSCALE))


def blur(picture: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian blur, in float32."""
    width = 2 * round(2.5 * sigma) + 1
    return cv2.GaussianBlur(np.asarray(picture, np.float32), (width, width), sigma)


def even_contrast(picture: np.ndarray) -> np.ndarray:
    """The detail in 8 bits, equally strong everywhere, so that a faint vessel counts as an edge."""
    detail = blur(picture, 0.7) - blur(picture, 4)
    contrast = np.sqrt(blur(detail**2, 4))
    return np.clip(128 + 50 * detail / (1 + contrast), 0, 255).astype(np.uint8)
