"""The secrets (CelebA faces) and the covers (WikiArt paintings), or two folders of the user's."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from secondlook.data.catalogue import Catalogue
from secondlook.data.imageset import ImageSet
from secondlook.data.listing import find_images, list_images
from secondlook.data.loading import DataSpec, load_set
from secondlook.data.sources import KaggleSource
from secondlook.errors import InputError, listing
from secondlook.studies.stego.standin import KINDS, stand_in

SECRETS, COVERS = KINDS
COUNT, FEWEST = 100, {SECRETS: 6, COVERS: 3}
# The copies in use differ in size and encoding, so each file is known by its mean brightness.
FILES = pd.read_csv(Path(__file__).with_name("files.csv"))
BRIGHTNESS_TOLERANCE = 8
_NAMES = FILES.groupby("kind")["file"].agg(tuple)
SOURCES = {
    SECRETS: KaggleSource("celeba", "jessicali9530/celeba-dataset/versions/2", _NAMES[SECRETS]),
    COVERS: KaggleSource("wikiart", "steubk/wikiart/versions/1", _NAMES[COVERS]),
}


def load(
    data_dir: Path | None, own: dict[str, Path | None], size: int, allow_stand_in: bool = False
) -> ImageSet:
    """The secrets, then the covers, as two classes. `own` has the user's folder for either kind."""
    own_kinds = [kind for kind in KINDS if own.get(kind)]
    spec = DataSpec(
        tuple(SOURCES.values()),
        partial(read, own_kinds),
        lambda data: not own_kinds and is_official(data),
        stand_in,
    )
    folders = [own.get(kind) or data_dir for kind in KINDS]
    return load_set(spec, folders, size, 2 * COUNT if allow_stand_in else 0)


def read(own_kinds: list[str], *folders: Path) -> Catalogue:
    """Of a user's own folder, the first images in order of name."""
    paths, names, labels, notes = [], [], [], []
    for label, (kind, folder) in enumerate(zip(KINDS, folders, strict=True)):
        if kind in own_kinds:
            found, _ = list_images(folder)
            if len(found) < FEWEST[kind]:
                raise InputError(
                    f"{kind}_dir needs {FEWEST[kind]} images; {folder} has {len(found)}."
                )
            if len(found) > COUNT:
                notes.append(f"Only the first {COUNT} of the {len(found)} {kind} are used.")
            found = found[:COUNT]
            names += [path.relative_to(folder).as_posix() for path in found]
        else:
            found = _listed(folder, SOURCES[kind])
            names += [f"{SOURCES[kind].name}/{path.name}" for path in found]
        paths += found
        labels += [label] * len(found)
    return Catalogue.of(folders[0], paths, names, np.array(labels), KINDS, notes)


def is_official(data: ImageSet) -> bool:
    """Whether the faces and the paintings are ours, and not other pictures under their names."""
    gaps = (FILES["brightness"] - data.grey.mean((1, 2))).abs()
    return bool(gaps.groupby(FILES["kind"]).mean().max() < BRIGHTNESS_TOLERANCE)


def _listed(folder: Path, source: KaggleSource) -> list[Path]:
    """The source's files, at any depth, so that a copy of the whole data set works too."""
    found = {path.stem.lower(): path for path in find_images(folder)}
    wanted = [Path(name).stem.lower() for name in source.files]
    if missing := [name for name in wanted if name not in found]:
        raise InputError(
            f"{folder} lacks these {source.name} images: {listing(missing)}. "
            "For images of your own, use secrets_dir and covers_dir."
        )
    return [found[name] for name in wanted]
