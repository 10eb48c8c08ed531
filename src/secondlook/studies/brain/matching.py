"""Makes the tables that ship with the study: `patients.csv` and `twins.csv`.

    python -m secondlook.studies.brain.matching CHENG_FOLDER OUT_FOLDER

Most of the set was copied from Cheng's (doi:10.6084/m9.figshare.1512427, CC BY 4.0), which names
each slice's patient and outlines its tumour. CHENG_FOLDER holds its `.mat` files, which need
`pip install h5py`, or else `slices.csv` and `slices/<slice>.jpg` made from them.
"""

from pathlib import Path

import click
import cv2
import numpy as np
import pandas as pd

from secondlook.data.images import resize, to_grey
from secondlook.data.imageset import ImageSet
from secondlook.data.reading import read_images
from secondlook.errors import InputError
from secondlook.evaluation.groups import group_images
from secondlook.evaluation.thumbnails import most_alike, similar_thumbnails
from secondlook.studies.brain import dataset
from secondlook.studies.brain.patients import BOX, short_digests

# At this size a copy correlates above 0.99 with its source, and no other file above 0.95.
SIDE, SAME_SLICE = 64, 0.98
CHENG_LABELS = {1: "meningioma", 2: "glioma", 3: "pituitary"}


def read_slices(folder: Path) -> tuple[pd.DataFrame, np.ndarray]:
    """Each slice's number, patient, label and tumour box, and its grey thumbnail."""
    if (folder / "slices.csv").exists():
        slices = pd.read_csv(folder / "slices.csv", dtype={"patient": str})
        paths = [folder / "slices" / f"{number}.jpg" for number in slices["slice"]]
        return slices, to_grey(read_images(paths, SIDE))
    files = sorted(folder.rglob("[0-9]*.mat"), key=lambda file: int(file.stem))
    if not files:
        raise InputError(f"{folder} has neither Cheng's .mat files nor a slices.csv.")
    rows, images = zip(*map(_read_mat, files), strict=True)
    return pd.DataFrame(rows, columns=["slice", "patient", "label", *BOX]), np.stack(images)


def find_patients(data: ImageSet, slices: pd.DataFrame, thumbnails: np.ndarray) -> pd.DataFrame:
    """A row for each file that is one of the slices."""
    nearest, correlation = most_alike(data.grey, thumbnails, SIDE)
    found = slices.take(nearest).rename(columns={"label": "source_label"})
    found.insert(0, "file", data.files)
    found.insert(1, "digest", short_digests(data))
    # MR040240 and MR040240B are probably one person's two scans. Joining them is the safe guess.
    found["patient"] = found["patient"].str.replace("[A-Z]$", "", regex=True)
    return found[correlation > SAME_SLICE]


def find_twins(data: ImageSet) -> pd.DataFrame:
    """A row for each file that has a twin."""
    groups = group_images(data, similar_thumbnails)
    table = pd.DataFrame({"file": data.files, "digest": short_digests(data), "twins": groups})
    return table[table.duplicated("twins", keep=False)]


def _read_mat(file: Path) -> tuple[tuple[object, ...], np.ndarray]:
    import h5py

    with h5py.File(file) as content:
        # MATLAB stores an array column by column.
        fields = {name: values[()].T for name, values in content["cjdata"].items()}
    patient = "".join(map(chr, fields["PID"].ravel()))
    left, top, *size = cv2.boundingRect(np.ascontiguousarray(fields["tumorMask"], np.uint8))
    centre = np.add([left, top], np.divide(size, 2))
    box = (np.array([centre, size]) / fields["tumorMask"].shape[::-1]).ravel().round(2)
    row = int(file.stem), patient, CHENG_LABELS[int(fields["label"].item())], *box
    return row, resize(fields["image"].astype(np.float32), SIDE)


@click.command()
@click.argument("cheng_folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out_folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(cheng_folder: Path, out_folder: Path) -> None:
    """Write patients.csv and twins.csv for the brain set."""
    slices, data = read_slices(cheng_folder), dataset.load(None)
    find_patients(data, *slices).to_csv(out_folder / "patients.csv", index=False)
    find_twins(data).to_csv(out_folder / "twins.csv", index=False)


if __name__ == "__main__":
    main()
