"""Patients that the names of folders and files give, such as `patient_07` and `sub-01_T1w.png`."""

import re
from collections.abc import Sequence

from secondlook.data.labels.names import EXTENSION

_GAP = r"[ _.#-]"
_CODE = r"(?=[a-f]*\d)[a-f\d]{6,}(?![a-z\d])"  # a long one, such as 3fa9c2
_LETTERED = rf"(?<={_GAP})(?:[a-z]{{1,2}}\d+|[a-z](?![a-z\d]|.ray))"  # A12 or B, not x-ray
_ID = rf"(?:{_GAP}*(?:id|no|nr|number))?{_GAP}*(?P<id>{_CODE}|\d+|{_LETTERED})"
# In order of trust. Words that have other meanings count only at the start of a name.
_PATTERNS = [
    re.compile(rf"(?<![a-z])(?<!out.)(?<!non.)(?:patient|subject|subj|participant){_ID}"),
    re.compile(r"^sub-(?P<id>[a-z]*\d+)"),  # the BIDS standard of brain imaging
    re.compile(rf"^(?:case|person|control|volunteer|donor){_GAP}*(?P<id>\d+)"),
    re.compile(rf"^(?:pat|pt|sub){_GAP}?(?P<id>\d{{2,}})"),  # pt1 and sub1 are parts of something
    re.compile(r"^p[_-]?(?P<id>\d{2,})(?=/|[ _-].)"),  # P007/ and P007_3, but not a camera's P1010
]


def names_patient(folder: str) -> bool:
    return bool(_patient_in([f"{folder.lower()}/"]))


def patients_in(files: Sequence[str], labels: Sequence[str]) -> list[str]:
    """The patient that each file's path names, or "". `patient_07` and `Subject 7` are both "7".

    Numbering that starts again in each class is joined as well: keeping two people together costs
    little, and parting one leaks.
    """
    paths = [file.lower().split("/") for file in files]
    in_folders = {folders: _parts(folders) for folders in {tuple(path[:-1]) for path in paths}}
    # A name that every path has, such as that of an unzipped folder, tells nobody apart.
    everywhere = set.intersection(*map(set, in_folders.values()))
    patients = []
    for *folders, name in paths:
        parts = [part for part in in_folders[tuple(folders)] if part not in everywhere]
        stem = EXTENSION.sub("", name)
        patients.append(_patient_in(parts if _only_counts(stem, folders) else [*parts, stem]))
    if len(set(patients)) == 1 or _are_the_classes(patients, labels):
        return [""] * len(files)
    return patients


def _parts(folders: tuple[str, ...]) -> list[str]:
    """The innermost first: MIMIC keeps the patient `p10000032` in a folder `p10`."""
    return [f"{folder}/" for folder in reversed(folders)]


def _patient_in(parts: Sequence[str]) -> str:
    for pattern in _PATTERNS:
        for part in parts:
            if match := pattern.search(part):
                return re.sub(r"(?<!\d)0+(?=\d)", "", match["id"])
    return ""


def _only_counts(stem: str, folders: Sequence[str]) -> bool:
    """`person/person_12.jpg` is the twelfth image of a class."""
    word = stem.rstrip("0123456789").rstrip(" _.-")
    return word in folders or f"{word}s" in folders


def _are_the_classes(patients: Sequence[str], labels: Sequence[str]) -> bool:
    """As in face recognition, where the images of `subject01` have that label, or the label 1."""
    pairs = {pair for pair in zip(patients, labels, strict=True) if all(pair)}
    return len({label for _, label in pairs}) > 1 and all(
        patient == (_patient_in([f"{label.lower()}/"]) or label.lstrip("0") or "0")
        for patient, label in pairs
    )
