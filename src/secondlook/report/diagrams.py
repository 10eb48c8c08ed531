"""Diagrams drawn from the code's own structure."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from torch import nn

from secondlook.report.plots import BLUE, INK, ORANGE, SKY, panels


def flow(lanes: Mapping[str, Sequence[str]], highlight: str) -> Figure:
    """One row of boxes and arrows for each lane. Steps that start with `highlight` stand out."""
    figure, axes = panels(len(lanes), 1, 1.45 * len(lanes))
    for axis, (name, steps) in zip(axes, lanes.items(), strict=True):
        axis.set(xlim=(-0.5, len(steps) - 0.5), ylim=(-0.52, 0.52))
        axis.set_axis_off()
        axis.set_title(name, loc="left", fontweight="bold")
        for place, step in enumerate(steps):
            colour = ORANGE if step.startswith(highlight) else BLUE
            title, _, detail = step.partition("\n")
            axis.add_patch(Rectangle((place - 0.42, -0.5), 0.84, 1, fc=(colour, 0.15), ec=colour))
            axis.text(place, 0.3, title, ha="center", va="center", fontweight="bold", fontsize=9)
            axis.text(place, -0.13, detail, ha="center", va="center", fontsize=8)
            if place:
                arrow = {"arrowstyle": "->", "color": INK, "shrinkA": 0, "shrinkB": 0}
                axis.annotate("", (place - 0.42, 0), (place - 0.58, 0), arrowprops=arrow)
    return figure


class Box(NamedTuple):
    x: float
    y: float
    text: str  # a title, and a line under it
    colour: str = BLUE


def graph(boxes: Mapping[str, Box], arrows: Sequence[tuple[str, str]]) -> Figure:
    """Boxes on a grid, and arrows from one to another by name."""
    xs, ys, *_ = zip(*boxes.values(), strict=True)
    figure, (axis,) = panels(1, 1, 0.62 * (max(ys) - min(ys) + 1))
    axis.set(xlim=(min(xs) - 0.45, max(xs) + 0.45), ylim=(min(ys) - 0.4, max(ys) + 0.4))
    axis.set_axis_off()
    frames = {}
    for name, (x, y, text, colour) in boxes.items():
        frames[name] = Rectangle((x - 0.41, y - 0.31), 0.82, 0.62, fc=(colour, 0.15), ec=colour)
        axis.add_patch(frames[name])
        title, _, detail = text.partition("\n")
        axis.text(x, y + 0.12, title, ha="center", va="center", fontweight="bold", fontsize=7.5)
        axis.text(x, y - 0.14, detail, ha="center", va="center", fontsize=7.5)
    for start, end in arrows:
        style = {"arrowstyle": "->", "color": INK, "shrinkA": 0, "shrinkB": 0}
        ends = {"patchA": frames[start], "patchB": frames[end]}
        axis.annotate("", boxes[end][:2], boxes[start][:2], arrowprops=style | ends)
    return figure


def architecture(
    networks: Mapping[str, tuple[nn.Sequential, Sequence[int]]], fontsize: float = 7.5
) -> Figure:
    """Each network's feature maps, found by passing one input of the given shape through it."""
    figure, axes = panels(len(networks), 1, 2.3 * len(networks))
    for axis, (name, (network, shape)) in zip(axes, networks.items(), strict=True):
        maps, layers = [torch.zeros(1, *shape, device="meta")], ["input"]
        for block in network.to("meta").eval():
            maps.append(block(maps[-1]))
            layers.append("\n".join(_short_name(layer) for layer in block.children()))
        tallest = np.log2(2 * max(feature_map.shape[-1] for feature_map in maps))
        for place, (feature_map, layer) in enumerate(zip(maps, layers, strict=True)):
            _, channels, height, width = feature_map.shape
            tall, wide = np.log2(2 * height) / tallest, 0.06 * np.log2(2 * channels)
            box = Rectangle((place - wide / 2, -tall / 2), wide, tall, fc=SKY, ec=BLUE)
            axis.add_patch(box)
            axis.text(place, 0.56, f"{channels}×{height}×{width}", ha="center", fontsize=fontsize)
            axis.text(place, -0.56, layer, ha="center", va="top", fontsize=fontsize)
        axis.plot([0, len(maps) - 1], [0, 0], color=INK, linewidth=0.6, zorder=0)
        weights = sum(parameter.numel() for parameter in network.parameters())
        axis.set_title(f"{name}: {weights:,} parameters", loc="left", fontweight="bold")
        axis.set(xlim=(-0.5, len(maps) - 0.5), ylim=(-0.95, 0.72))
        axis.set_axis_off()
    return figure


def _short_name(layer: nn.Module) -> str:
    return type(layer).__name__.removesuffix("2d").replace("Transpose", "T")
