"""What a screening programme asks of a table of predictions: who is referred, and at what risk."""

import numpy as np
import pandas as pd

from secondlook.evaluation.intervals import Estimate
from secondlook.evaluation.metrics import share
from secondlook.evaluation.predictions import probabilities
from secondlook.studies.retina.grades import REFERABLE


def sensitivity(predictions: pd.DataFrame) -> Estimate:
    """Percent of referable eyes that are called referable."""
    ill = predictions[predictions["label"] >= REFERABLE]
    return share(ill["predicted"] >= REFERABLE, ill)


def specificity(predictions: pd.DataFrame) -> Estimate:
    """Percent of the other eyes that are not called referable."""
    others = predictions[predictions["label"] < REFERABLE]
    return share(others["predicted"] < REFERABLE, others)


def reliability(predictions: pd.DataFrame, bins: int = 5) -> pd.DataFrame:
    """In bins of the predicted risk of referable disease: its mean, and how often it came true."""
    risk = pd.Series(probabilities(predictions)[:, REFERABLE:].sum(1), predictions.index)
    rows = [
        (100 * risk[part.index].mean(), *share(part["label"] >= REFERABLE, part), len(part))
        for _, part in predictions.groupby(np.minimum(risk * bins, bins - 1).astype(int))
    ]
    return pd.DataFrame(rows, columns=["predicted", "observed", "low", "high", "images"])


def calibration_error(bins: pd.DataFrame) -> float:
    """The mean gap in points between predicted and observed risk."""
    return float(np.average((bins["predicted"] - bins["observed"]).abs(), weights=bins["images"]))
