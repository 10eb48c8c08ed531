"""The `secondlook` command. Each subcommand imports what it needs, so that help is instant."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from secondlook import studies
from secondlook.errors import InputError, UnavailableError


def given_parameters(arguments: Namespace, **flags: str | None) -> dict[str, str]:
    parameters: dict[str, str] = {}
    for name, value in [("profile", arguments.profile), *flags.items(), *arguments.parameters]:
        if value is not None and parameters.setdefault(name, value) != value:
            raise InputError(f"{name} is given twice, as '{parameters[name]}' and '{value}'.")
    return parameters


def run(arguments: Namespace) -> None:
    from secondlook.runs.runner import run_study

    executed = run_study(arguments.study, given_parameters(arguments, out_dir=arguments.out))
    print(f"The run is in {executed.parent}. Open {executed.name} to read it.")


def sweep(arguments: Namespace) -> None:
    from secondlook.runs.sweep.command import sweep
    from secondlook.runs.sweep.grid import combinations

    out = Path(arguments.out or f"runs/{arguments.study}-sweep")
    runs = combinations(arguments.study, arguments.grids, given_parameters(arguments), out)
    sweep(runs, out, arguments.jobs, arguments.scheduler)


def book(arguments: Namespace) -> None:
    from secondlook.book.build import build_book

    front_page = build_book(arguments.profile, arguments.out, arguments.repository)
    print(f"The book is ready: {front_page.resolve().as_uri()}")


def publish(arguments: Namespace) -> None:
    from secondlook.book.publish import BRANCH, publish

    changed = publish(arguments.out, arguments.remote, arguments.allow_stand_ins)
    print(f"The book is {'now' if changed else 'already'} on the branch {BRANCH}.")


def labs(arguments: Namespace) -> None:
    from secondlook.labs.launching import book_config
    from secondlook.labs.student import SOLUTIONS, write_labs

    paths = write_labs(arguments.out, book_config(arguments.repository)["repository"]["url"])
    print(f"{len(paths)} labs for students are in {arguments.out}.")
    print(f"The solutions, with the instructor's notes, are in {SOLUTIONS}.")


def mark(arguments: Namespace) -> None:
    from secondlook._support.files import replacing
    from secondlook.labs.marking import mark
    from secondlook.runs.folder import to_csv

    if arguments.out.exists():  # it may have been corrected by hand
        raise InputError(f"{arguments.out} exists, and is left alone. Choose another --out.")
    with replacing(arguments.out) as draft:
        table = mark(arguments.folder, arguments.timeout)
        draft.write_bytes(to_csv(table))
    print(f"Marked {table['marks'].count()} of {len(table)} files. See {arguments.out}.")


def data(arguments: Namespace) -> None:
    missing = []
    for study in [arguments.study] if arguments.study else studies.names():
        for name, fetch in studies.part(study, "downloads").DOWNLOADS.items():
            try:
                print(f"{study}, {name}: {fetch()}")
            except UnavailableError as error:
                missing.append(str(error))
    if missing:
        raise InputError("\n".join(missing))


def record(arguments: Namespace) -> None:
    from secondlook.runs.folder import RunFolder
    from secondlook.runs.reference import record_reference

    folder = RunFolder.open(arguments.run_dir)
    full = studies.part(folder.record["study"], "settings").Settings.resolve({"profile": "full"})
    print(f"Recorded in {record_reference(folder, full)}.")


def seed(text: str) -> int:
    if not 0 <= int(text) < 2**31:
        raise ValueError(text)
    return int(text)


def seconds(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise ValueError(text)
    return float(text)


def add_commands_for_teaching(add_parser: Callable[..., ArgumentParser], profiles: str) -> None:
    def command(action: Callable[[Namespace], None], out: str, help: str) -> ArgumentParser:
        parser = add_parser(action.__name__, help=help, description=help)
        parser.set_defaults(action=action)
        parser.add_argument("--out", type=Path, default=out, metavar="PATH", help=f"default: {out}")
        return parser

    building = command(book, "_build", "execute every chapter, and build the book in --out")
    building.add_argument("--profile", default="quick", help=profiles)
    publishing = command(publish, "_build", "push the book built in --out to the gh-pages branch")
    publishing.add_argument("--remote", default="origin", help="a name or an address (origin)")
    publishing.add_argument(
        "--allow-stand-ins", action="store_true", help="publish them too, under their banners"
    )
    handing_out = command(labs, "labs", "write the students' copies of the labs to --out")
    for parser in (building, handing_out):
        parser.add_argument("--repository", metavar="URL", help="on GitHub, for Colab and Binder")
    marking = command(mark, "marks.csv", "run students' notebooks, and write their marks to --out")
    marking.add_argument("folder", type=Path, help="the submissions, at any depth")
    marking.add_argument(
        "--timeout", type=seconds, default=300, metavar="SECONDS", help="for each one (300)"
    )


def add_commands_for_own_images(add_parser: Callable[..., ArgumentParser]) -> None:
    def command(name: str, help: str) -> ArgumentParser:
        parser = add_parser(name, help=help, description=help)
        parser.set_defaults(
            action=lambda given: getattr(import_module("secondlook.commands"), name)(given)
        )
        return parser

    audit = command("audit", "find twins, leaks and shortcuts in your images, and make sound folds")
    audit.add_argument(
        "--folds",
        type=int,
        choices=range(2, 21),
        default=5,
        metavar="N",
        help="how many folds to make (5)",
    )
    train = command("train", "fit a chapter's best method to your images, and score it soundly")
    train.add_argument("--recipe", required=True, choices=studies.names("recipe"))
    for parser in (audit, train):
        parser.add_argument("folder", type=Path, help="a folder for each class, or a label table")
        parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to save")
        parser.add_argument("--labels", type=Path, metavar="CSV", help="the only table to read")
        parser.add_argument("--label-column", metavar="NAME", help="its column of classes")
        parser.add_argument("--group-column", metavar="NAME", help="its column of patients")
        parser.add_argument("--seed", type=seed, default=0, metavar="N", help="seeds the folds (0)")
    predict = command("predict", "classify images with a model that `train` saved")
    predict.add_argument("model", type=Path, help="the model's folder")
    predict.add_argument("images", type=Path, nargs="+", help="files, or folders of them")
    predict.add_argument(
        "--out",
        type=Path,
        default="predictions.csv",
        metavar="CSV",
        help="where to save (predictions.csv)",
    )
    for parser in (train, predict):
        parser.add_argument("--device", default="auto", help="auto (the default), cpu, cuda or mps")


def make_parser() -> ArgumentParser:
    parser = ArgumentParser("secondlook", description="Rerun computer-vision papers, soundly.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    profiles = "smoke, quick (the default), full or paper"
    study_help = " or ".join(studies.names())

    running = commands.add_parser("run", help="execute one study's notebook")
    sweeping = commands.add_parser("sweep", help="execute it for each combination of some values")
    for command, action, out in ((running, run, "STUDY"), (sweeping, sweep, "STUDY-sweep")):
        command.set_defaults(action=action)
        command.add_argument("study", help=study_help)
        command.add_argument("--profile", help=profiles)
        command.add_argument("--out", metavar="DIR", help=f"where to save (default: runs/{out})")
        command.add_argument(
            "-p",
            dest="parameters",
            nargs=2,
            action="append",
            default=[],
            metavar=("NAME", "VALUE"),
            help="a notebook parameter; the book's page Parameters lists them",
        )
    sweeping.add_argument(
        "-g", dest="grids", action="append", required=True, metavar="NAME=A,B", help="values to try"
    )
    where = sweeping.add_mutually_exclusive_group()
    where.add_argument(
        "--jobs", type=int, metavar="N", help="the most runs at once on this machine"
    )
    where.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler to run them on")

    add_commands_for_teaching(commands.add_parser, profiles)
    add_commands_for_own_images(commands.add_parser)

    command = commands.add_parser("data", help="download data and weights, and say where they are")
    command.set_defaults(action=data)
    command.add_argument("study", nargs="?", help=f"{study_help} (default: every study)")

    command = commands.add_parser("record", help="make a full run the reference run in results/")
    command.set_defaults(action=record)
    command.add_argument("run_dir", type=Path, help="the folder of a finished full run")
    return parser


def main(argv: list[str] | None = None) -> None:
    arguments = make_parser().parse_args(argv)
    try:
        arguments.action(arguments)
    except (InputError, OSError) as error:
        sys.exit(f"secondlook: {error}")
    except KeyboardInterrupt:
        sys.exit("secondlook: stopped. The same command resumes the work.")
