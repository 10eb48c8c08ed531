"""The `secondlook` command. Each subcommand imports what it needs, so that help is instant."""

import io
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click
from click import argument, option

from secondlook.api import workflows
from secondlook.errors import InputError, UnavailableError, listing

Command = Callable[..., None]
Pairs = Sequence[tuple[str, str]]
PATH = click.Path(path_type=Path, readable=False)
FORMATS = "text", "csv", "markdown", "latex"
PROFILES = "reference, smoke, quick (the default), full or paper."


def main(argv: Sequence[str] | None = None) -> None:
    """Run a command. It returns if that worked, and otherwise exits with a message."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a terminal may lack the letters of a name
            stream.reconfigure(errors="backslashreplace")
    try:
        cli.main(argv, "secondlook", standalone_mode=False, windows_expand_args=False)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except (InputError, OSError) as error:
        sys.exit(f"secondlook: {error}")
    except click.Abort:
        sys.exit("secondlook: stopped. The same command resumes the work.")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="secondlook", message="secondlook %(version)s")
def cli() -> None:
    """Rerun computer-vision papers, soundly."""


parameter_option = option(
    "-p",
    "pairs",
    nargs=2,
    multiple=True,
    metavar="NAME VALUE",
    help="A notebook parameter; the book's page Parameters lists them.",
)


def chapter_options(command: Command) -> Command:
    command = parameter_option(command)
    command = option("--profile", help=PROFILES)(command)
    return argument("study")(command)


def label_options(command: Command) -> Command:
    command = option("--seed", default=0, help="Seeds the splitting.")(command)
    command = option("--group-column", metavar="NAME", help="Its column of patients.")(command)
    command = option("--label-column", metavar="NAME", help="Its column of classes.")(command)
    command = option("--labels", type=PATH, help="The only table to read.")(command)
    command = option("--out", type=PATH, required=True, help="The folder to save in.")(command)
    return argument("folder", type=PATH)(command)


def worker_options(command: Command) -> Command:
    command = option("--scheduler", metavar="ADDRESS", help="A Dask scheduler to work on.")(command)
    about = "The most processes at once on this machine."
    return option("--jobs", type=click.IntRange(1), help=about)(command)


device_option = option("--device", default="auto", help="auto, cpu, cuda or mps.")
image_out_option = option("--out", type=PATH, required=True, help="A new .png or .jpg file.")
model_option = option("--model", type=PATH, metavar="RUN", help="Use a stego run's own networks.")
repository_option = option("--repository", metavar="URL", help="On GitHub, for Colab and Binder.")


def given_parameters(pairs: Pairs, **flags: str | None) -> dict[str, str]:
    parameters: dict[str, str] = {}
    for name, value in [*flags.items(), *pairs]:
        if value is not None and parameters.setdefault(name, value) != value:
            raise InputError(f"{name} is given twice, as '{parameters[name]}' and '{value}'.")
    return parameters


@cli.command()
@chapter_options
@option("--out", metavar="PATH", help="The folder to save in.  [default: runs/STUDY]")
@option("--only", multiple=True, metavar="NAME", help="Experiments to run; * stands for anything.")
@option("--missing", is_flag=True, help="Run only the experiments that are not recorded yet.")
@worker_options
def run(
    study: str,
    profile: str | None,
    pairs: Pairs,
    out: str | None,
    only: list[str],
    missing: bool,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Execute one study's notebook.

    STUDY is batik, retina, brain or stego.
    """
    from secondlook.runs.experiments.spread import run_spread
    from secondlook.runs.runner import EXECUTED, run_study
    from secondlook.studies import study_named

    _one_kind_of_worker(jobs, scheduler)
    limits = {"experiments": ",".join(only) or None, "missing": "true" if missing else None}
    own, given = study_named(study), given_parameters(pairs, profile=profile, out_dir=out, **limits)
    saved = run_spread(own, given, jobs, scheduler) if jobs or scheduler else run_study(own, given)
    if (saved / EXECUTED).exists():
        print(f"The run is in {saved}. Open {EXECUTED} to read it.")
    else:
        print(f"The experiments that were run are in {saved}.")


