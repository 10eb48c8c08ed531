"""What `secondlook experiments`, `record` and `verify` print."""

from collections.abc import Callable, Iterable
from pathlib import Path

from secondlook.errors import InputError, listing
from secondlook.runs import freshness
from secondlook.runs.experiments import recorded, recording, store, verifying
from secondlook.runs.experiments.plan import experiments_in
from secondlook.runs.experiments.settings import REFERENCE, ExperimentSettings
from secondlook.runs.folder import RunFolder
from secondlook.runs.reference import record_reference
from secondlook.runs.study import Study


def list_experiments(study: Study, profile: str) -> None:
    settings = study.settings.resolve({"profile": "full" if profile == REFERENCE else profile})
    if not isinstance(settings, ExperimentSettings):
        raise InputError(f"The {study.name} chapter is one run, and has no separate experiments.")
    done = {own: recorded.is_recorded(settings, own) for own in experiments_in(settings.plan())}
    for own, is_done in done.items():
        print(f"{'recorded' if is_done else 'missing':<10}{own.name}")
    print(f"{sum(done.values())} of {len(done)} are recorded.")


def record(run_dir: Path, study_named: Callable[[str], Study], replace: bool) -> None:
    if finished := store.all_in(run_dir):
        study = study_named(finished[0].record["study"])
        added = recording.add_experiments(study, finished, replace)
        print(
            f"Recorded {len(added)} experiments. {len(finished) - len(added)} were there already."
        )
        source = freshness.source(study.name)
        if older := [own for own in added if own.record["source"] != source]:
            commits = listing({str(own.record["code"]["commit"]) for own in older})
            print(f"{len(older)} of them ran with other code than today's, at commit {commits}.")
        recording.write_tables(study)
        print(f"The tables in {recorded.folder_of(study.name)} are up to date.")
        return
    run = _of_a_paper(RunFolder.open(run_dir))
    study = study_named(run.record["study"])
    if issubclass(study.settings, ExperimentSettings):
        raise InputError(f"{run_dir} holds no experiments. Run the full or the paper profile.")
    print(f"Recorded in {record_reference(run, study.settings.resolve({'profile': 'full'}))}.")


def verify_results(studies: Iterable[Study], update: bool) -> None:
    wrong = []
    for study in studies:
        if not issubclass(study.settings, ExperimentSettings):
            print(f"{study.name}: not checked, as it has no recorded experiments.")
        elif update:
            for own in recording.remove_unplanned(study):
                print(f"{study.name}: removed {own.path}, which is no longer planned.")
            recording.write_tables(study)
            print(f"{study.name}: the tables were written again.")
        elif files := verifying.wrong_tables(study):
            wrong += [f"{study.name}/{file}" for file in files]
        else:
            print(f"{study.name}: every table and verdict follows from the recorded experiments.")
    if wrong:
        raise InputError(f"These do not follow from the recorded experiments: {listing(wrong)}.")


def verify_run(run: RunFolder) -> None:
    table = verifying.compare_claims(_of_a_paper(run))
    for row in table.itertuples():
        gap = f" {row.rerun:.1f} against {row.reference:.1f} ± {row.allowed:.1f}"
        numbers = "" if row.answer == "not compared" else gap
        print(f"{row.claim}, {row.protocol}: {row.answer}.{numbers}")
    if differing := (table["answer"] == "differs").sum():
        raise InputError(f"{differing} measurements differ by more than seeds explain.")


def _of_a_paper(run: RunFolder) -> RunFolder:
    if "settings" not in run.record:
        raise InputError(f"{run.path} is not a run of one of the papers.")
    return run
