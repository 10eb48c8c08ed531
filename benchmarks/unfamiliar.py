"""How often a model refuses held-out images of its own kind, and images of other kinds.

This needs the sets below in `$SECONDLOOK_DATA`. The method and its constants were chosen on the
even-numbered MRIs, faces, paintings and batik motifs, and on leaves. This scores the odd-numbered
ones, and retinas and X-rays. The check does not ask the classifier, so none is trained.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from secondlook._support.files import RESULTS
from secondlook.data.loading import generated_set
from secondlook.data.reading import read_images
from secondlook.data.sources import provided
from secondlook.evaluation.groups import group_images
from secondlook.models import familiarity
from secondlook.studies import RECIPES, recipe_named
from secondlook.training.hardware import choose_hardware
from secondlook.training.recipe import Recipe

SMALL, DRAWS, SEED = 30, 10, 1


def folder(name: str) -> Path:
    return provided(name) or sys.exit(f"This benchmark needs $SECONDLOOK_DATA/{name}.")


def domains() -> dict[str, list[Path]]:
    def odd(name: str) -> list[Path]:
        return sorted(folder(name).rglob("*.jpg"))[1::2]

    def some(paths: list[Path], count: int) -> list[Path]:
        return [paths[row] for row in np.random.default_rng(SEED).permutation(len(paths))[:count]]

    batik = sorted(folder("batik").glob("*.jpg"))
    xrays = pd.read_csv(folder("augmented") / "xrays-sources.csv").drop_duplicates("source")
    return {
        "MRI": some(odd("brain"), 300),
        "retinas": some(odd("aptos"), 180),
        "X-rays": some([folder("augmented") / "xrays" / file for file in xrays["file"]], 120),
        "faces": odd("celeba"),
        "paintings": odd("wikiart"),
        "batik": [path for path in batik if int(path.name.split()[0]) % 2],
    }


def blanks_and_noise() -> list[np.ndarray]:
    """Ten plain images, five of coloured noise and five of grey noise."""
    random = np.random.default_rng(SEED)
    colours = [0, 255, *random.integers(256, size=(8, 3))]
    images = [np.full((256, 256, 3), colour) for colour in colours]
    for shape in ((256, 256, 3), (256, 256)):
        images += [random.normal(128, spread, shape) for spread in (4, 8, 16, 32, 64)]
    return [image.clip(0, 255).astype(np.uint8) for image in images]


def groups_of(images: np.ndarray, recipe: Recipe) -> np.ndarray:
    """The groups that `train` would find, were these the images of one class."""
    data = replace(generated_set(images, np.zeros(len(images), int), ("all",)), origin="own")
    return group_images(data, recipe.look_alikes, lambda note: None)


def refusals(
    views: np.ndarray, groups: np.ndarray, others: dict[str, np.ndarray], size: int
) -> dict[str, object]:
    """Totals over `DRAWS` random training sets of `size` of the (images, views, channels)."""
    random, held_out, photographs = np.random.default_rng(SEED), [], []
    foreign: dict[str, list[bool]] = {name: [] for name in others}
    for _ in range(DRAWS):
        training = np.argsort(random.permutation(groups.max() + 1)[groups], kind="stable")[:size]
        rest = views[~np.isin(groups, groups[training])]
        region = familiarity.fit(views[training], groups[training])
        held_out.append(region.excludes(rest[:, 0]))
        if views.shape[1] > 1:
            photographs.extend(region.excludes(rest[:, 1]))
        for name, features in others.items():
            foreign[name].extend(region.excludes(features))
    own, other = np.concatenate(held_out), np.concatenate(list(foreign.values()))
    shares = pd.Series({name: 100 * np.mean(refused) for name, refused in foreign.items()})
    return {
        "held-out refused (%)": 100 * own.mean(),
        "held-out count": f"{own.sum()} of {len(own)}",
        "worst draw (%)": 100 * max(map(np.mean, held_out)),
        "photographs refused (%)": 100 * np.mean(photographs) if photographs else np.nan,
        "others refused (%)": 100 * other.mean(),
        "others count": f"{other.sum()} of {len(other)}",
        "least refused (%)": f"{shares.idxmin()} {shares.min():.1f}" if shares.min() < 100 else "",
    }


def main() -> None:
    backbone, paths, rows = familiarity.load_backbone(choose_hardware()), domains(), []
    for name in RECIPES:
        recipe = recipe_named(name)
        images = {domain: read_images(files, recipe.size) for domain, files in paths.items()}
        views = {
            domain: familiarity.embed_views(pixels, recipe, backbone, SEED)
            for domain, pixels in images.items()
        }
        empty = familiarity.embed(read_images(blanks_and_noise(), recipe.size), backbone)
        for domain, pixels in images.items():
            others = {other: views[other][:, 0] for other in views if other != domain}
            others["blanks and noise"] = empty
            groups = groups_of(pixels, recipe)
            for size in (SMALL, 2 * len(pixels) // 3):
                counts = refusals(views[domain], groups, others, size)
                rows.append({"recipe": name, "training set": domain, "size": size, **counts})
    table = pd.DataFrame(rows)
    table.to_csv(RESULTS / "unfamiliar.csv", index=False, float_format="%.1f")
    table.to_string(sys.stdout, index=False, float_format="{:.1f}".format, na_rep="")


if __name__ == "__main__":
    main()
