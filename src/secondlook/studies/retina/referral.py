"""What a screening programme asks of a table of predictions: who is referred, and at what risk."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from secondlook.evaluation.intervals import Estimate, interval
from secondlook.evaluation.metrics import auc_of, share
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


def auc(predictions: pd.DataFrame) -> Estimate:
    """The chance, in percent, that a referable eye is given a higher risk than another eye."""
    return interval(auc_of(predictions["label"] >= REFERABLE, _risk(predictions), predictions))


def rates(tests: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The sensitivity and the specificity of each named table of predictions."""
    rows = [
        (name, measure.__name__, *measure(own))
        for name, own in tests.items()
        for measure in (sensitivity, specificity)
    ]
    return pd.DataFrame(rows, columns=["model", "measure", "value", "low", "high"]).dropna()


def reliability(tests: Mapping[str, pd.DataFrame], bins: int = 5) -> pd.DataFrame:
    """In bins of the predicted risk of referable disease: its mean, and how often it came true."""
    rows = [
        (name, 100 * _risk(part).mean(), *share(part["label"] >= REFERABLE, part), len(part))
        for name, own in tests.items()
        if len(own)
        for _, part in own.groupby(np.minimum(_risk(own) * bins, bins - 1).astype(int))
    ]
    return pd.DataFrame(rows, columns=["test", "predicted", "observed", "low", "high", "images"])


def _risk(predictions: pd.DataFrame) -> pd.Series:
    return pd.Series(probabilities(predictions)[:, REFERABLE:].sum(1), predictions.index)
