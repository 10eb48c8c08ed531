"""From each image's label, as it was spelt, to a list of classes."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from secondlook.data.labels.names import composed, folded, plain

UNLABELLED = -1
SHORT = 2  # in a name of so few letters and digits, every mark and capital counts: B-, C#, Aa


def number_classes(
    names: Sequence[str], distinct: Iterable[str]
) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each image's class number, or UNLABELLED if its name is empty, and the classes in order.

    Spellings such as `Cat` and `cat` are one class, spelt as it most often is, unless one of them
    is among the `distinct`. A set with no labels has one class, with an empty name.
    """
    counts = Counter(composed(name) for name in names if name)
    if not counts:
        return np.zeros(len(names), int), ("",)
    exact = {plain(name) for name in distinct}
    commonest: dict[str, str] = {}
    for name, _ in counts.most_common():
        commonest.setdefault(plain(name), name.strip())
    spelt = {name: name if plain(name) in exact else commonest[plain(name)] for name in counts}
    classes = sorted(set(spelt.values()), key=_natural_order)
    number = {name: index for index, name in enumerate(classes)}
    labels = [number[spelt[composed(name)]] if name else UNLABELLED for name in names]
    return np.array(labels), tuple(classes)


def _natural_order(name: str) -> tuple[str, ...]:
    """`g2` comes before `g10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), plain(name)), plain(name), name


def distinct_spellings(folders: Sequence[str], sides: Sequence[str], cells: set[str]) -> set[str]:
    """Names that are spelt in two ways on purpose, from each image's class folder and side.

    Folders `A` and `a` side by side are two classes. In the `cells` of a table it could be a slip,
    unless several single letters come in both cases.
    """
    siblings = {(side, composed(name)) for side, name in set(zip(sides, folders, strict=True))}
    counts = Counter((side, plain(name)) for side, name in siblings if name)
    twice = {name for (_, name), count in counts.items() if count > 1}
    letters = {
        cell for cell in cells if len(cell) == 1 and cell.islower() and cell.upper() in cells
    }
    return twice | letters if len(letters) > 1 else twice


def near_duplicate_names(classes: Sequence[str]) -> list[tuple[str, ...]]:
    """The sets of classes whose names differ only by a stray mark, as `benign` and `benign.` do."""
    alike = defaultdict(list)
    for name in classes:
        alike[_without_stray_marks(name)].append(name)
    return [tuple(names) for bare, names in alike.items() if bare and len(names) > 1]


def _without_stray_marks(name: str) -> str:
    if len(re.findall(r"[^\W_]", name)) <= SHORT:
        return composed(name).strip().rstrip(".,;:_")
    text = folded(name)
    # A sign before a number, a mark inside one, and the minus of `ER-/PR+` all mean something.
    meant = r"^[-.](?=\d)|(?<= )-(?=\d)|(?<=\d)\D(?=\d)|-(?=[/,]| \w)"
    kept = {match.start() for match in re.finditer(meant, text)}
    return "".join(char for place, char in enumerate(text) if place in kept or not _is_mark(char))


def _is_mark(char: str) -> bool:
    """Punctuation, a space, or something invisible. `+` and `<` are symbols, and are none."""
    return unicodedata.category(char)[0] in "PZC" or char == "`"
