import errno
import re
from pathlib import Path

import pytest

from secondlook._support.files import replacing
from secondlook.errors import InputError


def test_a_failed_write_leaves_the_old_file_and_names_the_full_folder(tmp_path):
    target = tmp_path / "result"
    target.write_text("old")
    message = re.escape(f"{tmp_path} is full")
    with pytest.raises(InputError, match=message), replacing(target) as draft:
        draft.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_draft_is_made_in_a_folder_with_ordinary_rights(tmp_path):
    """On Windows a file takes its rights from the folder in which it was made."""
    (tmp_path / "plain").mkdir()
    with replacing(tmp_path / "result") as draft:
        draft.touch()
        modes = {folder.stat().st_mode for folder in draft.parents if tmp_path in folder.parents}
    assert modes == {(tmp_path / "plain").stat().st_mode}


@pytest.mark.parametrize("refused", [0, 1])
def test_a_folder_in_use_stays_as_it_was(tmp_path, monkeypatch, snapshot, refused):
    (site := tmp_path / "site").mkdir()
    (site / "page").write_text("old")
    moves, replace = iter(range(10)), Path.replace

    def in_use(source, destination):
        if next(moves) == refused:
            raise PermissionError
        return replace(source, destination)

    monkeypatch.setattr(Path, "replace", in_use)
    with pytest.raises(InputError, match="site cannot be replaced"), replacing(site) as draft:
        draft.mkdir()
    assert snapshot(tmp_path) == {Path("site/page"): b"old"}
