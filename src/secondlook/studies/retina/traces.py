"""Whether balancing leaves traces: can a model tell a copy from its original?"""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from secondlook.errors import NotRunError
from secondlook.evaluation.splits import shuffled_group_folds
from secondlook.studies.retina.plan import FOLDS
from secondlook.studies.retina.preprocess import Pool


def detect_copies(features: np.ndarray, pool: Pool, eyes: np.ndarray, seed: int) -> pd.DataFrame:
    """A row for each copied original, and one for its first copy. So the grade is no clue.

    `features` has a row for each image of the pool. A pair is tested by a model that saw neither.
    """
    copies = np.flatnonzero(pool.is_copy)
    originals, firsts = np.unique(pool.sources[copies], return_index=True)
    if len(np.unique(eyes[originals])) < 2 * FOLDS:
        raise NotRunError("Too few images were copied to look for traces.")
    rows = np.concatenate([originals, copies[firsts]])
    is_copy, groups = pool.is_copy[rows], eyes[pool.sources[rows]]
    model = make_pipeline(StandardScaler(), LogisticRegression(alpha=100, max_iter=500))
    folds = shuffled_group_folds(is_copy, groups, FOLDS, seed)
    return pd.DataFrame(
        {
            "group": groups,
            "label": is_copy,
            "predicted": cross_val_predict(model, features[rows], is_copy, cv=folds),
            "is_flipped": np.tile(pool.flips[copies[firsts]].any(1), 2),
        }
    )
