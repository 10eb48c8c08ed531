"""Group numbers: an array with a number for each image, shared by those that belong together."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components


def joined(*groupings: np.ndarray) -> np.ndarray:
    """Groups that keep together whatever any of the groupings does. Its number −1 joins nothing."""
    links = []
    for groups in groupings:
        rows = np.flatnonzero(groups >= 0)
        _, firsts, places = np.unique(groups[rows], return_index=True, return_inverse=True)
        links.append([rows, rows[firsts][places]])
    ends, count = np.hstack(links), len(groupings[0])
    graph = csr_array((np.ones(ends.shape[1]), tuple(ends)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def groups_by_class(labels: np.ndarray, groups: np.ndarray, classes: int) -> np.ndarray:
    """How many different groups each class has."""
    counts = pd.Series(groups).groupby(labels).nunique()
    return counts.reindex(range(classes), fill_value=0).to_numpy()
