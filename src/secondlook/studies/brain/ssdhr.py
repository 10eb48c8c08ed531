"""The SSDHR network: the paper's Figure 1, and its equations 10, 11 and 15."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, interpolate, mse_loss

from secondlook.errors import InputError
from secondlook.studies.brain.attention import SymmetricFusionAttention
from secondlook.studies.brain.losses import AdaCos, MixedCentreLoss
from secondlook.training.classifier import Classifier

# In multiples of the width: the stem's two layers, then the three levels that give codes.
STEM, LEVELS = (1, 2), (4, 6, 8)
CODE, HIDDEN, FEATURES, DROPOUT = 16, 128, 64, 0.2


@dataclass(frozen=True)
class Design:
    """What the paper leaves open, and a switch for each part that the ablation removes."""

    size: int = 224  # the side of the images, a multiple of 32
    width: int = 32  # the channels of the first layer
    groups: int = 4  # G, the groups of channels in the attention
    lambdas: tuple[float, float] = (1e-3, 1e-4)
    normal: int | None = None  # the class whose centre equation 8 pulls towards; None: all samples
    kernels: tuple[int, ...] = (3, 7)
    attention: bool = True
    reconstruction: bool = True
    adacos: bool = True
    summed_errors: bool = False  # equations 10 and 11 print a sum over the pixels, not a mean

    def __post_init__(self) -> None:
        if self.size < 32 or self.size % 32 or 2 * self.width % self.groups:
            raise InputError(
                "size must be a multiple of 32, and groups must divide twice the width."
            )


class Encoding(NamedTuple):
    features: Tensor  # the dense layers' output, then z1 to z6
    codes: list[list[Tensor]]  # for each branch, its three latent codes


def _layer(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _with_gradient_channels_last(maps: Tensor) -> Tensor:
    """The attention hands back another layout, and mixing the two slows a CPU down."""
    if maps.requires_grad:
        maps.register_hook(lambda gradient: gradient.contiguous(memory_format=torch.channels_last))
    return maps


class Encoder(nn.Module):
    """One branch's five convolutions, each of stride 2. The last three each give a latent code."""

    def __init__(self, kernel: int, width: int) -> None:
        super().__init__()
        channels = [1, *(width * multiple for multiple in (*STEM, *LEVELS))]
        layers = [_layer(*pair, kernel, stride=2) for pair in pairwise(channels)]
        self.stem, self.levels = nn.Sequential(*layers[:2]), nn.ModuleList(layers[2:])
        self.codes = nn.ModuleList(nn.Conv2d(count, CODE, 1) for count in channels[3:])


class Decoder(nn.Module):
    """Hierarchical reconstruction: from the coarsest code up, taking in each finer one."""

    def __init__(self, kernel: int) -> None:
        super().__init__()
        self.levels = nn.ModuleList(_layer(CODE, CODE, kernel) for _ in LEVELS)
        self.draw = nn.Sequential(nn.Conv2d(CODE, 8 * 8, 3, padding=1), nn.PixelShuffle(8))

    def forward(self, codes: list[Tensor]) -> Tensor:
        maps = self.levels[0](codes[-1])
        for level, code in zip(self.levels[1:], codes[-2::-1], strict=True):
            maps = level(interpolate(maps, code.shape[2:]) + code)
        return self.draw(maps)


class SSDHR(Classifier):
    """Two encoder-decoder branches, with 3x3 and 7x7 kernels, joined by SFA at each level.

    Their last maps are joined along the channels and pass two dense layers. The result and the
    pooled latent codes z1 to z6 are the features x, which AdaCos classifies. It takes
    standardised grey images, as (images, 1, size, size), and gives scores, as (images, classes).
    """

    # AdaCos changes its own scale, so its losses in two epochs cannot be compared.
    selected_by = "validation_error"

    def __init__(self, design: Design, classes: int) -> None:
        super().__init__()
        self.design, branches = design, len(design.kernels)
        self.encoders = nn.ModuleList(Encoder(kernel, design.width) for kernel in design.kernels)
        self.decoders = nn.ModuleList(Decoder(k) for k in design.kernels if design.reconstruction)
        self.attention = nn.ModuleList(
            SymmetricFusionAttention(design.width * multiple, side, design.groups, branches)
            for multiple, side in zip(LEVELS, (design.size // n for n in (8, 16, 32)), strict=True)
            if design.attention
        )
        joined = branches * design.width * LEVELS[-1] * (design.size // 32) ** 2
        self.dense = nn.Sequential(
            *(nn.Flatten(), nn.Dropout(DROPOUT), nn.Linear(joined, HIDDEN)),
            *(nn.BatchNorm1d(HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, FEATURES)),
        )
        width = FEATURES + branches * len(LEVELS) * CODE
        self.classify = (AdaCos if design.adacos else nn.Linear)(width, classes)
        self.centre_loss = MixedCentreLoss(classes, width, design.lambdas, design.normal)

    def encode(self, images: Tensor) -> Encoding:
        if images.shape[1:] != (wanted := (1, self.design.size, self.design.size)):
            raise InputError(f"SSDHR takes a batch of {wanted} images, not {tuple(images.shape)}.")
        images = images.to(memory_format=torch.channels_last)  # faster on a CPU
        encoders: list[Encoder] = list(self.encoders)  # type: ignore[arg-type]
        maps, codes = [encoder.stem(images) for encoder in encoders], [[] for _ in encoders]  # type: ignore[var-annotated]
        for level in range(len(LEVELS)):
            maps = [encoder.levels[level](x) for encoder, x in zip(encoders, maps, strict=True)]
            if self.attention:
                maps = self.attention[level]([_with_gradient_channels_last(x) for x in maps])
            maps = [x.contiguous(memory_format=torch.channels_last) for x in maps]
            for encoder, x, own in zip(encoders, maps, codes, strict=True):
                own.append(encoder.codes[level](x))
        z = [code.mean((2, 3)) for own in codes for code in own]
        return Encoding(torch.cat([self.dense(torch.cat(maps, 1)), *z], 1), codes)

    def reconstruct(self, codes: list[list[Tensor]]) -> list[Tensor]:
        return [decoder(own) for decoder, own in zip(self.decoders, codes, strict=False)]

    def forward(self, images: Tensor) -> Tensor:
        return self.classify(self.encode(images).features)

    def loss(self, images: Tensor, labels: Tensor) -> Tensor:
        """Equation 15: each branch's MSE (10 and 11), plus AdaCos, plus the mixed centre loss."""
        x, codes = self.encode(images)
        scores = self.classify(x, labels) if self.design.adacos else self.classify(x)
        errors: Tensor | int = sum(
            mse_loss(drawn.float(), images) for drawn in self.reconstruct(codes)
        )
        if self.design.summed_errors:
            errors *= self.design.size**2
        return errors + cross_entropy(scores.float(), labels) + self.centre_loss(x, labels)
