"""What a retina experiment saves, from the probabilities that its model gave."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from secondlook.evaluation.predictions import with_names
from secondlook.runs.experiments.plan import Experiment
from secondlook.studies.retina.plan import AS_PUBLISHED
from secondlook.studies.retina.preprocess import Pool
from secondlook.studies.retina.tables import saved_names
from secondlook.training.classifier import Split

DECIMALS = 4  # of a probability; more would only swell the record


@dataclass(frozen=True)
class Rows:
    """Every image that a model may be shown: the pool's, and after those the second clinic's."""

    files: pd.DataFrame  # the originals
    pool: Pool
    clinic: pd.DataFrame
    classes: Sequence[str]

    @property
    def labels(self) -> np.ndarray:
        """The second clinic's are all 0, so that no training can learn its grades."""
        known = self.files["number"].to_numpy()[self.pool.sources]
        return np.append(known, np.zeros(len(self.clinic), int))

    def and_clinic(self, split: Split) -> Split:
        """With the second clinic's rows added to the test side."""
        more = len(self.pool.sources) + np.arange(len(self.clinic))
        return split._replace(test=np.append(split.test, more))

    def tested_originals(self, split: Split) -> np.ndarray:
        """The same test side for a model that makes no copies, so that the clinic comes sooner."""
        return np.append(split.test, len(self.files) + np.arange(len(self.clinic)))

    def tables(
        self, experiment: Experiment, split: Split, probabilities: np.ndarray
    ) -> dict[str, pd.DataFrame]:
        """The `predictions` and, for a sound model, those for the `copies` and the `clinic`.

        The `probabilities` are of the test side, and then of any rows of the second clinic.
        """
        ours, theirs = np.split(probabilities, [len(split.test)])
        tested = self.files.take(self.pool.sources[split.test])
        table = self._named(tested, experiment, ours)
        is_copy = self.pool.is_copy[split.test]
        if experiment.split == AS_PUBLISHED:
            leaked = tested["eye"].isin(self.files["eye"].take(self.pool.sources[split.train]))
            return {"predictions": table.assign(is_copy=is_copy, leaked=leaked.to_numpy())}
        tables = {"predictions": table[~is_copy], "copies": table[is_copy]}
        if len(theirs):
            tables["clinic"] = self._named(self.clinic, experiment, theirs)
        return {name: own for name, own in tables.items() if len(own)}

    def _named(self, files: pd.DataFrame, own: Experiment, chances: np.ndarray) -> pd.DataFrame:
        columns = files["file"], files["number"], files["eye"]
        table = with_names(*columns, own.fold, chances.astype(float), saved_names(self.classes))
        return table.round(DECIMALS)
