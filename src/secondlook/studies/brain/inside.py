"""What a trained SSDHR does inside: its gates, its reconstructions, and its use of the tumour."""

import numpy as np
import pandas as pd
import torch
from matplotlib.figure import Figure
from torch import Tensor

from secondlook.report.plots import gallery
from secondlook.studies.brain import tumours
from secondlook.studies.brain.ssdhr import SSDHR
from secondlook.studies.brain.training import BATCH, standardised


def predict(model: SSDHR, grey: np.ndarray) -> np.ndarray:
    """The probabilities for 8-bit grey images of any size."""
    return model.probabilities(standardised(grey, model.design.size).numpy())


@torch.no_grad()
def gates(model: SSDHR, grey: np.ndarray) -> list[np.ndarray]:
    """For each level, (images, height, width): the attention's gate, averaged over its groups."""
    seen: list[Tensor] = []
    hooks = [
        level.get_submodule("fusion").register_forward_hook(lambda *call: seen.append(call[-1]))
        for level in model.attention
    ]
    for batch in standardised(grey, model.design.size).split(BATCH):
        model.encode(batch)
    for hook in hooks:
        hook.remove()
    levels = (torch.cat(seen[level :: len(hooks)]) for level in range(len(hooks)))
    return [own.unflatten(0, (len(grey), -1)).mean((1, 2)).numpy() for own in levels]


def tumour_tests(model: SSDHR, grey: np.ndarray, boxes: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The tables `blanking` and `pointing`. The `boxes` are indexed by file, and may be empty."""
    boxed = tumours.has_box(boxes.to_numpy())
    if not boxed.any():
        return {}
    grey, files, places = grey[boxed], boxes.index[boxed], boxes.to_numpy()[boxed]
    masks = tumours.box_masks(places, grey.shape[1])
    versions = {tumours.AS_IT_IS: grey} | tumours.blanked_versions(grey, places)
    blanking = pd.DataFrame({name: predict(model, own).argmax(1) for name, own in versions.items()})
    pointing = [
        tumours.pointing_test(gate, grey, masks).assign(file=files, attention=f"gate {level}")
        for level, gate in enumerate(gates(model, grey), 1)
    ]
    return {"blanking": blanking.assign(file=files), "pointing": pd.concat(pointing)}


def picture(model: SSDHR, grey: np.ndarray, shown: list[np.ndarray], titles: list[str]) -> Figure:
    """For each image: its version to be `shown`, both reconstructions, and each level's gate."""
    images, levels = standardised(grey, model.design.size), gates(model.eval(), grey)
    with torch.no_grad():
        drawn = torch.cat([images, *model.reconstruct(model.encode(images).codes)], 1).numpy()
    views, names = list[np.ndarray](), list[str]()
    for row, title in enumerate(titles):
        scale = drawn[row, 0].min(), drawn[row, 0].max()
        views += [shown[row], *np.interp(drawn[row, 1:], scale, (0, grey[row].max()))]
        names += [f"{title}\n", *(f"{k}×{k} branch\n" for k in model.design.kernels)]
        for level, gate in enumerate((own[row] for own in levels), 1):
            views.append(np.interp(gate, (gate.min(), gate.max() + 1e-6), (0, 255)))
            names.append(f"gate {level}\n{gate.min():.2f} to {gate.max():.2f}")
    return gallery(views, names, columns=len(views) // len(titles))
