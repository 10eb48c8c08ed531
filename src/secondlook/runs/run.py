"""One execution of a study's notebook: what it shows, and what it saves when it finishes."""

import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from secondlook._support.cache import seconds_saved
from secondlook._support.files import NOTEBOOKS
from secondlook._support.spreadsheets import to_csv
from secondlook.data.imageset import ImageSet
from secondlook.errors import InputError, UnavailableError
from secondlook.evaluation.claims import Claim, Evidence, judge
from secondlook.report import page
from secondlook.report.plots import use_style
from secondlook.report.tables import verdicts
from secondlook.runs import folder
from secondlook.runs.cells import CellLog
from secondlook.runs.provenance import provenance
from secondlook.runs.reference import open_reference
from secondlook.runs.settings import StudySettings
from secondlook.training.hardware import choose_hardware

REFERENCE, THIS = "reference run", "this run"


class Condition(NamedTuple):
    """How a run differs from the paper, or fills in what the paper left open."""

    text: str
    is_substitute: bool  # something else took the place of images, weights or filters


class Run:
    """Results stay in memory until `finish`, so a failed run leaves `out_dir` as it was.

    `conditions` names, by topic, each subset, substitute and scaled-down setting. A table or figure
    says which topics it `uses`, and those are named under it and saved with it.
    """

    def __init__(self, settings: StudySettings) -> None:
        folder.check_writable(settings.out_dir)
        self.settings = settings
        self.hardware = choose_hardware(settings.device)
        self.reference = open_reference(settings.study)
        self.compares = True  # with the paper, unless the images are the user's own
        self.conditions: dict[str, Condition] = {}
        self.weights: dict[str, str] = {}
        self._data: dict[str, Any] = {}
        self._files: dict[str, bytes] = {}
        self._shown_topics: set[str] = set()
        self._cells = CellLog(NOTEBOOKS / f"{settings.study}.ipynb")
        self._started, self._saved_before = time.perf_counter(), seconds_saved()
        use_style()

    @property
    def gives_verdicts(self) -> bool:
        """Only the published notebook does, at its full size and on the paper's data."""
        is_whole = not self.settings.allows_substitutes and not self.settings.changed()
        is_real = self._data.get("origin") == "official" and not self._substitutes()
        return is_whole and is_real and not self._cells.is_edited

    def state(self, topic: str, text: str, is_substitute: bool = False) -> None:
        """State a condition, for the tables and figures that use this topic."""
        self.conditions[topic] = Condition(text, is_substitute)

    def use_data(self, data: ImageSet, description: str) -> None:
        """Record the data, and put up a banner unless it is the paper's."""
        if data.origin == "own":
            self.reference, self.compares = None, False
        self._describe_data(data, description)
        if data.origin == "stand-in":
            page.banner(
                "This run uses generated stand-ins, not the real images",
                "Numbers marked “this run” show only that the code works, and get no verdicts. "
                f"Those of the reference run come from the real data. {data.note}",
            )
        elif data.origin == "own":
            page.banner(
                "These are not the paper's images",
                "So nothing here is compared with the paper or the reference run, and there are no "
                f"verdicts. The text between the results describes the paper's data. {data.note}",
            )
        elif data.note:
            page.say(data.note)

    def printed[Loaded](self, numbers: Loaded) -> Loaded | None:
        """The paper's numbers, if this run may stand beside them."""
        return numbers if self.compares else None

    def about_the_paper(self, sentence: str) -> str:
        """A sentence for a caption, left out if this run may not stand beside the paper."""
        return sentence if self.compares else ""

    def keep_claims(
        self, evidence: Mapping[Claim, Evidence], caption: str, uses: Sequence[str]
    ) -> None:
        """Save and show the verdicts. With a user's images, the paper's numbers are left out."""
        claims = judge(evidence, self.gives_verdicts)
        self.keep("claims", claims if self.compares else claims.assign(published=None))
        if self.compares:
            self.table(verdicts(claims), caption, uses, runs=[THIS])

    def if_available[Loaded](
        self, load: Callable[..., Loaded], *arguments: object
    ) -> Loaded | None:
        """None for weights that cannot be had, if the profile may go on without them."""
        try:
            return load(*arguments)
        except UnavailableError:
            if not self.settings.allows_substitutes:
                raise
            return None

    def keep(
        self, name: str, table: pd.DataFrame, uses: Sequence[str] = ()
    ) -> dict[str, pd.DataFrame]:
        """Save a table. Returns the reference run's table of that name, if any, then this one."""
        fixed_columns = name in ("claims", "predictions")
        saved = table if fixed_columns else table.assign(conditions=_named(self._texts(), uses))
        self._files[folder.table_file(name)] = to_csv(saved)
        recorded = self.reference.table(name) if self.reference else None
        if recorded is None:
            return {THIS: table}
        return {REFERENCE: recorded.drop(columns="conditions", errors="ignore"), THIS: table}

    def keep_file(self, name: str, content: bytes) -> None:
        """Save something that is neither a table nor a figure."""
        self._files[name] = content

    def show_conditions(self) -> None:
        """The table to which the marks under the other tables and figures refer."""
        runs = {REFERENCE: self.reference.record["conditions"]} if self.reference else {}
        self._shown_topics = set(self.conditions)
        table = pd.DataFrame(runs | {THIS: self._texts()}).fillna("given where it is used")
        page.show_table(
            table.replace("SUBSTITUTE", "substitute", regex=True).rename_axis("topic"),
            "The conditions. A mark under a table or a figure names those that bear on it.",
        )

    def table(
        self,
        table: pd.DataFrame,
        caption: str,
        uses: Sequence[str] = (),
        runs: Iterable[str] = (REFERENCE, THIS),
    ) -> None:
        """Show a table that holds numbers of these `runs`."""
        page.show_table(table, caption, self._small_print(uses, runs))

    def figure(
        self,
        name: str,
        figure: Figure,
        caption: str,
        uses: Sequence[str] = (),
        runs: Collection[str] = (THIS,),
    ) -> None:
        """Show a figure of these `runs`, and save it if this run is among them."""
        png = page.show_figure(figure, caption, self._small_print(uses, runs))
        if THIS in runs:
            self._files[f"figures/{name}.png"] = png

    def frames(
        self,
        frames: Mapping[str, Figure],
        first: str,
        caption: str,
        uses: Sequence[str] = (),
        slides: bool = False,
    ) -> None:
        """Figures of this run for the reader to pick among. They are not saved."""
        page.show_frames(frames, first, caption, self._small_print(uses, [THIS]), slides)

    def finish(self) -> None:
        """Write the run folder."""
        record = self._save()
        page.say(f"This `{self.settings.profile}` run {cost(record)}")

    def _describe_data(self, data: ImageSet, description: str) -> None:
        self._data = {
            "origin": data.origin,
            "real": data.origin != "stand-in",
            "fingerprint": data.fingerprint,
            "images": len(data),
            "classes": len(data.classes),
        }
        prefix = {"official": "", "own": "not the paper's data: ", "stand-in": "STAND-INS: "}
        self.state("data", prefix[data.origin] + description, data.origin == "stand-in")

    def _save(self, **more: Any) -> dict[str, Any]:
        self._require_every_cell()
        record = {
            "study": self.settings.study,
            "settings": self.settings.without_paths(),
            "seed": self.settings.seed,
            "data": self._data,
            "conditions": self._texts(),
            "substitutes": self._substitutes(),
            "edited": self._cells.is_edited,
            "weights": self.weights,
            **provenance(self.hardware),
            "seconds": round(time.perf_counter() - self._started, 1),
            "seconds_reused": round(seconds_saved() - self._saved_before, 1),
            **more,
        }
        folder.write(self.settings.out_dir, record, self._files)
        return record

    def _require_every_cell(self) -> None:
        """An edited cell looks like a skipped one, so there the saved run's files decide."""
        if not self._cells.skipped:
            return
        out, advice = self.settings.out_dir, "Run all the cells, from the top"
        if self._cells.is_edited:
            results = (file for file in folder.owned(out) if file.endswith((".csv", ".png")))
            if all(file in self._files for file in results):
                return
            advice += ", or choose another out_dir"
        raise InputError(
            f"Nothing was saved, and {out} is as it was: {self._cells.skipped} of the chapter's "
            f"cells have not run since its set-up cell did. {advice}."
        )

    def _substitutes(self) -> list[str]:
        return [topic for topic, own in self.conditions.items() if own.is_substitute]

    def _texts(self) -> dict[str, str]:
        return {topic: condition.text for topic, condition in self.conditions.items()}

    def _small_print(self, uses: Sequence[str], runs: Iterable[str]) -> str:
        topics = ["data", *uses]
        marks = [f"Conditions: {', '.join(topics)}."] if uses else []
        if THIS in runs:
            if substitutes := [topic for topic in topics if topic in self._substitutes()]:
                marks.append(f"This run has stand-ins for: {', '.join(substitutes)}.")
            late = (own for own in topics if own in self.conditions.keys() - self._shown_topics)
            marks += [f"This run: {self.conditions[topic].text}." for topic in late]
        return " ".join(marks)


def cost(record: dict[str, Any]) -> str:
    """The end of a sentence about a run's time and hardware."""
    hardware = record["hardware"]
    device = "" if hardware["device"] == "cpu" else f" and {hardware['device']}"
    cores = "one core" if hardware["cores"] == 1 else f"{hardware['cores']} cores"
    text = f"took {page.duration(record['seconds'])} on {cores}{device}"
    if record["seconds_reused"] >= 1:
        text += (
            f", and reused cached steps that had taken {page.duration(record['seconds_reused'])}"
        )
    return text + "."


def _named(conditions: dict[str, str], uses: Sequence[str]) -> str:
    return "; ".join(conditions[topic] for topic in ("data", *uses) if topic in conditions)
