"""The secrets (CelebA faces) and the covers (WikiArt paintings), or two folders of the user's."""

import hashlib
from importlib.resources import files
from pathlib import Path

import numpy as np

from secondlook.data.catalogue import list_images
from secondlook.data.images import find_images, read_unless_unchanged
from secondlook.data.imageset import ImageSet, Origin
from secondlook.data.sources import KaggleSource, locate
from secondlook.errors import InputError, listing

KINDS = SECRETS, COVERS = ("secrets", "covers")
COUNT, FEWEST = 100, {SECRETS: 6, COVERS: 3}
_FACES = tuple(f"img_align_celeba/img_align_celeba/{n:06}.jpg" for n in range(1, COUNT + 1))
_PAINTINGS = tuple(
    (files("secondlook.studies.stego") / "paintings.txt").read_text("utf-8").splitlines()
)
SOURCES = {
    SECRETS: KaggleSource("celeba", "jessicali9530/celeba-dataset", _FACES),
    COVERS: KaggleSource("wikiart", "steubk/wikiart", _PAINTINGS),
}


def read(data_dir: Path | None, own: dict[str, Path | None], size: int) -> ImageSet:
    """The secrets, then the covers, each squeezed to a square. Of `own` folders, in name order."""
    paths, names, notes = [], [], []
    for kind in KINDS:
        if folder := own.get(kind):
            found, _ = list_images(folder)
            if len(found) < FEWEST[kind]:
                raise InputError(
                    f"{kind}_dir needs {FEWEST[kind]} images; {folder} has {len(found)}."
                )
            if len(found) > COUNT:
                notes.append(f"Only the first {COUNT} of the {len(found)} {kind} are used.")
            names += [path.relative_to(folder).as_posix() for path in found[:COUNT]]
        else:
            found = _listed(locate(SOURCES[kind], data_dir), SOURCES[kind])
            names += [f"{SOURCES[kind].name}/{path.name}" for path in found]
        paths.append(found[:COUNT])
    images = read_unless_unchanged([*paths[0], *paths[1]], size)
    origin: Origin = "own" if any(own.values()) else "official"
    labels = np.repeat([0, 1], list(map(len, paths)))
    digest = hashlib.sha256(images.data).hexdigest()
    return ImageSet(images, labels, np.array(names), KINDS, origin, digest, " ".join(notes))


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
