import csv
import errno
import io
import os
import re
from pathlib import Path

import pandas as pd
import pytest

from secondlook._support.spreadsheets import to_csv
from secondlook.errors import InputError
from secondlook.runs import folder

OLD = {"claims.csv": b"old", "tables/kept.csv": b"old", "tables/dropped.csv": b"old"}
NEW = {"tables/added.csv": b"new", "claims.csv": b"new", "tables/kept.csv": b"new"}


@pytest.mark.parametrize("name", [*OLD, "run.json"])
def test_a_file_open_in_a_spreadsheet_leaves_the_old_run(tmp_path, monkeypatch, snapshot, name):
    folder.write(tmp_path, {"seed": 1}, OLD)
    before = snapshot(tmp_path)

    def refusing(operation):
        def attempt(*paths, **options):
            if tmp_path / name in map(Path, paths):
                raise PermissionError(errno.EACCES, "in use by another process")
            return operation(*paths, **options)

        return attempt

    with monkeypatch.context() as patch:
        for operation in ("rename", "replace", "unlink"):
            patch.setattr(os, operation, refusing(getattr(os, operation)))
        with pytest.raises(InputError, match=re.escape(f"{tmp_path / name} cannot be replaced")):
            folder.write(tmp_path, {"seed": 2}, NEW)
    assert snapshot(tmp_path) == before

    folder.write(tmp_path, {"seed": 2}, NEW)
    assert snapshot(tmp_path, "*.csv") == {Path(file): b"new" for file in NEW}
    assert not list(tmp_path.rglob(".*"))


def test_a_full_disk_is_named_and_leaves_the_old_run(tmp_path, monkeypatch, snapshot):
    folder.write(tmp_path, {}, OLD)
    before = snapshot(tmp_path)

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(InputError, match=f"{re.escape(str(tmp_path))}.* is full"):
        folder.write(tmp_path, {}, NEW)
    assert snapshot(tmp_path) == before


def test_line_breaks_in_a_cell_read_back_as_one_row():
    names = ["a\rb", "a\r\nb", 'a"\r\n"b', "a\nb", "a\r", "plain"]
    content = to_csv(pd.DataFrame({"file": names, "fold": 1}))
    rows = list(csv.reader(io.StringIO(content.decode(), newline="")))
    assert rows[1:] == [[name, "1"] for name in names]
    assert content.startswith(b"file,fold\n") and content.endswith(b'",1\nplain,1\n')


def test_a_name_that_is_not_utf8_is_escaped():
    name = b"caf\xe9.png".decode(errors="surrogateescape")
    table = pd.DataFrame({"file": [name, "thé.png"]}, dtype=object)
    assert to_csv(table).decode() == "file\ncaf\\udce9.png\nthé.png\n"
