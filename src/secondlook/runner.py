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

from secondlook import studies
from secondlook.errors import InputError, UnavailableError
from secondlook.files import cache_root, replacing
from secondlook.report import folder

EXECUTED = "executed.ipynb"


def run_study(study: str, parameters: Mapping[str, Any]) -> Path:
    """Run one study, and return the executed notebook, which is saved in the run folder."""
    settings = studies.part(study, "settings").Settings.resolve(parameters)
    folder.check_writable(settings.out_dir, EXECUTED)
    checked = settings.model_dump(mode="json", include=set(parameters))
    content = nbformat.writes(execute(studies.NOTEBOOKS / f"{study}.ipynb", checked)).encode()
    record = folder.RunFolder.open(settings.out_dir).record
    folder.write(settings.out_dir, record, {EXECUTED: content}, keep=True)
    return settings.out_dir / EXECUTED


def execute(source: Path, parameters: dict[str, Any]) -> nbformat.NotebookNode:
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