@cli.command("try")
@argument("study")
@argument("candidates", nargs=-1, required=True)
@option("--profile", help="smoke, quick (the default), full or paper.")
@option("--out", metavar="PATH", help="The folder to save in.  [default: runs/try-STUDY]")
@parameter_option
def try_out(
    study: str, candidates: list[str], profile: str | None, out: str | None, pairs: Pairs
) -> None:
    """Test your own idea against a paper's method.

    Each candidate is FILE.py:FUNCTION. For retina it takes an image and returns one. For batik it
    augments an image. For brain it takes the number of classes and builds a torch network; a timm
    name will do too.
    """
    from secondlook.trying.showing import view

    result = workflows.try_out(
        study, *candidates, **given_parameters(pairs, profile=profile, out_dir=out)
    )
    print(
        *result.record["answer"],
        "",
        view(result["answer"]).reset_index().to_string(index=False),
        "",
        sep="\n",
    )
    print(f"Conditions: {'; '.join(result.record['conditions'].values())}.")
    print(f"The plot is {result.path / 'figures' / 'answer.png'}.")


@cli.command()
@argument("study")
@option("--profile", default="full", help="smoke, quick, full or paper.")
def experiments(study: str, profile: str) -> None:
    """List a study's experiments, and say which are recorded."""
    from secondlook.runs.experiments import commands
    from secondlook.studies import study_named

    commands.list_experiments(study_named(study), profile)


