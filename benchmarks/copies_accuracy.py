"""Precision, recall and seconds of four ways to find copies. Writes results/copies*.csv.

Every pair of files counts, and a pair is true if both have one source. A set's own copies under
other names therefore count as false, so precision is a lower bound.

    python benchmarks/copies_accuracy.py [TOOL ...]    # naming some tools only prints their rows
"""

import os
import sys
import time
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import timm
import torch
from cleanvision import Imagelab
from planting import FOLDERS, KINDS, NEW_KINDS, held_out_originals, plant, published
from sklearn.metrics import precision_recall_curve

from secondlook._support.files import RESULTS
from secondlook.data.reading import read_images
from secondlook.evaluation.copies import find_copies

ORIGINALS = 400


def with_finder(paths: list[Path], exact: bool = False) -> np.ndarray:
    groups = find_copies(paths, exact).groups
    return groups[:, None] == groups


def with_cleanvision(paths: list[Path]) -> np.ndarray:
    checks = ("exact_duplicates", "near_duplicates")
    rows = {str(path): row for row, path in enumerate(paths)}
    lab = Imagelab(filepaths=list(rows), verbose=False)
    lab.find_issues({check: {} for check in checks}, verbose=False)
    twins = np.zeros((len(paths), len(paths)), bool)
    for group in (group for check in checks for group in lab.info[check]["sets"]):
        for one, other in product(group, group):
            twins[rows[one], rows[other]] = True
    return twins


@cache
def dinov2() -> torch.nn.Module:
    name = "vit_small_patch14_dinov2.lvd142m"
    return timm.create_model(name, pretrained=True, img_size=224).eval()


@torch.inference_mode()
def with_embeddings(paths: list[Path]) -> np.ndarray:
    """Cosine similarities. At this size, all pairs at once is the fastest search for neighbours."""
    model, images = dinov2(), torch.from_numpy(read_images(paths, 224))
    mean, std = (torch.tensor(model.pretrained_cfg[key]) for key in ("mean", "std"))
    batches = (((batch / 255 - mean) / std).permute(0, 3, 1, 2) for batch in images.split(16))
    vectors = torch.nn.functional.normalize(torch.cat([model(batch) for batch in batches]))
    return (vectors @ vectors.T).numpy()


# Each gives an array (files, files): whether two are copies, or how alike they are.
TOOLS: dict[str, Callable[[list[Path]], np.ndarray]] = {
    "secondlook": with_finder,
    "exact": lambda paths: with_finder(paths, exact=True),
    "cleanvision": with_cleanvision,
    "embeddings": with_embeddings,
}


def at_best_threshold(similarity: np.ndarray, true: np.ndarray) -> np.ndarray:
    """The pairs above the threshold with the best F1, which no user could know."""
    precision, recall, thresholds = precision_recall_curve(true, similarity)
    f1 = 2 * precision * recall / (precision + recall).clip(1e-9)
    return similarity >= thresholds[f1[:-1].argmax()]


def measure(tool: str, files: pd.DataFrame) -> dict[str, float]:
    """Percentages of pairs. A kind's recall is over the pairs of an original and such a copy."""
    with TemporaryDirectory() as empty:
        os.environ["SECONDLOOK_CACHE"] = empty
        start = time.perf_counter()
        answer = TOOLS[tool](files["path"].tolist())
        seconds = time.perf_counter() - start

    first, second = np.triu_indices(len(files), 1)
    sources, kinds = files["source"].to_numpy(), files["kind"].to_numpy()
    true, found = sources[first] == sources[second], answer[first, second]
    if found.dtype != bool:
        found = at_best_threshold(found, true)
    one, other = kinds[first[true]], kinds[second[true]]
    kind = np.where((one == "original") | ~np.isin(other, list(KINDS)), other, "two copies")
    shares = {"precision": true[found].mean() if found.any() else np.nan}
    shares |= {"recall": found[true].mean()}
    shares |= pd.Series(found[true]).groupby(kind, sort=False).mean().to_dict()
    shares["new kinds"] = pd.Series(found[true])[np.isin(kind, list(NEW_KINDS))].mean()
    sizes = {"files": len(files), "pairs": true.sum(), "seconds": seconds}
    return sizes | {name: 100 * share for name, share in shares.items()}


def sets() -> Iterator[tuple[str, pd.DataFrame]]:
    for name in FOLDERS:
        with TemporaryDirectory() as scratch:
            os.environ["SECONDLOOK_CACHE"] = scratch
            yield name, plant(held_out_originals(name)[:ORIGINALS], Path(scratch))
    for name in ("leaves", "xrays"):
        yield name, published(name)


def main(tools: list[str]) -> None:
    if "embeddings" in tools:
        dinov2()  # so that loading it is not timed
    table = pd.DataFrame(
        {"set": name, "tool": tool, **measure(tool, files)}
        for name, files in sets()
        for tool in tools
    )
    if tools == list(TOOLS):
        overall = ["set", "tool", "files", "seconds", "precision", "recall", "new kinds"]
        table[overall].to_csv(RESULTS / "copies.csv", index=False, float_format="%.1f")
        ours = table[(table["tool"] == "secondlook") & table["set"].isin(FOLDERS)].set_index("set")
        by_kind = ours[[*KINDS, "two copies"]].T.rename_axis("kind")
        by_kind.insert(0, "new", ["yes" if kind in NEW_KINDS else "" for kind in by_kind.index])
        by_kind.to_csv(RESULTS / "copies_by_kind.csv", float_format="%.0f")
    print(table.set_index(["set", "tool"]).T.to_string(float_format="{:.1f}".format, na_rep=""))


if __name__ == "__main__":
    main(sys.argv[1:] or list(TOOLS))
