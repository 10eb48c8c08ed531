"""One execution of a chapter that is made of experiments. Its page shows the paper and one run."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from secondlook._support.cache import seconds_saved
from secondlook._support.progress import progress, tell
from secondlook.data.imageset import ImageSet
from secondlook.errors import InputError, NotRunError, UnavailableError
from secondlook.evaluation.claims import Claim, Evidence, judge
from secondlook.evaluation.fidelity import FIDELITIES, Fidelity
from secondlook.report import page
from secondlook.report.tables import beside_the_reference, verdicts
from secondlook.runs import freshness
from secondlook.runs.experiments import recorded, store
from secondlook.runs.experiments.plan import Experiment
from secondlook.runs.experiments.recorded import Found
from secondlook.runs.experiments.results import KEYS, Results
from secondlook.runs.experiments.settings import REFERENCE, ExperimentSettings
from secondlook.runs.experiments.store import Finished, Outcome
from secondlook.runs.provenance import provenance
from secondlook.runs.run import Run

Train = Callable[[Experiment], Outcome]


class ExperimentRun(Run):
    """Under the `reference` profile it reads its experiments. Under any other it trains them."""

    settings: ExperimentSettings

    def __init__(self, settings: ExperimentSettings) -> None:
        super().__init__(settings)
        recorded.check_out_dir(settings)
        self.recorded, self.reference = self.reference, None  # never beside this run's numbers
        self.is_live = settings.profile != REFERENCE
        self.has_images = False
        self._source = freshness.source(settings.study)  # now, since the files may change
        self.plan = dict(settings.plan())
        self._found: dict[str, Found] = {}
        if self.is_live:
            self._chosen = set(recorded.chosen(settings))
        else:
            for topic in self.plan:
                self.plan[topic], self._found[topic] = recorded.read_part(type(settings), topic)
            if not self._finished():
                raise InputError(f"No experiments of {settings.study} are recorded in results/.")
            self._data = self._finished()[0].record["data"]
            self.state("data", f"{self._data['images']:,} images")
        for topic, part in self.plan.items():
            self.state(topic, part.conditions)

    @property
    def interprets(self) -> bool:
        """Whether the page is the published one, of which the chapter's prose speaks."""
        is_shown = self.settings.pictures and self.recorded is not None
        return is_shown and not self.is_live and self.gives_verdicts

    @property
    def gives_verdicts(self) -> bool:
        return super().gives_verdicts and not self.settings.is_limited

    def load(self, load: Callable[[], ImageSet]) -> ImageSet | None:
        """The images. `reference` needs them only for pictures, and gives None without them."""
        data = None
        if self.is_live:
            data = load()
        elif self.settings.pictures:
            with suppress(UnavailableError):
                data = load()
            if data is not None and data.origin != "official":
                raise InputError(
                    "The reference profile shows the paper's images, and these are others. "
                    "Use the profile quick or full."
                )
        self.has_images = data is not None
        return data

    def experiments(self, topic: str, train: Train) -> Results:
        """One part of the plan. An experiment that raises `NotRunError` is left out."""
        if self.is_live:
            self._found[topic] = found = self._train_part(topic, train)
            stand_ins = {own.record["stand_in"] for own in found.values()} - {""}
            self.state(topic, "; ".join([self.plan[topic].conditions, *stand_ins]), bool(stand_ins))
            for text in stand_ins:
                page.banner("Weights are missing", f"{text}.")
        return Results.of(self.plan[topic], self._found[topic])

    def fidelity(self, *topics: str) -> Fidelity:
        """That of whichever of these parts is furthest from the paper."""
        fidelities = [self.plan[topic].fidelity for topic in topics]
        return max(fidelities, key=FIDELITIES.index, default=FIDELITIES[0])

    def settings_of(self, topic: str) -> Mapping[str, Any]:
        """Those of a part's first experiment. A recorded part may be at the paper's size."""
        return self.plan[topic].experiments[0].settings

    def scope(self) -> pd.DataFrame:
        """Each part's conditions and, for the reference, how much is recorded and what it cost."""
        rows = {"data": {"conditions": self.conditions["data"].text}}
        for topic, part in self.plan.items():
            if part.is_needed:
                continue
            rows[topic] = {"conditions": part.conditions, "experiments": f"{len(part.experiments)}"}
            if not self.is_live:
                found = self._found[topic].values()
                rows[topic]["experiments"] = f"{len(found)} of {len(part.experiments)}"
                rows[topic]["on one core"] = page.duration(_core_seconds(found)) if found else "–"
        return pd.DataFrame(rows).T.fillna("").rename_axis("part")

    def show(
        self,
        name: str,
        table: pd.DataFrame,
        view: Callable[[pd.DataFrame], pd.DataFrame],
        caption: str,
        uses: Sequence[str] = (),
    ) -> None:
        """Save a table, and show this `view` of it."""
        self.keep(name, table, uses)
        if table.empty:
            page.absent(caption, self._why_absent())
        else:
            self.table(view(table), caption, uses)

    def plot(
        self,
        name: str,
        table: pd.DataFrame,
        draw: Callable[[pd.DataFrame], Figure],
        caption: str,
        uses: Sequence[str] = (),
    ) -> None:
        """Save a table, and draw it."""
        self.keep(name, table, uses)
        if table.empty:
            page.absent(caption, self._why_absent())
        else:
            self.diagram(name, lambda: draw(table), caption, uses)

    def diagram(
        self, name: str, draw: Callable[[], Figure], caption: str, uses: Sequence[str] = ()
    ) -> None:
        """A figure that needs neither the images nor a table."""
        if self.settings.pictures:
            self.figure(name, draw(), caption, uses)

    def picture(
        self, name: str, draw: Callable[[], Figure], caption: str, uses: Sequence[str] = ()
    ) -> None:
        """A figure that shows images of the data set."""
        if self.has_images:
            self.diagram(name, draw, caption, uses)
        else:
            page.absent(caption, "Not shown: it needs the images, which `secondlook data` fetches")

    def keep_predictions(self, headline: Mapping[str, pd.DataFrame]) -> None:
        """Save these experiments' predictions as `predictions.csv`, each under its name."""
        named = [own.assign(experiment=name) for name, own in headline.items() if len(own)]
        if named:
            first = ["experiment", "fold", "file", "predicted"]
            table = pd.concat(named)
            self.keep("predictions", table[[*first, *table.columns.drop([*first, *KEYS])]])

    def keep_claims(
        self, evidence: Mapping[Claim, Evidence], caption: str, uses: Sequence[str]
    ) -> None:
        """The reference shows its verdicts. A live run shows its numbers beside the reference's."""
        claims = judge(evidence, self.gives_verdicts)
        self.keep("claims", claims if self.compares else claims.assign(published=None))
        if self.gives_verdicts or not self.is_live:
            self.table(verdicts(claims), caption, uses)
        if self.is_live and self.compares and self.recorded:
            about = "This run beside the reference. "
            if not self.gives_verdicts:
                about += "It is small, changed or on stand-ins, so its claims are not judged."
            self.table(beside_the_reference(claims, self.recorded["claims"]), about, uses)

    def finish(self) -> None:
        if self.settings.is_limited:
            page.say("This run was limited, so it saved its experiments, and no tables.")
            return
        finished = self._finished()
        self.weights = {name: own for f in finished for name, own in f.record["weights"].items()}
        if self.is_live:
            for own in finished:
                self._files |= own.as_files()
            super().finish()
        else:
            self._save(core_seconds_recorded=round(_core_seconds(finished)))

    def _train_part(self, topic: str, train: Train) -> Found:
        part, above = self.plan[topic], takewhile(lambda other: other != topic, self.plan)
        shared = {key: own for other in above for key, own in self._found.get(other, {}).items()}
        wanted = [own for own in part.experiments if part.is_needed or own in self._chosen]
        found, reasons = {}, []
        for own in progress(wanted, f"Experiments: {topic}", leave=False):
            try:
                found[own] = shared.get(own) or self._earlier(own) or self._train(own, train)
            except NotRunError as reason:
                reasons.append(str(reason))
                continue
            if self.settings.is_limited and own in self._chosen and own not in shared:
                found[own].save(self.settings.out_dir)
                tell(f"{own.name}: done, in {page.duration(found[own].record['seconds'])}")
        if reasons := list(filter(None, dict.fromkeys(reasons))):
            page.announce(" ".join(["Not run:", *reasons]))
        return found

    def _earlier(self, experiment: Experiment) -> Finished | None:
        """What a limited run has left, if this code would give the same on this data."""
        settings = self.settings
        roots = settings.out_dir if settings.is_limited else None, settings.experiments_dir
        same = {"source": self._source, "data": self._data, "edited": False, "stand_in": ""}
        for root in [] if self._cells.is_edited else filter(None, roots):
            finished = store.find(root, settings.profile, experiment)
            if finished and all(finished.record[key] == value for key, value in same.items()):
                return finished
        return None

    def _train(self, experiment: Experiment, train: Train) -> Finished:
        start = time.perf_counter() + seconds_saved()
        outcome = train(experiment)
        seconds = time.perf_counter() + seconds_saved() - start
        about = {
            "study": self.settings.study,
            "profile": self.settings.profile,
            "data": self._data,
            "edited": self._cells.is_edited,
            "source": self._source,
            **provenance(self.hardware),
            "seconds": round(seconds, 1),
        }
        return Finished.of(experiment, outcome, about)

    def _finished(self) -> list[Finished]:
        by_path = {own.path: own for found in self._found.values() for own in found.values()}
        return list(by_path.values())

    def _why_absent(self) -> str:
        return "Not run, or nothing to show" if self.is_live else "Not recorded yet"

    def _small_print(self, uses: Sequence[str], runs: Iterable[str]) -> str:
        """A short mark. The table of conditions near the top says the rest."""
        if self._data.get("origin") == "stand-in":
            return "Stand-ins."
        if set(uses) & set(self._substitutes()):
            return "Without the pretrained weights."
        if self.settings.allows_substitutes and uses:
            return f"{self.settings.profile.capitalize()} run."
        marks = {"scaled down": "Scaled down.", "substitute": "With substitutes."}
        return marks.get(self.fidelity(*uses), "")


def _core_seconds(finished: Iterable[Finished]) -> float:
    return sum(own.record["seconds"] * own.record["hardware"]["cores"] for own in finished)
