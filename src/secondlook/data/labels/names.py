"""Which image a cell of a table means."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from secondlook.data.listing import SUFFIXES

EXTENSION = re.compile(rf"\.({'|'.join(suffix[1:] for suffix in SUFFIXES)})$", re.IGNORECASE)


def composed(text: str) -> str:
    """Equal for names that differ only in how an accent is stored."""
    return unicodedata.normalize("NFC", text)


def folded(text: str) -> str:
    """Equal for names that differ only in letter case, or in how an accent is stored."""
    return composed(text).strip().casefold()


def plain(name: str) -> str:
    """Equal for the spellings of one class or patient. Programs save 1 as 1.0 or 1.0e+00."""
    return re.sub(r"^(-?\d+)(,0|\.0+)?(e\+?0+)?$", r"\1", folded(name))


class Finder:
    """Finds the files that an id may mean. It may lack their folders and extension, or add more."""

    def __init__(self, files: Sequence[str]) -> None:
        self.files = files
        self.names = [folded(file) for file in files]
        self.by_stem = defaultdict(list)
        for row, name in enumerate(self.names):
            self.by_stem[EXTENSION.sub("", name).rpartition("/")[2]].append(row)

    def __call__(self, text: str) -> list[int]:
        wanted = _as_path(text)
        *folders, stem = EXTENSION.sub("", wanted).split("/")

        def agrees(row: int) -> bool:
            own = self.names[row].split("/")[-2::-1]
            return all(a == b for a, b in zip(own, reversed(folders), strict=False))

        rows = list(filter(agrees, self.by_stem.get(stem, ())))
        rows = [row for row in rows if self.names[row].endswith(wanted.split("/")[-1])] or rows
        return self._in_same_case(rows, text) if len(rows) > 1 else rows

    def _in_same_case(self, rows: list[int], text: str) -> list[int]:
        """Of `A/1.png` and `a/1.png`, the one that is spelt like the text."""
        parts = EXTENSION.sub("", text).replace("\\", "/").split("/")[::-1]

        def agrees(row: int) -> bool:
            own = EXTENSION.sub("", self.files[row]).split("/")[::-1]
            return all(a == b for a, b in zip(own, parts, strict=False))

        return list(filter(agrees, rows)) or rows

    def is_exactly(self, row: int, text: str) -> bool:
        return _as_path(text) in (self.names[row], EXTENSION.sub("", self.names[row]))


def _as_path(text: str) -> str:
    return folded(text).replace("\\", "/").replace("/./", "/").removeprefix("./")
