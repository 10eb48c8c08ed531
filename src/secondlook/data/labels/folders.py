"""What the names of folders say: each image's class, and its side of the user's split."""

import re
from collections import defaultdict
from collections.abc import Sequence

from secondlook.data.labels.names import plain
from secondlook.data.listing import shared_depth
from secondlook.errors import InputError, listing

TRAIN, VALIDATION, TEST = "train", "validation", "test"
_SIDE = re.compile(
    r"(?:(.+?)[ _-])??(train|val|dev|test|eval)(?:[ _-]?val)?(?:ing|id|idation|uation)?"
    r"(?:[ _-]?(?:set|data|images|imgs|labels|\d+))?",
    re.IGNORECASE,
)
_SIDES = {"train": TRAIN, "val": VALIDATION, "dev": VALIDATION, "test": TEST, "eval": TEST}
_STORAGE = re.compile(r".*(part|batch|shard|folder|images|imgs|photos)[ _-]?\d+")

Folders = tuple[str, ...]


def side_named(name: str) -> str:
    """`Training`, `train_images` and `seg_train` all give `train`. Other names give nothing."""
    match = _SIDE.fullmatch(name)
    return _SIDES.get(match[2].lower(), "") if match else ""


def take_sides(parents: Sequence[Folders]) -> tuple[list[str], list[Folders]]:
    """Each image's side, and its folders without those that name it.

    A level names sides only if all its folders do, so that `train` can be a class beside `bus`.
    """
    for level in range(min(map(len, parents))):
        named = {name: side_named(name) for name in {folders[level] for folders in parents}}
        if all(named.values()) and len(set(named.values())) > 1:
            left = _classes_in(named)
            _, rest = take_sides([f[:level] + left[f[level]] + f[level + 1 :] for f in parents])
            return [named[folders[level]] for folders in parents], rest
    return [""] * len(parents), list(parents)


def _classes_in(sides: dict[str, str]) -> dict[str, Folders]:
    """`cats_train` beside `dogs_train` names a class as well. `seg_train` alone does not."""
    starts = {name: match[1] for name in sides if (match := _SIDE.fullmatch(name))}
    several = len({(sides[name], starts[name]) for name in sides}) > len(set(sides.values()))
    return {name: (start,) if several and start else () for name, start in starts.items()}


def may_be_classes(parents: Sequence[Folders]) -> bool:
    """Whether the images are in different folders, and not just in `part1`, `part2` and so on."""
    names = set(outer_folders(parents)) - {""}
    return len(names) > 1 and not all(_STORAGE.fullmatch(name.lower()) for name in names)


def outer_folders(parents: Sequence[Folders]) -> list[str]:
    """The first folder in which the images differ; empty for an image that is in none."""
    # Folders that hold everything, such as the one left by unzipping, are not classes.
    shared = shared_depth(parents)
    return [folders[shared] if len(folders) > shared else "" for folders in parents]


def classes_beside(labels: Sequence[str], parents: Sequence[Folders]) -> list[str]:
    """The class folder of each image that the tables' `labels` leave out, and "" for the others.

    Folders count only at a depth where one has the name of a label. Else `cat` and `dog` could
    become two more classes beside a table's 0 and 1.
    """
    known = set(map(plain, set(labels))) - {""}
    left = [() if label else folders for label, folders in zip(labels, parents, strict=True)]
    depths = [i for folders in set(left) for i, name in enumerate(folders) if plain(name) in known]
    if not depths:
        return [""] * len(left)
    depth = min(depths)
    return [folders[depth] if len(folders) > depth else "" for folders in left]


def classes_from(parents: Sequence[Folders]) -> list[str]:
    """The `outer_folders`, unless the layout could mean something else."""
    shared = shared_depth(parents)
    inside: dict[str, set[str]] = defaultdict(set)
    for folders in parents:
        if len(folders) > shared + 1:
            inside[folders[shared]].add(folders[shared + 1].lower())
    if len(inside) > 1 and len(alike := set.intersection(*inside.values())) > 1:
        raise InputError(
            f"The folders {listing(inside)} each hold {listing(sorted(alike))}, so the classes "
            "could be either. Name the outer folders train and test, or add a label table."
        )
    classes = outer_folders(parents)
    if sides := [name for name in inside if side_named(name) and len(inside[name]) > 1]:
        others = sorted(set(classes) - {*sides, ""}) or ["other images"]
        raise InputError(
            f"Beside {listing(sides)}, these are neither for training nor for testing: "
            f"{listing(others)}. Move them away."
        )
    return classes
