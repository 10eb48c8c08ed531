"""What a user's table says of each image: its label, its side of the split, and its patient."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from secondlook.data.images import SUFFIXES
from secondlook.data.labels import column, readings
from secondlook.errors import InputError, listing
from secondlook.own.folders import side_named

ID = re.compile(r"(image|img|file|photo|picture|scan)?(id|name|path|file|filename|idcode)?")
LABEL = re.compile(r"(label|class|category|diagnosis|target|grade|level|dx|species)(s|name)?")
GROUP = re.compile(r"(patient|subject|participant|person|group|case|lesion)(id|no|number|name)?")
_EXTENSION = re.compile(rf"\.({'|'.join(suffix[1:] for suffix in SUFFIXES)})$")


@dataclass(frozen=True)
class Hints:
    """What to read where it cannot be guessed."""

    labels: Path | None = None
    label_column: str | None = None
    group_column: str | None = None


def folded(text: str) -> str:
    """Equal for names that differ only in letter case, or in how an accent is stored."""
    return unicodedata.normalize("NFC", text).strip().casefold()


class Finder:
    """Finds the files that an id may mean. It may lack their folders and extension, or add more."""

    def __init__(self, files: Sequence[str]) -> None:
        self.names = [folded(file) for file in files]
        self.by_stem = defaultdict(list)
        for row, name in enumerate(self.names):
            self.by_stem[_EXTENSION.sub("", name).rpartition("/")[2]].append(row)

    def __call__(self, text: str) -> list[int]:
        wanted = folded(text).replace("\\", "/").removeprefix("./")
        *folders, stem = _EXTENSION.sub("", wanted).split("/")

        def agrees(row: int) -> bool:
            own = self.names[row].split("/")[-2::-1]
            return all(a == b for a, b in zip(own, reversed(folders), strict=False))

        rows = list(filter(agrees, self.by_stem.get(stem, ())))
        return [row for row in rows if self.names[row].endswith(wanted.split("/")[-1])] or rows


def read_statements(
    path: Path, finder: Finder, sides: Sequence[str], hints: Hints, has_folders: bool
) -> tuple[pd.DataFrame, str] | None:
    """A row for each of the table's, and a note on its columns. None if it names no image.

    `row` is the image's number, and each column that starts with `group` holds a patient's name.
    """
    if not (found := _table_and_ids(path, finder)):
        return None
    table, ids = found
    names = [name for name in table.columns if name]
    rest = [name for name in names if name != ids]
    splits = [name for name in rest if _names_sides(table[name]) and not _is(LABEL, name)]
    rest = [name for name in rest if name not in splits]
    label = _named(hints.label_column, names, path)
    groups = _named(hints.group_column, names, path)
    groups += [name for name in rest if _is(GROUP, name) and name not in label + groups]
    label = label or _label_column([n for n in rest if n not in [*groups, "id"]], has_folders, path)

    said = pd.DataFrame(
        {
            "id": table[ids],
            "label": column(table, label[0], path) if label else "",
            "side": table[splits[0]].map(side_named) if splits else side_named(path.stem),
            **{f"group {name}": column(table, name, path).map(folded) for name in groups},
        }
    )
    if said["label"].str.contains("\ufffd").any() or said["id"].str.contains("\ufffd").any():
        raise _not_utf8(path)
    if label and len(blank := said["id"][said["label"] == ""]):
        raise InputError(f"{path} gives no label to {listing(blank)}.")
    roles = {"labels": label, "patients or groups": groups, "the split": splits[:1]}
    roles["nothing"] = [name for name in rest if name not in label + groups]
    note = "; ".join(f"{role} from {listing(used)}" for role, used in roles.items() if used)
    return said.assign(row=_rows(said, finder, sides, path)), f"Read in {path.name}: {note}."


def names_a_group(name: str) -> bool:
    return _is(GROUP, name)


def _is(kind: re.Pattern[str], name: str) -> bool:
    return bool(bare := re.sub(r"[\W_]", "", name)) and bool(kind.fullmatch(bare))


def _table_and_ids(path: Path, finder: Finder) -> tuple[pd.DataFrame, str] | None:
    """The table, and the column that names the most images."""

    def is_header(cells: list[str]) -> bool:
        known = any(_is(kind, cell) for cell in cells for kind in (ID, LABEL, GROUP))
        return known and sum(map(bool, cells)) > 1 and not any(map(finder, cells))

    start = path.read_text("utf-8-sig", errors="replace")[:100_000]
    if "\0" in start:
        raise _not_utf8(path)
    # A title can pass as a header too, so the lowest goes first.
    for table in reversed(list(readings(path, is_header))):
        columns = _id_columns([name for name in table.columns if name])
        named = {name: _images_named(column(table, name, path), finder) for name in columns}
        if any(named.values()):
            return table, max(named, key=named.__getitem__)
    cells = set(re.findall(r'[^,;\t|"\r\n]+', start))
    if any(finder(cell) for cell in cells):
        raise InputError(
            f"{path} names images, but needs a header, such as file,label, with their names "
            "under 'file'."
        )
    return None


def _not_utf8(path: Path) -> InputError:
    return InputError(f"{path} is not UTF-8 text. In a spreadsheet, save it as CSV UTF-8.")


def _id_columns(names: list[str]) -> list[str]:
    """The most telling come first: a plain `id` may only count the rows."""
    usual = sorted((name for name in names if _is(ID, name)), key="id".__eq__)
    return usual or [name for name in names if not _is(LABEL, name) and not _is(GROUP, name)]


def _images_named(cells: pd.Series, finder: Finder) -> int:
    return sum(bool(finder(cell)) for cell in set(cells))


def _names_sides(cells: pd.Series | pd.DataFrame) -> bool:
    return all(map(side_named, set(cells.to_numpy().ravel())))


def _named(wanted: str | None, names: list[str], path: Path) -> list[str]:
    if wanted and wanted.lower() not in names:
        raise InputError(f"{path} has no column '{wanted}'. It has {listing(names)}.")
    return [wanted.lower()] if wanted else []


def _label_column(names: list[str], has_folders: bool, path: Path) -> list[str]:
    usual = [name for name in names if name == "label"] or [n for n in names if _is(LABEL, n)]
    if len(possible := usual or ([] if has_folders else names)) > 1:
        raise InputError(
            f"In {path}, the labels could be in any of {listing(possible)}. "
            "Rename one column 'label', or name it with --label-column."
        )
    return possible


def _rows(said: pd.DataFrame, finder: Finder, sides: Sequence[str], path: Path) -> list[int]:
    rows, missing, unclear = [], [], []
    for text, side in zip(said["id"], said["side"], strict=True):
        found = finder(text)
        found = [row for row in found if sides[row] == side] or found
        rows += found[:1]
        if not found:
            missing.append(text or "a row with no name")
        elif len(found) > 1:
            unclear.append(f"{text} ({' or '.join(finder.names[row] for row in found[:3])})")
    if missing:
        raise InputError(f"{path} lists images that are not there: {listing(missing)}.")
    if unclear:
        raise InputError(f"In {path}, these fit more than one image: {listing(unclear)}.")
    return rows