@cli.command()
@chapter_options
@option("-g", "grids", multiple=True, required=True, metavar="NAME=A,B", help="Values to try.")
@option("--out", type=PATH, help="The folder to save in.  [default: runs/STUDY-sweep]")
@worker_options
def sweep(
    study: str,
    profile: str | None,
    pairs: Pairs,
    grids: list[str],
    out: Path | None,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Execute a study for each combination of some values."""
    from secondlook.runs.sweep.command import sweep
    from secondlook.runs.sweep.grid import combinations
    from secondlook.studies import study_named

    _one_kind_of_worker(jobs, scheduler)
    out, fixed = out or Path(f"runs/{study}-sweep"), given_parameters(pairs, profile=profile)
    sweep(combinations(study_named(study), grids, fixed, out), out, jobs, scheduler)


@cli.command()
@argument("run_dir", type=PATH)
@option("--replace", is_flag=True, help="Replace experiments that are recorded already.")
def record(run_dir: Path, replace: bool) -> None:
    """Add a full or paper run's experiments to results/."""
    from secondlook.runs.experiments import commands
    from secondlook.studies import study_named

    commands.record(run_dir.expanduser(), study_named, replace)


@cli.command()
@argument("run_dir", type=PATH, required=False)
@option("--update", is_flag=True, help="Write the recomputed tables, after a change of statistics.")
def verify(run_dir: Path | None, update: bool) -> None:
    """Recompute the recorded tables, or compare a full rerun with them."""
    from secondlook.runs.experiments import commands
    from secondlook.studies import STUDIES

    if run_dir and update:
        raise click.UsageError("--update is for results/, and takes no RUN_DIR.")
    if run_dir:
        commands.verify_run(workflows.load_run(run_dir))
    else:
        commands.verify_results(STUDIES.values(), update)


@cli.command()
@argument("study", required=False)
def data(study: str | None) -> None:
    """Download data and weights, and say where they are."""
    from secondlook.studies import STUDIES, study_named

    missing = []
    for own in [study_named(study)] if study else STUDIES.values():
        for name, fetch in own.downloads().items():
            try:
                print(f"{own.name}, {name}: {fetch()}")
            except UnavailableError as error:
                missing.append(str(error))
    if missing:
        raise InputError("\n".join(missing))


@cli.command()
@option("--clear", is_flag=True, help="Delete what was computed.")
@option("--downloads", is_flag=True, help="With --clear, delete the downloaded data too.")
def cache(clear: bool, downloads: bool) -> None:
    """Show where the cache is and what it holds, or clear it."""
    from secondlook._support import storage
    from secondlook._support.files import cache_root

    if downloads and not clear:
        raise click.UsageError("--downloads goes with --clear.")
    limit = storage.limit()
    if clear:
        print(f"Freed {storage.clear(downloads) / 1e6:,.1f} MB.")
    print(f"The cache is in {cache_root()}.")
    for part, size in storage.usage().items():
        print(f"  {part:<12}{size / 1e6:>10,.1f} MB")
    print(f"Steps and checkpoints are kept under {limit / 1e9:g} GB (SECONDLOOK_CACHE_GB).")


@cli.command()
@label_options
@option("--folds", default=5, help="How many folds to make, from 2 to 20.")
@option("--exact", is_flag=True, help="Search faster, for whole copies only.")
def audit(folder: Path, out: Path, **options: Any) -> None:
    """Find twins, leaks and shortcuts in your images.

    FOLDER has a folder for each class, or a table of labels. This also makes sound folds.
    """
    from secondlook.auditing.report import PAGE

    result = workflows.audit(folder, out, **options)
    findings = result.findings() or ["No twins or shortcuts were found."]
    classes = listing(filter(None, result.found.classes)) or "none"
    print(f"Read {len(result.found):,} images. Classes: {classes}.", *result.found.notes, sep="\n")
    print(*(f"- {finding}" for finding in findings), sep="\n")
    if result.exact:
        print("With --exact, turned and cropped copies were not searched for.")
    if len(result.actions):
        print(f"{out / 'actions.csv'} says what to do about each file.")
    print(f"The report is {(out.expanduser() / PAGE).resolve().as_uri()}")


@cli.command()
@label_options
@option("--val", default=0.15, help="The share of each class to validate on.")
@option("--test", default=0.15, help="The share of each class to test on.")
def split(folder: Path, out: Path, **options: Any) -> None:
    """Copy your images into train, val and test folders with no leak."""
    table = workflows.split(folder, out, **options)
    counts = table.pivot_table("file", "label", "side", "count")
    counts = counts.filter(["train", "val", "test"]).rename_axis(index=None, columns=None)
    print(*table.attrs["notes"], counts.to_string(), f"The split is in {out}.", sep="\n")


@cli.command()
@label_options
@option(
    "--recipe",
    required=True,
    help="batik, retina or brain: our methods. Or the papers' bsif, efficientnet or ssdhr.",
)
@device_option
def train(folder: Path, out: Path, recipe: str, **options: Any) -> None:
    """Fit a model to your images, and score it soundly."""
    from secondlook.evaluation.intervals import Estimate
    from secondlook.models.scores import confusion_text

    result = workflows.train(folder, recipe, out, **options)
    print(*result.notes, "Accuracy (%), with its 95% interval:", sep="\n")
    for test, *estimate, images in result.scores.itertuples(index=False):
        print(f"  {Estimate(*estimate)} on {images:,} images; {test}")
    print("Recall (%) of each class, over the same folds:")
    for label, *estimate, images in result.recall.itertuples(index=False):
        print(f"  {Estimate(*estimate)} on {images:,} images; {label}")
    print(confusion_text(result.confusion))
    print(f"The model is in {out}.")


@cli.command()
@argument("model", type=PATH)
@argument("images", type=PATH, nargs=-1, required=True)
@option("--out", type=PATH, default="predictions.csv", help="The file to save.")
@device_option
def predict(model: Path, images: list[Path], out: Path, device: str) -> None:
    """Classify files, or folders of them, with a trained model."""
    from secondlook._support.files import replacing
    from secondlook._support.spreadsheets import to_csv
    from secondlook.data.listing import list_images
    from secondlook.models.model import holds_predictions

    if out.is_dir() or (out.is_file() and not holds_predictions(out)):
        raise InputError(f"{out} exists and is not a file of predictions. Choose another --out.")
    for folder in filter(Path.is_dir, images):
        if others := list_images(folder)[1]:
            print(f"Not read, as not images: {listing(others)}.")
    with replacing(out) as draft:
        trained = workflows.load_model(model)
        table = trained.predict(images, device)
        draft.write_bytes(to_csv(table))
    if trained.description.familiarity is None:
        print("This model predates the check for unfamiliar images. Train it again to add that.")
    elif refused := (table["predicted"] == trained.unfamiliar).sum():
        print(f"Unlike the training images, and marked '{trained.unfamiliar}': {refused:,}.")
    print(f"The predictions for {len(table):,} images are in {out}.")


@cli.command()
@argument("first", type=PATH)
@argument("second", type=PATH, required=False)
@option("--group", metavar="COLUMN", help="The column of patients, or of other groups.")
@option("--experiment", multiple=True, metavar="NAME", help="Of a chapter's predictions.csv.")
@option("--format", "style", type=click.Choice(FORMATS, case_sensitive=False), default="text")
def score(first: Path, second: Path | None, style: str, **options: Any) -> None:
    """Score a file of predictions, or compare two."""
    scores = workflows.score(first, second, **options)
    print(scores.format(style), flush=True)
    print(*scores.notes, sep="\n", file=sys.stderr)


@cli.command()
@argument("secret", type=PATH)
@argument("cover", type=PATH, required=False)
@image_out_option
@model_option
def hide(secret: Path, cover: Path | None, out: Path, model: Path | None) -> None:
    """Hide one image in another. It is not encrypted."""
    from secondlook.api import hiding
    from secondlook.data.images import resize
    from secondlook.data.reading import read_one
    from secondlook.studies.stego.hiding.sending import likeness

    hiding.hide(secret, cover, out, model=model)
    stego, sent = read_one(out), read_one(secret)
    if model:
        sent = resize(sent, len(stego))
        print("The paper's sender draws the cover that it learned, and uses no other.")
    elif cover:
        print(f"The cover: {likeness(stego, read_one(cover))}.")
    print(f"The secret, as it will come back: {likeness(hiding.reveal(stego, model=model), sent)}.")
    print(f"Send {out} as a file. Resizing it, as chat programs do, destroys the secret.")


@cli.command()
@argument("stego", type=PATH)
@image_out_option
@model_option
def reveal(stego: Path, out: Path, model: Path | None) -> None:
    """Recover the image that `hide` put in another."""
    from secondlook.api import hiding

    height, width, _ = hiding.reveal(stego, out, model=model).shape
    print(f"The secret, of {width}x{height} pixels, is in {out}.")


@cli.command()
@option("--out", type=PATH, default="_build", help="The folder to build in.")
@option("--profile", default="quick", show_default=False, help=PROFILES)
@repository_option
def book(out: Path, profile: str, repository: str | None) -> None:
    """Execute every chapter, and build the book."""
    from secondlook.book.build import build_book
    from secondlook.studies import STUDIES

    front_page = build_book(list(STUDIES.values()), profile, out, repository)
    print(f"The book is ready: {front_page.resolve().as_uri()}")


@cli.command()
@option("--out", type=PATH, default="_build", help="The folder that the book was built in.")
@option("--remote", default="origin", help="A name or an address.")
@option("--allow-stand-ins", is_flag=True, help="Publish them too, under their banners.")
def publish(out: Path, remote: str, allow_stand_ins: bool) -> None:
    """Push the built book to the gh-pages branch."""
    from secondlook.book.publish import BRANCH, publish

    changed = publish(out, remote, allow_stand_ins)
    print(f"The book is {'now' if changed else 'already'} on the branch {BRANCH}.")


@cli.command()
@option("--out", type=PATH, default="labs", help="The folder to write them in.")
@option("--open", "opens", is_flag=True, help="Open them in JupyterLab, keeping any work in them.")
@repository_option
def labs(out: Path, opens: bool, repository: str | None) -> None:
    """Write the students' copies of the labs."""
    from secondlook.labs.launching import book_config
    from secondlook.labs.student import SOLUTIONS, open_in_jupyterlab, write_labs

    paths = write_labs(out, book_config(repository)["repository"]["url"], keeps_work=opens)
    print(f"{len(paths)} labs for students are in {out}.", flush=True)
    if opens:
        open_in_jupyterlab(paths[0])
    else:
        print(f"The solutions, with the instructor's notes, are in {SOLUTIONS}.")


@cli.command()
@argument("folder", type=PATH)
@option("--out", type=PATH, default="marks.csv", help="The file to save.")
@option(
    "--timeout", type=click.FloatRange(0, 86400, min_open=True), default=300, help="Seconds each."
)
def mark(folder: Path, out: Path, timeout: float) -> None:
    """Run the students' notebooks in a folder, and mark them."""
    from secondlook._support.files import replacing
    from secondlook._support.spreadsheets import to_csv
    from secondlook.labs.marking import feedback, mark

    texts = out.absolute().with_name(f"{out.stem}-feedback")
    for path in (out, texts):
        if path.exists():  # it may have been corrected by hand
            raise InputError(f"{path} exists, and is left alone. Choose another --out.")
    with replacing(out) as draft:
        table = mark(folder, timeout)
        draft.write_bytes(to_csv(table))
    for name, text in feedback(table).items():
        with replacing(texts / name) as draft:
            draft.write_text(text, "utf-8", "backslashreplace")
    print(f"Marked {table['marks'].count()} of {len(table)} files. See {out} and {texts.name}/.")


@cli.command(hidden=True)
def write_parameters() -> None:
    """For developers: write each notebook's cell of parameters, and mark its code as published."""
    from secondlook.runs.runner import publish_cells
    from secondlook.studies import STUDIES

    for study in STUDIES.values():
        for chapter in filter(None, (study, study.trial)):
            publish_cells(chapter)


@cli.command(hidden=True)
@argument("out", type=PATH)
def write_chart(out: Path) -> None:
    """For developers: draw the README's chart from the recorded results."""
    from secondlook.report import headlines, plots
    from secondlook.studies import headlines as recorded

    plots.use_style()
    headlines.chart(recorded(), height=1.05).savefig(out, metadata={"Date": None})


def _one_kind_of_worker(jobs: int | None, scheduler: str | None) -> None:
    if jobs and scheduler:
        raise click.UsageError("Give --jobs or --scheduler, not both.")
