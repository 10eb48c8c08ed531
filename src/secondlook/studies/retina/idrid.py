"""IDRiD (Porwal and others, 2018; CC BY 4.0): a second clinic, on which nothing is ever trained."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import pandas as pd

from secondlook.data.inputs import read_rgb
from secondlook.data.reading import read_images
from secondlook.data.sources import provided
from secondlook.errors import InputError
from secondlook.studies.retina.twins import same_eye_groups

ADDRESS = "https://ieee-dataport.org/open-access/indian-diabetic-retinopathy-image-dataset-idrid"
MISSING = (
    f"The second clinic is skipped. To test there, download IDRiD from {ADDRESS}, "
    "and give its folder as idrid_dir."
)
GRADED, SEGMENTED = 516, 81
LESIONS = {
    "MA": "microaneurysms",
    "HE": "haemorrhages",
    "EX": "hard exudates",
    "SE": "soft exudates",
}
# A quarter of the files' own size, at which a microaneurysm is still a few pixels wide.
MASK_SIZE = 1072, 712


class Clinic(NamedTuple):
    files: pd.DataFrame  # `file`, the grade's `number`, and `eye`, which twins share
    images: np.ndarray  # squeezed to squares, as APTOS's are


class Segmented(NamedTuple):
    file: str
    image: np.ndarray  # RGB, at `MASK_SIZE`
    masks: dict[str, np.ndarray]  # for each kind of lesion that it has


def find(folder: Path | None) -> Path | None:
    return folder or provided("idrid")


def graded(folder: Path | None, size: int, count: int) -> Clinic:
    """This many of the graded images, evenly spread. It is empty with no `folder`."""
    if folder is None or not count:
        files = pd.DataFrame({"file": [], "number": [], "eye": []})
        return Clinic(files, np.empty((0, size, size, 3), np.uint8))
    files = pd.concat([_grades(folder, side) for side in ("Training", "Testing")])
    files = files.take(np.linspace(0, len(files) - 1, min(count, len(files))).astype(int))
    images = read_images([folder / file for file in files["file"]], size)
    eyes = same_eye_groups(images)
    return Clinic(files.reset_index(drop=True).assign(eye=eyes), images)


def segmented(folder: Path, count: int) -> Iterator[Segmented]:
    """The first images in which experts outlined every lesion."""
    paths = sorted(folder.rglob("IDRiD_[0-9][0-9].jpg"), key=lambda path: path.name)
    masks = {path.stem: path for path in folder.rglob("IDRiD_*.tif")}
    if not paths or not masks:
        raise InputError(f"idrid_dir: {folder} lacks IDRiD's part “A. Segmentation”.")
    for path in paths[:count]:
        own = {
            kind: _shrunk(read_rgb(masks[name]).any(2).astype(np.float32)) >= 0.25
            for code, kind in LESIONS.items()
            if (name := f"{path.stem}_{code}") in masks
        }
        yield Segmented(path.relative_to(folder).as_posix(), _shrunk(read_rgb(path)), own)


def _grades(folder: Path, side: str) -> pd.DataFrame:
    """The training and the testing images have the same names, in different folders."""
    table = next(folder.rglob(f"*Grading_{side} Labels.csv"), None)
    paths = {path.stem: path for path in folder.rglob(f"*{side} Set/IDRiD_[0-9][0-9][0-9].jpg")}
    if table is None:
        raise InputError(f"idrid_dir: {folder} lacks IDRiD's part “B. Disease Grading”.")
    grades = pd.read_csv(table).set_index("Image name")["Retinopathy grade"].dropna()
    if absent := sorted(set(grades.index) - set(paths)):
        raise InputError(f"idrid_dir: {absent[0]}.jpg is missing from the {side} Set.")
    files = [paths[name].relative_to(folder).as_posix() for name in grades.index]
    return pd.DataFrame({"file": files, "number": grades.to_numpy(int)})


def _shrunk(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image, MASK_SIZE, interpolation=cv2.INTER_AREA)
