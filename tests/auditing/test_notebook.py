"""The chapter on your own images."""

import nbformat

from secondlook._support.files import NOTEBOOKS


def test_every_cell_can_be_run_again(tiny_networks, tmp_path, monkeypatch, snapshot):
    monkeypatch.chdir(tmp_path)
    notebook = nbformat.read(NOTEBOOKS / "own.ipynb", as_version=4)
    cells, names = [cell.source for cell in notebook.cells if cell.cell_type == "code"], {}
    for cell in cells:
        exec(cell, names)
    first = snapshot(tmp_path, "*.csv")
    # Backwards, each cell meets what the later ones left. The set-up makes a new example.
    for cell in [*reversed(cells), *cells[3:]]:
        exec(cell, names)
    assert snapshot(tmp_path, "*.csv") == first
    leaked = names["checked"].actions.query("problem.str.startswith('leaked')")["file"]
    assert sorted(leaked) == [
        f"test/{name}/{number}.png"
        for name in ("brick", "grass", "gravel")
        for number in ("00", "08")
    ]
    assert not names["problems"].str.startswith("leaked").any()
