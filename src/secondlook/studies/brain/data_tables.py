"""What the table of files says about the data set."""

import pandas as pd

from secondlook.studies.brain.dataset import FOLDERS, short_name
from secondlook.studies.brain.origins import SCANNER_SIZE
from secondlook.studies.brain.plan import OFFICIAL, TWINS


def by_class(files: pd.DataFrame) -> pd.DataFrame:
    """How many files of each kind each class has, and then their totals."""
    kinds = pd.DataFrame(
        {
            "training": ~files["in_test_folder"],
            "test": files["in_test_folder"],
            "test, unseen": files["no_look_alike"],
            "test, no twin": files["no_twin"],
            "Cheng's slices": files["patient"].notna(),
        }
    )
    counts = kinds.groupby(files["class"].map(short_name)).sum()
    return pd.concat([counts, counts.sum().to_frame("all").T]).reset_index(names="class")


def has_leaked_twins(files: pd.DataFrame) -> bool:
    return bool((files["in_test_folder"] & ~files["no_twin"]).any())


def conflicts(files: pd.DataFrame) -> pd.DataFrame:
    """The files that have a twin with another label."""
    torn = files.groupby(TWINS)["class"].transform("nunique") > 1
    return files.loc[torn, [TWINS, "file", "class"]].sort_values(TWINS, kind="stable")


def mislabelled(files: pd.DataFrame) -> pd.DataFrame:
    """The files whose class is not the one that their source gives."""
    named = files[files["class"].isin(FOLDERS)].dropna(subset="source_label")
    return named[named["class"].map(short_name) != named["source_label"]]


def crossings(files: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """For each split, the percent of its test files whose twin, or patient, is not tested with it.

    That file was trained on. It is counted from the `predictions`, and not from the splitting.
    """
    rows = []
    for split, tested in predictions.groupby("split", sort=False):
        folds = files["file"].map(tested.set_index("file")["fold"])
        row = {"split": "official folders" if split == OFFICIAL else split}
        for name, column in {"a twin": TWINS, "their patient": "patient"}.items():
            parted = folds.fillna(0).groupby(files[column]).transform("nunique") > 1
            row[name] = 100 * parted[folds.notna() & files[column].notna()].mean()
        rows.append(row)
    return pd.DataFrame(rows)


def sources(files: pd.DataFrame) -> pd.DataFrame:
    """Clues to where each class's training images and unseen images came from."""
    files = files[files["no_look_alike"] | ~files["in_test_folder"]]
    is_square = (files[["file_width", "file_height"]] == SCANNER_SIZE).all(axis=1)
    clues = pd.DataFrame(
        {
            "512 × 512 (%)": 100.0 * is_square,
            "frame filled (%)": files["filled"],
            "head's brightness": files["brightness"],
        }
    )
    kind = files["in_test_folder"].map({False: ", training", True: ", unseen"})
    parts = clues.groupby(files["class"].map(short_name) + kind)
    return parts.mean().assign(images=parts.size()).reset_index(names="images of")
