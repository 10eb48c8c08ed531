"""One execution of a chapter that is made of experiments. Its page shows the paper and one run."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile

import pandas as pd
from matplotlib.figure import Figure

from secondlook._support.cache import seconds_saved
from secondlook._support.progress import progress, tell
from secondlook.data.imageset import ImageSet
from secondlook.errors import InputError, UnavailableError
from secondlook.evaluation.claims import Claim, Evidence, judge
from secondlook.evaluation.fidelity import FIDELITIES
from secondlook.report import page
from secondlook.report.tables import beside_the_reference, verdicts
from secondlook.runs import folder, freshness
from secondlook.runs.experiments import recorded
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
        if settings.is_limited and (settings.out_dir / folder.RECORD).exists():
            raise InputError(f"{settings.out_dir} holds a whole run. Choose another out_dir.")
        self.recorded, self.reference = self.reference, None  # never beside this run's numbers
        self.is_live = settings.profile != REFERENCE
        self.has_images = False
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
        return not self.is_live and self.recorded is not None and self.gives_verdicts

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
        """One part of the plan. An experiment whose weights cannot be had is left out."""
        part = self.plan[topic]
        if self.is_live:
            earlier = takewhile(lambda other: other != topic, self.plan)
            shared = {e: own for t in earlier for e, own in self._found.get(t, {}).items()}
            self._found[topic] = found = {}
            wanted = [own for own in part.experiments if part.is_needed or own in self._chosen]
            for experiment in progress(wanted, f"Experiments: {topic}", leave=False):
                with suppress(UnavailableError):
                    found[experiment] = (
                        shared.get(experiment)
                        or self._earlier(experiment)
                        or self._train(experiment, train)
                    )
            stand_ins = {own.record["stand_in"] for own in found.values()} - {""}
            self.state(topic, "; ".join([part.conditions, *stand_ins]), bool(stand_ins))
            for text in stand_ins:
                page.banner("Weights are missing", f"{text}.")
        return Results.of(part, self._found[topic])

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
                rows[topic]["time"] = page.duration(_core_seconds(found)) if found else "–"
        return pd.DataFrame(rows).T.fillna("")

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

    def _earlier(self, experiment: Experiment) -> Finished | None:
        settings = self.settings
        root = settings.out_dir if settings.is_limited else settings.experiments_dir
        if root is None or self._cells.is_edited:
            return None
        finished = recorded.finished_before(root, settings, experiment)
        return finished if finished and finished.record["data"] == self._data else None

    def _train(self, experiment: Experiment, train: Train) -> Finished:
        start = time.perf_counter() + seconds_saved()
        outcome = train(experiment)
        seconds = time.perf_counter() + seconds_saved() - start
        about = {
            "study": self.settings.study,
            "profile": self.settings.profile,
            "data": self._data,
            "edited": self._cells.is_edited,
            "source": freshness.source(self.settings.study),
            **provenance(self.hardware),
            "seconds": round(seconds, 1),
        }
        finished = Finished.of(experiment, outcome, about)
        if self.settings.is_limited and experiment in self._chosen:
            finished.save(self.settings.out_dir)
            tell(f"{experiment.name}: done, in {page.duration(seconds)}")
        return finished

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
        if self.settings.allows_substitutes:
            return f"{self.settings.profile.capitalize()} run."
        fidelities = [self.plan[topic].fidelity for topic in uses]
        furthest = max(fidelities, key=FIDELITIES.index, default=FIDELITIES[0])
        marks = {"scaled down": "Scaled down.", "substitute": "With substitutes."}
        return marks.get(furthest, "")


def _core_seconds(finished: Iterable[Finished]) -> float:
    return sum(own.record["seconds"] * own.record["hardware"]["cores"] for own in finished)
