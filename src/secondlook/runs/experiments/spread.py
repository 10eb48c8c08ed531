"""A live run's experiments, shared out among processes or a Dask scheduler's workers."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from secondlook.errors import InputError
from secondlook.runs import folder, workers
from secondlook.runs.experiments import recorded, store
from secondlook.runs.experiments.plan import Experiment
from secondlook.runs.experiments.settings import REFERENCE, ExperimentSettings
from secondlook.runs.runner import EXECUTED, run_study
from secondlook.runs.settings import with_whole_paths
from secondlook.runs.study import Study


@dataclass(frozen=True)
class Share:
    """A limited run of the notebook, for one worker."""

    study: Study
    experiments: tuple[Experiment, ...]
    common: dict[str, str]

    def __str__(self) -> str:
        first = self.experiments[0].name
        return first if len(self.experiments) == 1 else first.split("/")[0]

    @property
    def parameters(self) -> dict[str, str]:
        return self.common | {"experiments": ",".join(own.name for own in self.experiments)}

    def execute(self) -> None:
        run_study(self.study, self.parameters | {"missing": False, "pictures": False})


def run_spread(
    study: Study, parameters: Mapping[str, str], jobs: int | None, scheduler: str | None
) -> Path:
    """Returns the run's folder. Unless it is limited, its tables are then computed here."""
    settings = study.settings.resolve(parameters)
    if not isinstance(settings, ExperimentSettings):
        raise InputError(f"The {study.name} chapter is one run, and cannot be shared out.")
    if settings.profile == REFERENCE:
        raise InputError("The reference profile trains nothing, so there is nothing to share out.")
    folder.check_writable(settings.out_dir, EXECUTED)
    recorded.check_out_dir(settings)
    root = settings.out_dir.absolute() if settings.is_limited else settings.limited_folder
    common = with_whole_paths({**parameters, "out_dir": str(root)}, Path.cwd())
    shares = [Share(study, tuple(own), common) for own in _shares(settings)]
    print(f"Running {len(shares)} shares of the experiments.", flush=True)
    failed = []
    for share, problem in workers.spread(shares, jobs, scheduler):
        if problem:
            failed.append(str(share))
            print(f"{share}: failed. {problem}", flush=True)
        elif all(store.find(root, settings.profile, own) for own in share.experiments):
            print(f"{share}: done", flush=True)
        else:
            print(
                f"{share}: not run. It has no weights, or its worker cannot see this folder.",
                flush=True,
            )
    if failed:
        raise InputError(f"{len(failed)} of {len(shares)} shares failed: {'; '.join(failed)}.")
    if settings.is_limited:
        return root
    root.mkdir(parents=True, exist_ok=True)
    return run_study(study, {**parameters, "experiments_dir": root})


def _shares(settings: ExperimentSettings) -> list[list[Experiment]]:
    light = {own for part in settings.plan().values() if part.is_light for own in part.experiments}
    shares: dict[object, list[Experiment]] = {}
    for own in recorded.chosen(settings):
        shares.setdefault((own.model, own.variant) if own in light else own, []).append(own)
    return list(shares.values())
