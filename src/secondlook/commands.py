"""What `secondlook audit`, `train` and `predict` do. Each checks its output before any work."""

from argparse import Namespace
from pathlib import Path

from secondlook._support.files import replacing
from secondlook.data.catalogue import list_images
from secondlook.data.labels.statements import Hints
from secondlook.data.labels.tables import PREDICTIONS
from secondlook.errors import InputError, listing
from secondlook.evaluation.metrics import Estimate
from secondlook.runs import folder


def audit(arguments: Namespace) -> None:
    from secondlook.auditing import report
    from secondlook.auditing.audit import audit

    _check_out(arguments, report.RECORD, *report.FILES)
    result = audit(arguments.folder, _hints(arguments), arguments.folds, arguments.seed)
    page = report.write_audit(result, arguments.out)
    findings = result.findings() or ["No twins or shortcuts were found."]
    classes = listing(filter(None, result.found.classes)) or "none"
    print(f"Read {len(result.found):,} images. Classes: {classes}.", *result.found.notes, sep="\n")
    print(*(f"- {finding}" for finding in findings), sep="\n")
    print(f"The report is {page.resolve().as_uri()}")


def train(arguments: Namespace) -> None:
    from secondlook.models import model
    from secondlook.models.train import TRIALS, train

    _check_out(arguments, model.RECORD, model.WEIGHTS, TRIALS)
    hints = _hints(arguments)
    result = train(arguments.folder, arguments.recipe, hints, arguments.seed, arguments.device)
    result.save(arguments.out)
    print(*result.notes, "Accuracy (%), with its 95% interval:", sep="\n")
    for test, *estimate, images in result.scores.itertuples(index=False):
        print(f"  {Estimate(*estimate)} on {images:,} images; {test}")
    print(f"The model is in {arguments.out}.")


def predict(arguments: Namespace) -> None:
    from secondlook.models.model import Model

    out: Path = arguments.out
    header = f"{','.join(PREDICTIONS)}\n".encode()
    if out.is_dir() or (out.is_file() and not out.read_bytes().startswith(header)):
        raise InputError(f"{out} exists and is not a file of predictions. Choose another --out.")
    if missing := [path for path in arguments.images if not path.exists()]:
        raise InputError(f"There is no such file or folder: {listing(missing)}.")
    paths = []
    for given in arguments.images:
        images, others = list_images(given) if given.is_dir() else ([given], [])
        paths += images
        if others:
            print(f"Not read, as not images: {listing(others)}.")
    with replacing(out) as draft:
        table = Model.open(arguments.model).predict(paths, arguments.device)
        draft.write_bytes(folder.to_csv(table))
    print(f"The predictions for {len(table):,} images are in {out}.")


def _hints(arguments: Namespace) -> Hints:
    return Hints(arguments.labels, arguments.label_column, arguments.group_column)


def _check_out(arguments: Namespace, record: str, *files: str) -> None:
    folder.check_outside(arguments.out, arguments.folder)
    folder.check_free(arguments.out, files, record)
