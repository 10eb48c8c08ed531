"""Time and peak memory of a whole audit of a large set. Writes results/copies_scale.csv.

We lack 50,000 different photographs, so each original is a real image under a smooth random
distortion that no augmentation undoes. These near misses make the search harder than a real set.

    python benchmarks/copies_scale.py make FOLDER [IMAGES]
    python benchmarks/copies_scale.py measure FOLDER
"""

import os
import resource
import sys
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import pandas as pd
from joblib import cpu_count
from PIL import Image

import secondlook
from secondlook._support.files import RESULTS
from secondlook.data.decoding import read_image
from secondlook.data.images import resize
from secondlook.data.listing import find_images

SIDE = 224


def distorted(image: np.ndarray, random: np.random.Generator) -> np.ndarray:
    shifts = cv2.resize(
        random.normal(0, 7, (10, 10, 2)), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC
    )
    places = (np.dstack(np.meshgrid(range(SIDE), range(SIDE))) + shifts).astype(np.float32)
    return cv2.remap(image, places[..., 0], places[..., 1], cv2.INTER_LINEAR)


def make(folder: Path, total: int) -> None:
    """Files named `<source>-<number>.jpg`. One original in four has a copy."""
    # Imported here, so that torch's memory is not counted in `measure`.
    import torch
    from planting import FOLDERS, KINDS, data_folder

    torch.manual_seed(0)
    random, kinds = np.random.default_rng(0), cycle(KINDS.values())
    real = [path for name in FOLDERS.values() for path in find_images(data_folder() / name)]
    folder.mkdir(parents=True)
    for source, row in zip(range(total * 4 // 5), cycle(random.permutation(len(real)))):
        image = Image.fromarray(distorted(resize(read_image(real[row], SIDE), SIDE), random))
        image.save(folder / f"{source:05}-0.jpg", quality=90)
        if source % 4 == 0:
            next(kinds)(image).save(folder / f"{source:05}-1.jpg", quality=90)


def pairs_within(*columns: np.ndarray) -> int:
    """How many pairs of rows are equal in all of these columns."""
    sizes = np.unique(np.column_stack(columns), axis=0, return_counts=True)[1]
    return int((sizes * (sizes - 1) // 2).sum())


def measure(folder: Path) -> None:
    paths = find_images(folder)
    row: dict[str, float] = {"files": len(paths), "cores": cpu_count()}
    with TemporaryDirectory() as empty:
        os.environ["SECONDLOOK_CACHE"] = str(Path(empty, "cache"))
        for name in ("seconds", "seconds again"):
            start = time.perf_counter()
            groups = secondlook.audit(folder, Path(empty, "audit")).images["group"].to_numpy()
            row[name] = time.perf_counter() - start
    unit = 1 if sys.platform == "darwin" else 1024
    row["peak MB"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6

    sources = np.array([int(path.name.split("-")[0]) for path in paths])
    row["precision"] = 100 * pairs_within(groups, sources) / pairs_within(groups)
    row["recall"] = 100 * pairs_within(groups, sources) / pairs_within(sources)
    table = pd.DataFrame([row])
    table.to_csv(RESULTS / "copies_scale.csv", index=False, float_format="%.1f")
    print(table.round(1).to_string(index=False))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["make", folder]:
            make(Path(folder), 50_000)
        case ["make", folder, total]:
            make(Path(folder), int(total))
        case ["measure", folder]:
            measure(Path(folder))
        case _:
            sys.exit(__doc__)
