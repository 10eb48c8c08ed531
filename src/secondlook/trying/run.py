"""One execution of a `try` notebook: it gathers predictions, and saves the answer."""

from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256

import numpy as np
import pandas as pd

from secondlook._support.progress import progress, tell
from secondlook.data.imageset import ImageSet
from secondlook.errors import InputError
from secondlook.evaluation.predictions import with_names
from secondlook.report import page
from secondlook.runs.folder import RECORD, RunFolder
from secondlook.runs.run import THIS, Run, cost
from secondlook.trying import answer, showing
from secondlook.trying.candidates import Candidate
from secondlook.trying.settings import TrySettings

# Trains on a fold with a seed. Returns the test rows, and their probabilities as (rows, classes).
Train = Callable[[int, int], tuple[np.ndarray, np.ndarray]]


class TryRun(Run):
    def __init__(self, settings: TrySettings, candidates: Sequence[Candidate]) -> None:
        super().__init__(settings)
        self.candidates, out = candidates, settings.out_dir
        if (out / RECORD).exists() and RunFolder.open(out).record.get("study") != settings.study:
            raise InputError(f"{out} holds a run of another kind. Choose another folder.")

    def use_data(self, data: ImageSet, description: str) -> None:
        self._describe_data(data, description)
        if data.origin == "stand-in":
            page.banner("This trial uses generated stand-ins, not the real images", data.note)
        elif data.note:
            page.say(page.plain(data.note))
            tell(data.note)

    def predictions(
        self, methods: Mapping[str, Train], files: pd.DataFrame, folds: int, seeds: int
    ) -> pd.DataFrame:
        """Every method on every fold with every seed. `files` has `file`, `label` and `group`.

        The labels are a categorical of the classes. The paper's method must come first of those
        that are not candidates.
        """
        classes, parts = files["label"].cat.categories, []
        trials = [
            (name, fold, self.settings.seed + repeat)
            for name in methods
            for repeat in range(seeds)
            for fold in range(1, folds + 1)
        ]
        for name, fold, seed in progress(trials, "Training", leave=False):
            rows, chances = methods[name](fold, seed)
            own = files.take(rows)
            part = with_names(
                own["file"], own["label"].cat.codes, own["group"], fold, chances, classes
            )
            part.insert(0, "experiment", name)
            part.insert(5, "seed", seed)
            parts.append(
                part.assign(cluster=own["cluster"].to_numpy()) if "cluster" in own else part
            )
        return pd.concat(parts, ignore_index=True)

    def answer(self, predictions: pd.DataFrame) -> None:
        """Show the sentences, the table and the plot, and write the folder."""
        table = answer.answers(predictions, [own.name for own in self.candidates])
        told, topics = answer.sentences(table), [own for own in self.conditions if own != "data"]
        if len(told) > 1:
            told.append("The more candidates you try, the likelier it is that one wins by luck.")
        if self._substitutes():
            told.append("This trial used stand-ins, so it shows only that the code works.")
        page.say("\n\n".join(map(page.plain, told)))
        self.keep("predictions", self._one_experiment_a_seed(predictions))
        self.keep("answer", table, topics)
        self.show_conditions()
        caption = "Accuracy (%) and its paired difference, with 95% intervals."
        self.table(showing.view(table), f"The answer. {caption}", topics, [THIS])
        self.figure("answer", showing.plot(table), "The differences. Lines are 95% intervals.")
        sources = [self._keep_source(own) for own in self.candidates]
        page.say(f"This trial {cost(self._save(answer=told, candidates=sources))}")

    def _one_experiment_a_seed(self, predictions: pd.DataFrame) -> pd.DataFrame:
        """So that each has one row for an image, as `secondlook score` expects."""
        names, seeds = predictions["experiment"], predictions["seed"]
        later = names + ", seed " + seeds.astype(str)
        return predictions.assign(experiment=names.where(seeds == self.settings.seed, later))

    def _keep_source(self, candidate: Candidate) -> dict[str, str]:
        if candidate.file is None:
            return {"name": candidate.name}
        digest = sha256(candidate.source).hexdigest()
        kept = f"candidates/{candidate.file.stem}-{digest[:8]}.py"
        self._files[kept] = candidate.source
        return {"name": candidate.name, "source": kept, "sha256": digest}
