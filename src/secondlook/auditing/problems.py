"""Each file's problems, and what to do about them."""

from collections.abc import Sequence

import pandas as pd

from secondlook.data.labels.classes import near_duplicate_names
from secondlook.data.labels.folders import TEST, TRAIN, VALIDATION
from secondlook.errors import listing

TWIN_LEAK = "leaked: has a twin in training"
PATIENT_LEAK = "leaked: has a patient in training"
CHAINED_LEAK = "leaked: linked to training through twins and patients"
VALIDATION_LEAK = "leaked: has a twin or a patient in validation"
CONFLICT = "has a twin with another label"
STRAY_MARK = "class name with a stray mark"
NO_LABEL = "no label"
SOURCE = "has a twin or a patient that is held out"
REPEAT = "has a twin"
# The worst first.
ACTIONS = {
    TWIN_LEAK: "move it to training, or remove it",
    PATIENT_LEAK: "move it to training, or remove it",
    CHAINED_LEAK: "move it to training, or remove it",
    VALIDATION_LEAK: "move it to validation, or remove it",
    CONFLICT: "look at both, and correct the label that is wrong",
    STRAY_MARK: "correct the name of its class",
    NO_LABEL: "give it a label, or leave it out of training and scoring",
    SOURCE: "keep it, and act on the held-out images of its group",
    REPEAT: "keep its whole group on one side of every split",
}
COLUMNS = ["file", "label", "side", "problem", "action", "group", "related"]


def actions(images: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    """A row for each file and problem, from the audit's table of `images`.

    `related` is a file that shows the problem, such as the twin in training; for a stray mark, it
    is the class that was probably meant.
    """
    side, twins = images["side"], images[images["twins"] > 0]
    held_out, training = side.isin([VALIDATION, TEST]), side == TRAIN
    labelled = twins[twins["label"] != ""]
    # For each problem: the rows that have it, each with its related file.
    related = {
        TWIN_LEAK: _relatives(twins, "twins", held_out, training),
        PATIENT_LEAK: _relatives(images, "patient", held_out, training),
        CHAINED_LEAK: _relatives(images, "group", held_out, training),
        VALIDATION_LEAK: _relatives(images, "group", side == TEST, side == VALIDATION),
        CONFLICT: _differing(labelled, "label"),
        STRAY_MARK: images["label"].map(_meant_names(images["label"], classes)).dropna(),
        NO_LABEL: images["label"][(images["label"] == "") & any(classes)],
        SOURCE: _relatives(images, "group", training, held_out),
        REPEAT: _differing(twins, "file"),
    }
    # These say something only of files that a graver problem has not listed.
    for problem, graver in {
        CHAINED_LEAK: [TWIN_LEAK, PATIENT_LEAK],
        VALIDATION_LEAK: [TWIN_LEAK, PATIENT_LEAK, CHAINED_LEAK],
        REPEAT: [TWIN_LEAK, VALIDATION_LEAK, CONFLICT, SOURCE],
    }.items():
        for other in graver:
            related[problem] = related[problem].drop(related[other].index, errors="ignore")
    sizes, parts = images.groupby("group")["file"].transform("size"), []
    for problem, files in related.items():
        rows = images.loc[files.index].assign(related=files, size=sizes[files.index])
        rows = rows.sort_values(["size", "group"], ascending=[False, True], kind="stable")
        parts.append(rows.assign(problem=problem, action=ACTIONS[problem]))
    return pd.concat(parts)[COLUMNS]


def sentences(images: pd.DataFrame, found: pd.DataFrame) -> list[str]:
    """What the table that `actions` `found` comes to."""
    rows = dict(list(found.groupby("problem")))
    twins = images["twins"][images["twins"] > 0]
    held_out = f"of the {images['side'].isin([VALIDATION, TEST]).sum():,} held-out images"
    endings = {
        TWIN_LEAK: f"{held_out} have a twin in training",
        PATIENT_LEAK: f"{held_out} share a patient with training",
        CHAINED_LEAK: "more are linked to training through a chain of twins and patients",
        VALIDATION_LEAK: "test images have a twin or a patient in validation",
        CONFLICT: "images have a twin with another label",
        NO_LABEL: "images have no label",
    }
    said = (
        [f"{len(twins):,} images, in {twins.nunique():,} groups, have a twin."]
        if len(twins)
        else []
    )
    said += [
        f"{len(rows[problem]):,} {ending}: {listing(rows[problem]['file'], 3)}."
        for problem, ending in endings.items()
        if problem in rows
    ]
    if STRAY_MARK in rows:
        names = rows[STRAY_MARK][["label", "related"]].drop_duplicates().to_numpy()
        pairs = listing(f"'{odd}' and '{meant}'" for odd, meant in names)
        said.append(f"These classes differ only by a stray mark, and may be one: {pairs}.")
    return said


def _relatives(images: pd.DataFrame, key: str, these: pd.Series, among: pd.Series) -> pd.Series:
    """For each of `these` images that shares its `key` with one `among` the others: that file."""
    firsts = images.loc[among].groupby(key)["file"].first()
    return images.loc[these, key].map(firsts).dropna()


def _differing(twins: pd.DataFrame, column: str) -> pd.Series:
    """For each image that has a twin with another value in the column: that twin's file."""
    kinds = twins.drop_duplicates(["twins", column]).groupby("twins")
    first, second = (kinds.nth(place).set_index("twins") for place in (0, 1))
    is_like_first = twins[column] == twins["twins"].map(first[column])
    others = (
        twins["twins"].map(first["file"]).mask(is_like_first, twins["twins"].map(second["file"]))
    )
    return others.dropna()


def _meant_names(labels: pd.Series, classes: Sequence[str]) -> dict[str, str]:
    """For each class whose name nearly repeats a commoner one's: that name."""
    counts, meant = labels.value_counts(), dict[str, str]()
    for names in near_duplicate_names(classes):
        usual = max(names, key=lambda name: (counts[name], -len(name)))
        meant |= {name: usual for name in names if name != usual}
    return meant
