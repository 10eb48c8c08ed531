"""Plant copies among real images, and let the audit and cleanvision look for them.

The audit's constants were chosen on the even-numbered originals. This scores the odd ones.
"""

import shutil
import sys
import time
from collections.abc import Callable, Iterable
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from PIL import Image

from secondlook._support.files import RESULTS
from secondlook.data.decoding import read_image
from secondlook.data.listing import find_images
from secondlook.data.sources import locate
from secondlook.evaluation.survey import survey
from secondlook.evaluation.thumbnails import twin_groups
from secondlook.studies.brain import dataset as brain
from secondlook.studies.retina import dataset as aptos
from secondlook.studies.retina.twins import same_eye_groups

KINDS = ("identical", "resized", "re-encoded", "flipped", "turned", "all at once")
Pairs = set[tuple[str, str]]


def distinct_originals() -> dict[str, list[Path]]:
    """One image from each of the chapters' groups of twins, so that every copy left is ours."""
    folders = {"brain": locate(brain.SOURCE), "APTOS": locate(aptos.SOURCE)}
    scans, eyes = brain.read(folders["brain"]), aptos.read(folders["APTOS"])
    groups = {"brain": twin_groups(scans.grey), "APTOS": same_eye_groups(eyes.images)}
    return {
        name: [folders[name] / data.files[row] for row in np.unique(groups[name], True)[1]]
        for name, data in (("brain", scans), ("APTOS", eyes))
    }


def plant(originals: list[Path], folder: Path, seed: int) -> pd.DataFrame:
    """Half of the originals get a copy. Returns each copy's name, its original's and its kind."""
    random, planted = np.random.default_rng(seed), []
    for number, path in enumerate(originals):
        shutil.copyfile(path, original := folder / f"{number:05}{path.suffix}")
        if number % 2:
            continue
        kind = KINDS[number // 2 % len(KINDS)]
        copy = folder / f"{number:05}-copy{path.suffix}"
        if kind == "identical":
            shutil.copyfile(path, copy)
        else:
            image = altered(Image.fromarray(read_image(path)), kind, random)
            lossy = kind in ("re-encoded", "all at once")
            copy = copy.with_suffix(random.choice([".jpg", ".webp"]) if lossy else ".png")
            image.save(copy, quality=int(random.integers(50, 96)), compress_level=1)
        planted.append((original.name, copy.name, kind))
    return pd.DataFrame(planted, columns=["original", "copy", "kind"])


def altered(image: Image.Image, kind: str, random: np.random.Generator) -> Image.Image:
    if kind in ("resized", "all at once"):
        scale, method = (
            2 ** random.uniform(-1, 1),
            random.choice(["BILINEAR", "BICUBIC", "LANCZOS"]),
        )
        image = image.resize([round(side * scale) for side in image.size], Image.Resampling[method])
    if kind in ("flipped", "all at once"):
        image = image.transpose(
            Image.Transpose[random.choice(["FLIP_LEFT_RIGHT", "FLIP_TOP_BOTTOM"])]
        )
    if kind in ("turned", "all at once"):
        image = image.rotate(90 * random.integers(1, 4), expand=True)
    return image


def pairs_in(groups: Iterable[Iterable[str | Path]]) -> Pairs:
    names = (sorted(Path(file).name for file in group) for group in groups)
    return {pair for group in names for pair in combinations(group, 2)}


def with_audit(folder: Path) -> Pairs:
    paths = find_images(folder)
    return pairs_in(pd.Series(paths).groupby(survey(paths).twins).agg(list))


def with_cleanvision(folder: Path) -> Pairs:
    from cleanvision import Imagelab

    checks = ("exact_duplicates", "near_duplicates")
    lab = Imagelab(filepaths=list(map(str, find_images(folder))), verbose=False)
    lab.find_issues({check: {} for check in checks}, verbose=False)
    return pairs_in(group for check in checks for group in lab.info[check]["sets"])


def score(find: Callable[[Path], Pairs], folder: Path, planted: pd.DataFrame) -> dict[str, float]:
    start = time.perf_counter()
    found = find(folder)
    seconds = time.perf_counter() - start
    hit = pd.Series(
        [pair in found for pair in zip(planted["copy"], planted["original"], strict=True)]
    )
    shares = {"precision": hit.sum() / len(found), "recall": hit.mean()}
    shares |= hit.groupby(planted["kind"], sort=False).mean().to_dict()
    return {name: 100 * share for name, share in shares.items()} | {"seconds": seconds}


def main() -> None:
    import cleanvision  # noqa: F401, so that its import is not timed

    rows = []
    for name, originals in distinct_originals().items():
        with TemporaryDirectory() as scratch:
            planted = plant(originals[1::2], folder := Path(scratch), seed=1)
            sizes = {"files": len(find_images(folder)), "copies": len(planted)}
            for tool, find in (("secondlook", with_audit), ("cleanvision", with_cleanvision)):
                rows.append({"set": name, "tool": tool, **sizes, **score(find, folder, planted)})
    table = pd.DataFrame(rows)
    table.to_csv(RESULTS / "copies.csv", index=False, float_format="%.1f")
    table.to_string(sys.stdout, index=False, float_format="{:.1f}".format)


if __name__ == "__main__":
    main()
