"""Each image's patient, from all that is known: tables, names and DICOM headers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from secondlook.data.grouping import joined
from secondlook.data.labels.patient_names import patients_in
from secondlook.errors import InputError, listing

NONE_KNOWN = (
    "No patients are known. If several images come from one patient, name their folders or files "
    "like patient_07, or give a table with the columns 'file' and 'patient'."
)


class Patients(NamedTuple):
    groups: np.ndarray  # a number for each image, its own if its patient is unknown
    sources: tuple[str, ...]
    note: str


def find_patients(
    said: pd.DataFrame, files: Sequence[str], labels: Sequence[str], in_headers: Sequence[str]
) -> Patients:
    """Images are of one patient if any source says so. `said` is what the tables say."""
    by_source = {
        "a table": _in_tables(said, files),
        "names": [_numbered(patients_in(files, labels))],
        "DICOM headers": [_numbered(in_headers)],
    }
    sources = tuple(name for name, own in by_source.items() if np.any(np.array(own) >= 0))
    groupings = [grouping for own in by_source.values() for grouping in own]
    groups, is_known = joined(*groupings), np.max(groupings, axis=0) >= 0
    if not sources:
        return Patients(groups, sources, NONE_KNOWN)
    count = len(set(groups[is_known]))
    note = (
        f"Found {count:,} {'patient' if count == 1 else 'patients'}, from {' and '.join(sources)}."
    )
    if not is_known.all():
        note += f" None is known for {np.sum(~is_known):,} of the {len(files):,} images."
    return Patients(groups, sources, note)


def _numbered(names: Sequence[str]) -> np.ndarray:
    """A number for each name, and −1 for an empty one."""
    return pd.factorize(np.array([name or None for name in names], object))[0]


def _in_tables(said: pd.DataFrame, files: Sequence[str]) -> list[np.ndarray]:
    """A grouping for each kind of column, such as patients and lesions."""
    groupings = []
    for _, names in said.set_index("row").filter(like="group ").items():
        names = names[names.fillna("") != ""].reset_index().drop_duplicates().set_index("row")
        if len(twice := names.index[names.index.duplicated()]):
            named = listing(files[row] for row in twice)
            raise InputError(f"These images belong to more than one patient or group: {named}.")
        groupings.append(pd.factorize(names.iloc[:, 0].reindex(range(len(files))))[0])
    return groupings
