"""Pictures of the data set. Each takes its grey images, and the table of its files."""

import cv2
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from secondlook.report.plots import gallery
from secondlook.studies.brain.dataset import short_name
from secondlook.studies.brain.patients import BOX
from secondlook.studies.brain.plan import TWINS
from secondlook.studies.brain.tumours import box_masks

ACROSS, MOST_CLASSES = 6, 8


def one_of_each_class(files: pd.DataFrame) -> pd.DataFrame:
    """Drawn at random, from those that have a tumour box if the class has any."""
    drawn = files.sample(frac=1, random_state=0).sort_values("x", key=pd.isna, kind="stable")
    return drawn.drop_duplicates("number").sort_values("number").head(MOST_CLASSES)


def classes(grey: np.ndarray, files: pd.DataFrame) -> Figure:
    shown = one_of_each_class(files[~files["in_test_folder"]])
    return gallery(list(grey[shown.index]), [*map(short_name, shown["class"])], max(4, len(shown)))


def twins(grey: np.ndarray, files: pd.DataFrame) -> Figure:
    """Test images, above their twins in training."""
    tested = files[files["in_test_folder"]].drop_duplicates(TWINS).reset_index()
    trained = files[~files["in_test_folder"]].drop_duplicates(TWINS).reset_index()
    pairs = tested.merge(trained, on=TWINS)
    alike = pairs[pairs["number_x"] == pairs["number_y"]]
    pairs = (alike if len(alike) else pairs).groupby("number_x").head(2).head(ACROSS)
    return _titled(grey, files.loc[[*pairs["index_x"], *pairs["index_y"]]], len(pairs))


def patients(grey: np.ndarray, files: pd.DataFrame) -> Figure:
    """A row of slices for each of two patients."""
    distinct = files.dropna(subset="patient").drop_duplicates(TWINS)
    enough = distinct.groupby("patient").filter(
        lambda own: len(own) >= ACROSS and own["number"].nunique() == 1
    )
    chosen = enough.drop_duplicates("number")["patient"].head(2)
    shown = enough[enough["patient"].isin(chosen)].groupby("patient").head(ACROSS)
    return _titled(grey, shown.sort_values("patient", kind="stable"), ACROSS)


def mislabelled(grey: np.ndarray, wrong: pd.DataFrame) -> Figure:
    titles = [f"{short_name(own['class'])}\n({own['source_label']})" for _, own in wrong.iterrows()]
    return gallery(outlined(grey, wrong), titles, ACROSS + 1)


def unseen(grey: np.ndarray, files: pd.DataFrame) -> Figure:
    """For the two commonest classes of the unseen images: a row from training, and one of them."""
    shuffled = files.sample(frac=1, random_state=0)
    commonest = files.loc[files["no_look_alike"], "number"].value_counts().index[:2]
    rows = [
        shuffled[among & (shuffled["number"] == number)].head(ACROSS)
        for number in commonest
        for among in (~shuffled["in_test_folder"], shuffled["no_look_alike"])
    ]
    return _titled(grey, pd.concat(rows), ACROSS)


def outlined(grey: np.ndarray, files: pd.DataFrame) -> list[np.ndarray]:
    """These files' images, with a white line around each tumour box."""
    masks = box_masks(files[BOX].to_numpy(float), grey.shape[1]).astype(np.uint8)
    around = np.ones((5, 5), np.uint8)
    return [
        np.where(cv2.dilate(mask, around) > mask, np.uint8(255), image)
        for image, mask in zip(grey[files.index], masks, strict=True)
    ]


def _titled(grey: np.ndarray, files: pd.DataFrame, columns: int) -> Figure:
    titles = [
        f"{'test' if own['in_test_folder'] else 'train'}: {short_name(own['class'])}\n"
        f"{own['file_width']}×{own['file_height']}"
        for _, own in files.iterrows()
    ]
    return gallery(outlined(grey, files), titles, columns)
