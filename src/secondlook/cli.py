"""The `secondlook` command. Each subcommand imports what it needs, so that help is instant."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from secondlook import studies
from secondlook.errors import InputError, UnavailableError


def run(arguments: Namespace) -> None:
    from secondlook.runner import run_study

    flags = [("profile", arguments.profile), ("out_dir", arguments.out)]
    parameters: dict[str, str] = {}
    for name, value in [*flags, *arguments.parameters]:
        if value is not None and parameters.setdefault(name, value) != value:
            raise InputError(f"{name} is given twice, as '{parameters[name]}' and '{value}'.")
    executed = run_study(arguments.study, parameters)
    print(f"The run is in {executed.parent}. Open {executed.name} to read it.")


def book(arguments: Namespace) -> None:
    from secondlook.book import build_book

    print(f"The book is ready: {build_book(arguments.profile, arguments.out).resolve().as_uri()}")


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
    from secondlook.report.folder import RunFolder
    from secondlook.report.reference import record_reference

    folder = RunFolder.open(arguments.run_dir)
    full = studies.part(folder.record["study"], "settings").Settings.resolve({"profile": "full"})
    print(f"Recorded in {record_reference(folder, full)}.")


def make_parser() -> ArgumentParser:
    parser = ArgumentParser("secondlook", description="Rerun computer-vision papers, soundly.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    profiles = "smoke, quick (the default), full or paper"
    study_help = " or ".join(studies.names())

    command = commands.add_parser("run", help="execute one study's notebook")
    command.set_defaults(action=run)
    command.add_argument("study", help=study_help)
    command.add_argument("--profile", help=profiles)
    command.add_argument("--out", metavar="DIR", help="the run folder (default: runs/STUDY)")
    command.add_argument(
        "-p",
        dest="parameters",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="a notebook parameter; `papermill --help-notebook notebooks/STUDY.ipynb` lists them",
    )

    command = commands.add_parser("book", help="execute every study and build the book")
    command.set_defaults(action=book)
    command.add_argument("--profile", default="quick", help=profiles)
    command.add_argument(
        "--out", type=Path, default="_build", metavar="DIR", help="for html/ and runs/ (_build)"
    )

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
