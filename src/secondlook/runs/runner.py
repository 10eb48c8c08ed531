"""Execute a notebook through papermill."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import papermill
import zmq
from nbclient.exceptions import DeadKernelError
from traitlets.config import Config

from secondlook._support.files import NOTEBOOKS, cache_root, replacing
from secondlook._support.storage import PRIVATE
from secondlook.errors import InputError, UnavailableError
from secondlook.runs import cells, folder, freshness
from secondlook.runs.study import Chapter

EXECUTED = "executed.ipynb"


def run_study(study: Chapter, parameters: Mapping[str, Any]) -> Path:
    """Run one study, and return its folder. A whole run's holds the executed notebook too."""
    settings = study.settings.resolve(parameters)
    folder.check_writable(settings.out_dir, EXECUTED)
    inputs = freshness.inputs(study.name, settings.model_dump(mode="json"), is_study=True)
    checked = settings.model_dump(mode="json", include={*parameters, "out_dir"})
    notebook = execute(study.notebook, checked)
    if not settings.is_limited:
        _save(notebook, settings.out_dir, folder.RunFolder.open(settings.out_dir).record, inputs)
    return settings.out_dir


def publish_cells(study: Chapter) -> None:
    """Write the notebook's cell of parameters from the settings, and mark its code as unedited."""
    notebook = nbformat.read(study.notebook, as_version=4)
    (cell,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", []))
    cell.source = study.settings.parameters_cell()
    notebook.metadata[cells.PUBLISHED] = cells.digests_of(notebook)
    nbformat.write(notebook, study.notebook)


def is_current(study: Chapter, parameters: Mapping[str, Any]) -> bool:
    """Whether the run folder is whole, and nothing that it depends on has changed."""
    settings = study.settings.resolve(parameters)
    return _is_saved(
        settings.out_dir,
        freshness.inputs(study.name, settings.model_dump(mode="json"), is_study=True),
    )


def run_page(name: str, parameters: dict[str, Any], out: Path) -> Path:
    """Run a notebook that is no study, unless its saved copy is current."""
    if not _is_saved(out, inputs := freshness.inputs(name, parameters)):
        folder.check_free(out, [EXECUTED])
        print(f"Running {name}", flush=True)
        _save(execute(NOTEBOOKS / f"{name}.ipynb", parameters), out, {}, inputs)
    return out / EXECUTED


def _save(notebook: nbformat.NotebookNode, out: Path, record: dict[str, Any], inputs: str) -> Path:
    record = record | {"inputs": [inputs, freshness.downloads()]}
    folder.write(out, record, {EXECUTED: nbformat.writes(notebook).encode()}, keep=True)
    return out / EXECUTED


def _is_saved(out: Path, inputs: str) -> bool:
    if not (out / folder.RECORD).exists():
        return False
    record = folder.RunFolder.open(out).record
    whole = all((out / file).exists() for file in record["files"])
    return whole and record.get("inputs") == [inputs, freshness.downloads()]


def execute(source: Path, parameters: dict[str, Any]) -> nbformat.NotebookNode:
    """The executed notebook. If a cell fails, this raises an `InputError` that says why."""
    encryption = "auto" if zmq.has("curve") else "disabled"
    with TemporaryDirectory() as scratch:
        output = Path(scratch, source.name)
        try:
            notebook = papermill.execute_notebook(
                source,
                output,
                parameters,
                progress_bar=False,
                request_save_on_cell_execute=False,
                # Otherwise Ctrl-C makes the kernel log a traceback about its sockets.
                extra_arguments=["--IPKernelApp.log_level=CRITICAL"],
                config=Config(KernelManager={"transport_encryption": encryption}),
            )
        except DeadKernelError:
            raise InputError(f"{source.name} was killed, perhaps for lack of memory.") from None
        except papermill.PapermillExecutionError as error:
            if error.ename in (InputError.__name__, UnavailableError.__name__):
                raise InputError(error.evalue) from None
            with replacing(kept := cache_root() / "failed" / source.name) as copy:
                copy.touch(PRIVATE)  # its figures may show a user's images
                copy.write_bytes(output.read_bytes())
            raise InputError(
                f"{source.name} failed with {error.ename}: {error.evalue}\nIt is saved as {kept}."
            ) from None
    return _without_progress_bars(notebook)


def _without_progress_bars(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    for cell in notebook.cells:
        if "outputs" in cell:
            cell.outputs = [out for out in cell.outputs if "\r" not in out.get("text", "")]
    return notebook
