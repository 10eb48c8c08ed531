"""The finished experiments of one part of a chapter, as tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from secondlook.runs.experiments.plan import Experiment, Part
from secondlook.runs.experiments.store import Finished

KEYS = ["model", "variant", "split", "fold", "seed"]


@dataclass(frozen=True)
class Results:
    """It is empty if none of the part's experiments was run."""

    finished: Sequence[Finished]

    @classmethod
    def of(cls, part: Part, found: Mapping[Experiment, Finished]) -> Self:
        """A model counts on a split only once all its folds and seeds there are finished."""
        unfinished = {(e.model, e.variant, e.split) for e in part.experiments if e not in found}
        whole = [own for e, own in found.items() if (e.model, e.variant, e.split) not in unfinished]
        return cls(whole)

    def table(self, name: str, columns: Sequence[str] = ()) -> pd.DataFrame:
        """Every experiment's table of this name, joined, with the `KEYS` that tell them apart.

        If there is none, the table is empty, with these `columns`.
        """
        parts = [
            table.assign(**{key: getattr(own.experiment, key) for key in KEYS})
            for own in self.finished
            if (table := own.table(name)) is not None
        ]
        if not parts:
            return pd.DataFrame(columns=list(dict.fromkeys([*columns, *KEYS])))
        return pd.concat(parts, ignore_index=True)

    def weights(self) -> dict[str, np.ndarray]:
        """Those of the one experiment that saved them."""
        return next(filter(None, (own.weights() for own in self.finished)), {})
