"""Which experiments `results/` holds, and which a live run still has to train."""

from pathlib import Path

from secondlook._support.files import RESULTS
from secondlook.runs import freshness
from secondlook.runs.experiments import store
from secondlook.runs.experiments.plan import Experiment, Part, experiments_in, named
from secondlook.runs.experiments.settings import RECORDED_PROFILES, ExperimentSettings
from secondlook.runs.experiments.store import Finished

Found = dict[Experiment, Finished]


def folder_of(study: str) -> Path:
    return RESULTS / study


def read_part(settings: type[ExperimentSettings], topic: str) -> tuple[Part, Found]:
    """The part at the paper's size, if it has all that `full` has. Sizes are never mixed."""
    root, parts = folder_of(settings.study), []
    for profile in RECORDED_PROFILES:
        part = settings.resolve({"profile": profile}).plan()[topic]
        found = {own: store.find(root, profile, own) for own in part.experiments}
        parts.append((part, {own: finished for own, finished in found.items() if finished}))
    full, paper = ({own.name for own in found} for _, found in parts)
    return parts[1] if paper and paper >= full else parts[0]


def is_recorded(settings: ExperimentSettings, experiment: Experiment) -> bool:
    return store.find(folder_of(settings.study), settings.profile, experiment) is not None


def chosen(settings: ExperimentSettings) -> list[Experiment]:
    """What a live run is to train: the whole plan, or what `experiments` and `missing` leave."""
    wanted = experiments_in(settings.plan())
    if settings.experiments:
        wanted = named(wanted, settings.experiments)
    return [own for own in wanted if not (settings.missing and is_recorded(settings, own))]


def finished_before(root: Path, settings: ExperimentSettings, own: Experiment) -> Finished | None:
    """What an earlier live run left in `root`, if today's code would give the same."""
    finished = store.find(root, settings.profile, own)
    if finished is None or finished.record["edited"] or finished.record["stand_in"]:
        return None
    return finished if finished.record["source"] == freshness.source(settings.study) else None
