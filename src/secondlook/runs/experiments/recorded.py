"""Which experiments `results/` holds, and which a live run still has to train."""

from pathlib import Path

from secondlook._support.files import RESULTS
from secondlook.errors import InputError
from secondlook.runs import folder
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


def check_out_dir(settings: ExperimentSettings) -> None:
    """Stop now if saving this run would cost a whole run, or someone's finished experiments."""
    out = settings.out_dir
    if not settings.is_limited:
        listed = folder.owned(out)
        if any(f"{own.path}/{store.RECORD}" not in listed for own in store.all_in(out)):
            raise InputError(
                f"{out} holds a limited run. Choose another out_dir, and to use its experiments, "
                "give this one as experiments_dir."
            )
    elif (out / folder.RECORD).exists():
        raise InputError(f"{out} holds a whole run. Choose another out_dir.")
    else:
        wanted = {own.name: own for own in chosen(settings)}
        for saved in store.all_in(out):
            own = saved.experiment
            if saved.record["profile"] == settings.profile and wanted.get(own.name, own) != own:
                raise InputError(
                    f"{out} holds {own.name} with other settings. Choose another out_dir."
                )
