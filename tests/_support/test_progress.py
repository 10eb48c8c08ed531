import os
import subprocess
import sys

import nbformat
import pytest
from jupyter_client.manager import run_kernel

CELL = """
from secondlook._support.progress import progress, tell, warn
bar = progress(None, "Counting", total=2)
bar.refresh()
tell("Nearly there")
warn("Going slowly")
import time; time.sleep(0.3)
"""


@pytest.fixture(params=["Linux", "Windows"])
def environment(request):
    """Under pytest, as on Windows, a kernel does not capture the process's own stderr."""
    variables = os.environ | {"PYTEST_CURRENT_TEST": "1"}
    if request.param == "Linux":
        del variables["PYTEST_CURRENT_TEST"]
    return variables


def test_papermill_shows_bars_in_the_terminal_and_saves_none(tmp_path, environment):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)])
    nbformat.write(notebook, path := tmp_path / "count.ipynb")
    command = [sys.executable, "-m", "papermill", path, path, "-k", "python3", "-l", "python"]
    terminal = subprocess.run(command, env=environment, capture_output=True, check=True).stderr
    assert all(text in terminal for text in (b"Counting", b"Nearly there", b"Going slowly"))
    assert nbformat.read(path, 4).cells[0].outputs == []


def test_a_notebook_run_by_hand_shows_bars_in_the_page(environment):
    messages = []
    with run_kernel(env=environment) as client:
        client.execute_interactive(CELL, allow_stdin=True, output_hook=messages.append, timeout=60)
    page = "".join(message["content"].get("text", "") for message in messages)
    assert "Counting" in page and "Going slowly" in page
    assert "Nearly there" not in page
