"""Our classifier for photographs: frozen features, then a linear discriminant."""

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from secondlook.data.images import to_grey
from secondlook.studies.batik import bsif

SHRINKAGE = 0.2


def root_bsif(photo: np.ndarray, filters: np.ndarray) -> np.ndarray:
    """Square roots of a colour image's BSIF histogram, so that common codes do not dominate."""
    return np.sqrt(bsif.histogram(to_grey(photo), filters))


def fit_discriminant(features: np.ndarray, labels: np.ndarray) -> Pipeline:
    """Fit on (images, photographs, features), with one label an image."""
    discriminant = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=SHRINKAGE)
    rows = features.reshape(-1, features.shape[-1])
    return make_pipeline(StandardScaler(), discriminant).fit(rows, labels.repeat(features.shape[1]))


def predict(model: Pipeline, features: np.ndarray) -> np.ndarray:
    """A label for each photograph, as (images, photographs)."""
    return model.predict(features.reshape(-1, features.shape[-1])).reshape(features.shape[:2])
