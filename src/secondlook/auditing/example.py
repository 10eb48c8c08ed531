"""A small set with planted flaws, cut from three CC0 photographs that ship with scikit-image."""

from itertools import product
from pathlib import Path

import numpy as np
import skimage.data
from PIL import Image, ImageEnhance, ImageOps

TEXTURES, TILES = ("brick", "grass", "gravel"), 4


def make_example(folder: Path) -> Path:
    """Sixteen tiles of each texture, of which four are for testing."""
    for name in TEXTURES:
        strips = np.split(getattr(skimage.data, name)(), TILES)
        tiles = [tile for strip in strips for tile in np.split(strip, TILES, axis=1)]
        for number, tile in enumerate(tiles):
            side = "train" if number % TILES else "test"
            (place := folder / side / name).mkdir(parents=True, exist_ok=True)
            # As if the bricks came from another camera.
            size = (144, 144) if name == "brick" else (128, 128)
            Image.fromarray(tile).resize(size).save(place / f"{number:02}.png")

    def tile_of(side: str, name: str, number: int) -> Image.Image:
        return Image.open(folder / side / name / f"{number:02}.png")

    # As if the set had been augmented first, and split afterwards.
    for name, number in product(TEXTURES, (0, 8)):
        copy = augmented(tile_of("test", name, number), np.random.default_rng(number))
        copy.save(folder / "train" / name / f"extra-{number:02}.jpg")
    mirrored = ImageOps.mirror(tile_of("train", "gravel", 3))
    mirrored.save(folder / "train/grass/misfiled.png")
    return folder


def augmented(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    """Turned, zoomed in and made a little darker or lighter, as augmentation does."""
    turned = image.rotate(rng.uniform(15, 45), Image.Resampling.BICUBIC)
    zoomed = ImageOps.crop(turned, image.width // 10).resize(image.size)
    return ImageEnhance.Brightness(zoomed).enhance(rng.uniform(0.9, 1.1))
