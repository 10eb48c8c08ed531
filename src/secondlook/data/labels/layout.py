"""Setting aside the folders that are not classes: those of patients, and mere wrappers."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import takewhile

from secondlook.data.labels.folders import TRAIN, Folders, may_be_classes, outer_folders, side_named
from secondlook.data.labels.patient_names import names_patient
from secondlook.data.listing import shared_depth

_WRAPPER = re.compile(r"images?|imgs?|photos|data|files|all", re.IGNORECASE)
_NO_CLASS = re.compile(r"unknown|unlabell?ed|no[ _-]?labels?", re.IGNORECASE)
_VISIT = re.compile(r"(study|series|ses|session|visit|scan|exam|day|s|se|st)[ _-]?\d+|[\d._-]{6,}")
# Of people and cases, only these are never the classes themselves, as `subject01` can be.
_PATIENT = re.compile(r"patient|sub-")


def without_wrappers(parents: Sequence[Folders], sides: Sequence[str]) -> list[Folders]:
    """Each image's folders, less those that hold a whole side: `test/images`, `test/unknown`."""
    if not any(sides):
        return list(parents)
    shared = shared_depth(parents)
    by_side = defaultdict(set)
    for folders, side in zip(parents, sides, strict=True):
        by_side[side].add(folders[shared:])
    trained = {name for folders in by_side.get(TRAIN, ()) for name in folders}

    def wraps(name: str, side: str) -> bool:
        says_no_class = _NO_CLASS.fullmatch(name) and name not in trained
        return bool(says_no_class or _WRAPPER.fullmatch(name)) or side_named(name) == side

    skipped = {}
    for side, own in by_side.items():
        common = min(own)[: shared_depth(list(own))]
        skipped[side] = shared + len(list(takewhile(partial(wraps, side=side), common)))
    return [folders[skipped[side] :] for folders, side in zip(parents, sides, strict=True)]


def without_patients(parents: Sequence[Folders], in_headers: Sequence[str]) -> list[Folders]:
    """Each image's folders, less that of its patient, which may be above its class or below it.

    `in_headers` has each image's patient as its DICOM header gives it, in lower case, or "".
    """
    shared = shared_depth(parents)
    parents = [folders[shared:] for folders in parents]
    ids = _named_by_id(parents, in_headers)
    names = {name for folders in set(parents) for name in folders}
    patients = {name for name in names if names_patient(name) or name in ids}
    outer = {folders[0] for folders in parents if folders}
    if len(outer & patients) <= len(outer) / 2:
        # The classes come first, so below a patient's folder there are only visits and views.
        return [
            (*folders[:1], *takewhile(lambda name: name not in patients, folders[1:]))
            for folders in parents
        ]
    if inner := _classes_inside(parents):
        return inner
    if any(_PATIENT.search(name.lower()) or name in ids for name in outer):
        return [()] * len(parents)
    return [folders[:1] for folders in parents]


def _named_by_id(parents: Sequence[Folders], in_headers: Sequence[str]) -> set[str]:
    """The folders that hold only the patient whose id is their name, as a class `1` does not."""
    held = defaultdict(set)
    for folders, patient in set(zip(parents, in_headers, strict=True)):
        for name in folders:
            held[name].add(patient)
    return {name for name, patients in held.items() if patients == {name.lower()}}


def _classes_inside(parents: Sequence[Folders]) -> list[Folders]:
    """The folders below each patient's own, less those of visits. No list if none are classes."""
    owners = defaultdict(set)
    for folders in set(parents):
        for name in folders[1:]:
            if not _VISIT.fullmatch(name.lower()):
                owners[name].add(folders[0])
    inner = [tuple(name for name in folders[1:] if name in owners) for folders in parents]
    # If no two patients share a name, these are dates or descriptions.
    are_shared = any(len(owners[name]) > 1 for name in set(outer_folders(inner)) - {""})
    return inner if are_shared and may_be_classes(inner) else []
