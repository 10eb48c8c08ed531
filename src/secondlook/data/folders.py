"""Labels from a folder for each class, with or without folders for training and testing."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from secondlook.errors import InputError, listing

SIDES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def labels_from_folders(folder: Path, paths: Sequence[Path]) -> pd.DataFrame:
    """Each image's `label` and `side` of the split, which is empty if the folders make none."""
    parents = [path.relative_to(folder).parts[:-1] for path in paths]
    sides = [next((SIDES[p.lower()] for p in parts if p.lower() in SIDES), "") for parts in parents]
    parents = [tuple(p for p in parts if p.lower() not in SIDES) for parts in parents]
    # Folders that hold everything, such as the one left by unzipping, are not classes.
    while len(tops := {parts[0] for parts in parents if parts}) == 1:
        parents = [parts[1:] for parts in parents]
    if not tops:
        raise InputError(f"{folder} needs a folder for each of two or more classes.")
    names = pd.Series([path.relative_to(folder).as_posix() for path in paths])
    table = pd.DataFrame({"label": [parts[0] if parts else "" for parts in parents], "side": sides})
    if len(loose := names[table["label"] == ""]):
        raise InputError(f"These images in {folder} are in no class's folder: {listing(loose)}.")
    if any(sides) and len(loose := names[table["side"] == ""]):
        raise InputError(f"These images are in no training or test folder: {listing(loose)}.")
    return table
