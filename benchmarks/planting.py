"""Sets of real images with known copies among them, made with torchvision and Pillow.

The finder's constants were chosen on the files in tuned_on.txt, which are left out here, and on
copies made with OpenCV. The kinds in NEW_KINDS had no part in that.
"""

import io
import os
from collections.abc import Callable, Sequence
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from PIL import Image, ImageFilter, ImageOps
from torchvision.transforms import v2

from secondlook.data.decoding import read_image
from secondlook.data.listing import find_images
from secondlook.evaluation.copies import find_copies

FOLDERS = {"brain": "brain", "retinas": "aptos", "faces": "celeba", "paintings": "wikiart"}
BILINEAR = v2.InterpolationMode.BILINEAR
Augmentation = Callable[[Image.Image], Image.Image]


def data_folder() -> Path:
    return Path(os.environ["SECONDLOOK_DATA"])


def uniform(low: float, high: float) -> float:
    """From torch's generator, so that one seed fixes our draws and torchvision's."""
    return low + (high - low) * torch.rand(()).item()


def on_tensor(transform: Callable) -> Augmentation:
    floats = v2.ToDtype(torch.float32, scale=True)
    return v2.Compose([v2.ToImage(), floats, transform, v2.ToPILImage()])


def cropped(image: Image.Image) -> Image.Image:
    return v2.RandomResizedCrop(image.size[::-1], scale=(0.5, 0.9))(image)


def blurred(image: Image.Image) -> Image.Image:
    return image.filter(ImageFilter.GaussianBlur(uniform(0.5, 2) * max(image.size) / 224))


def noisy(image: Image.Image) -> Image.Image:
    return on_tensor(v2.GaussianNoise(sigma=uniform(0.02, 0.06)))(image)


def turned_with_fill(mode: str) -> Augmentation:
    """A turn that fills the corners as `np.pad` does in this mode."""

    def turn(image: Image.Image) -> Image.Image:
        margin = max(image.size) // 2
        padded = np.pad(np.asarray(image), [(margin, margin), (margin, margin), (0, 0)], mode)
        turned = Image.fromarray(padded).rotate(uniform(-45, 45), Image.Resampling.BICUBIC)
        return ImageOps.crop(turned, margin)

    return turn


def salt_and_pepper(image: Image.Image) -> Image.Image:
    pixels, draws, share = (
        np.array(image),
        torch.rand(image.size[::-1]).numpy(),
        uniform(0.01, 0.04),
    )
    pixels[draws < share / 2], pixels[draws > 1 - share / 2] = 0, 255
    return Image.fromarray(pixels)


def motion_blurred(image: Image.Image) -> Image.Image:
    length = round(uniform(3, 9) * image.width / 224)
    shifted = [np.roll(np.asarray(image), shift, axis=1) for shift in range(length)]
    return Image.fromarray(np.mean(shifted, axis=0).round().astype(np.uint8))


def small_webp(image: Image.Image) -> Image.Image:
    file = io.BytesIO()
    ImageOps.contain(image, (128, 128)).save(file, "WEBP", quality=round(uniform(60, 90)))
    return Image.open(file)


def vignetted(image: Image.Image) -> Image.Image:
    darkness = Image.radial_gradient("L").resize(image.size).point(lambda level: level // 2)
    return Image.composite(Image.new("RGB", image.size), image, darkness)


def squashed(image: Image.Image) -> Image.Image:
    return image.resize((round(image.width * uniform(0.65, 0.85)), image.height))


def with_holes(image: Image.Image) -> Image.Image:
    hole = v2.RandomErasing(1, scale=(0.005, 0.015))
    return on_tensor(v2.Compose([hole] * 10))(image)


turned = v2.RandomRotation(180, BILINEAR)
recoloured = v2.ColorJitter(0.4, 0.4, 0.4, 0.1)
erased = on_tensor(v2.RandomErasing(1, scale=(0.02, 0.25)))
sheared = v2.RandomAffine(0, (0.1, 0.1), shear=(-15, 15, -10, 10), interpolation=BILINEAR)

FAMILIAR_KINDS: dict[str, Augmentation] = {
    "turned": turned,
    "cropped": cropped,
    "sheared": sheared,
    "perspective": v2.RandomPerspective(0.3, p=1),
    "recoloured": recoloured,
    "blurred": blurred,
    "noisy": noisy,
    "erased": erased,
    "reflected fill": turned_with_fill("reflect"),
    "mixed": v2.Compose(
        [
            cropped,
            v2.RandomRotation(30, BILINEAR),
            recoloured,
            v2.RandomChoice([blurred, noisy, erased]),
        ]
    ),
    "salt and pepper": v2.Compose([turned, salt_and_pepper]),
    "equalised": v2.Compose([cropped, ImageOps.equalize]),
    "small WebP": v2.Compose([turned, small_webp]),
    "many holes": v2.Compose([sheared, with_holes]),
}
NEW_KINDS: dict[str, Augmentation] = {
    "zoomed out": v2.RandomZoomOut(fill=128, side_range=(1.2, 1.6), p=1),
    "edge fill": turned_with_fill("edge"),
    "wrapped fill": turned_with_fill("wrap"),
    "motion blur": v2.Compose([sheared, motion_blurred]),
    "grey and sharpened": v2.Compose([turned, v2.Grayscale(3), v2.RandomAdjustSharpness(3, p=1)]),
    "RandAugment": v2.RandAugment(interpolation=BILINEAR),
    "posterised": v2.Compose([cropped, v2.RandomPosterize(5, p=1)]),
    "vignette": v2.Compose([turned, vignetted]),
    "squashed": v2.Compose([squashed, v2.RandomRotation(15, BILINEAR)]),
}
KINDS = FAMILIAR_KINDS | NEW_KINDS


def held_out_originals(name: str) -> list[Path]:
    """The images of a set that tuning never saw, without whole copies, in a fixed random order."""
    paths = find_images(data_folder() / FOLDERS[name])
    tuned_on = set(Path(__file__).with_name("tuned_on.txt").read_text().splitlines())
    table = pd.DataFrame({"path": paths, "group": find_copies(paths, exact=True).groups})
    seen = [path.relative_to(data_folder()).as_posix() in tuned_on for path in paths]
    unseen = table[~table["group"].isin(table["group"][seen])].drop_duplicates("group")
    return unseen["path"].sample(frac=1, random_state=2).tolist()


def plant(originals: Sequence[Path], folder: Path, seed: int = 2) -> pd.DataFrame:
    """Write 0, 1, 2 and 3 copies of the originals in turn, and mirror half of them.

    Returns each file's `path`, its `source` and its `kind`.
    """
    torch.manual_seed(seed)
    kinds, rows = cycle(KINDS), []
    for source, path in enumerate(originals):
        original = Image.fromarray(read_image(path))
        rows.append((path, source, "original"))
        for number in range(source % 4):
            kind, copy = next(kinds), folder / f"{source:05}-{number}.jpg"
            v2.RandomHorizontalFlip()(KINDS[kind](original)).save(copy, quality=90)
            rows.append((copy, source, kind))
    return pd.DataFrame(rows, columns=["path", "source", "kind"])


def published(name: str) -> pd.DataFrame:
    """A set that its publishers augmented, as `plant` describes one. We tuned on even sources."""
    folder = data_folder() / "augmented"
    table = pd.read_csv(folder / f"{name}-sources.csv")
    sources = pd.factorize(table["source"], sort=True)[0]
    paths = [folder / name / file for file in table["file"]]
    kinds = np.where(sources % 2, "held-out sources", "tuning sources")
    return pd.DataFrame({"path": paths, "source": sources, "kind": kinds})
