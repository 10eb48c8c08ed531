"""A small set with planted flaws, cut from three CC0 photographs that ship with scikit-image."""

from pathlib import Path

import numpy as np
import skimage.data
from PIL import Image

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

    def tile_of(name: str, number: int) -> Image.Image:
        return Image.open(folder / "train" / name / f"{number:02}.png")

    tile_of("brick", 1).rotate(90).save(folder / "test/brick/turned.png")
    tile_of("grass", 2).resize((96, 96)).save(folder / "test/grass/smaller.jpg")
    mirrored = tile_of("gravel", 3).transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    mirrored.save(folder / "train/grass/misfiled.png")
    return folder
