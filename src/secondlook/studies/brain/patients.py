"""What is known of each file: its twins, its patient, and where its tumour is.

The two tables are made by `matching.py`. Files are looked up by their content, not their name.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pandas as pd

from secondlook.data.grouping import joined
from secondlook.data.imageset import ImageSet
from secondlook.data.reading import file_digests
from secondlook.evaluation.groups import group_images, require_training_groups
from secondlook.evaluation.thumbnails import similar_thumbnails
from secondlook.studies.brain import dataset
from secondlook.studies.brain.origins import clues
from secondlook.studies.brain.plan import FOLDS, PATIENTS, TWINS, stricter_split

BOX = ["x", "y", "width", "height"]  # the centre and the size, as shares of the image's side


def shipped(name: str) -> pd.DataFrame:
    """The table `patients` or `twins`."""
    with (files("secondlook.studies.brain") / f"{name}.csv").open() as file:
        return pd.read_csv(file, dtype={"digest": str, "patient": str})


def short_digests(data: ImageSet) -> list[str]:
    if data.paths is None:
        return [""] * len(data)
    return [digest[:12] for digest in file_digests(data.paths.tolist())]


def describe_files(
    data: ImageSet, stricter: Sequence[float] = (), tell: Callable[[str], object] = print
) -> pd.DataFrame:
    """A row for each image, with a column of group numbers for each split that keeps groups.

    `patient`, `source_label` and the tumour's box are empty unless the file is one of Cheng's.
    """
    digests = short_digests(data)
    source, look_alikes = _look_up("patients", digests), similar_thumbnails(data.images)
    if data.origin == "official":
        # Not searched anew: one borderline pair would give another machine other folds.
        twins = joined(pd.factorize(_look_up("twins", digests)["twins"])[0])
    else:
        twins = group_images(replace(data, patients=np.arange(len(data))), similar_thumbnails, tell)
    groups = joined(twins, data.patients, pd.factorize(source["patient"])[0])
    require_training_groups(data, groups)
    table = pd.DataFrame(
        {
            "file": data.files,
            "class": np.take(dataset.folder_names(data), data.labels),
            "number": data.labels,
            "in_test_folder": data.in_test_folder,
            "no_look_alike": _is_new(data, look_alikes),
            "no_twin": _is_new(data, twins),
            "file_width": data.sizes[:, 0],
            "file_height": data.sizes[:, 1],
            TWINS: twins,
            PATIENTS: groups,
        }
    )
    for limit in stricter:
        wider = joined(groups, similar_thumbnails(data.images, limit))
        if np.bincount(wider).max() <= len(data) / FOLDS:
            table[stricter_split(limit)] = wider
        else:
            tell(f"Joining images from a correlation of {limit:g} would overfill a fold.")
    return table.join([source[["patient", "source_label", *BOX]], clues(data.grey)])


def _look_up(name: str, digests: list[str]) -> pd.DataFrame:
    table = shipped(name).drop_duplicates("digest").set_index("digest")
    return table.drop(columns="file").reindex(digests).reset_index(drop=True)


def _is_new(data: ImageSet, groups: np.ndarray) -> np.ndarray:
    """Whether each image is a test image whose group has no training image."""
    return data.in_test_folder & ~np.isin(groups, groups[~data.in_test_folder])
