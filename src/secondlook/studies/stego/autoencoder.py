"""The paper's autoencoder, layer for layer."""

from functools import partial

from torch import Tensor, nn

from secondlook.studies.stego.mapper import Config
from secondlook.studies.stego.tensors import Sigmoid


class Autoencoder(nn.Sequential):
    """A "dense" layer acts on each pixel, as Keras's does, so it is a 1x1 convolution.

    The decoder's first is then `width` channels wide, which is 8 x 8 x 128 = 8,192 in the paper.
    """

    def __init__(self, width: int) -> None:
        super().__init__(
            *(_shrink(3, 32), _dense(32, 64)),
            *(_shrink(64, 64), _dense(64, 128)),
            *(_shrink(128, 128), _dense(128, 256)),
            *(_dense(256, width), _enlarge(width, 256)),
            *(_dense(256, 64), _enlarge(64, 128)),
            *(_dense(128, 32), _enlarge(32, 64)),
            nn.Sequential(nn.Conv2d(64, 3, 3, padding=1), Sigmoid()),
        )
        # He's scale, without which little of the input would reach the thirteenth layer.
        kinds = nn.Conv2d, nn.ConvTranspose2d
        for layer in [part for part in self.modules() if isinstance(part, kinds)][:-1]:
            inputs = layer.in_channels * layer.kernel_size[0] ** 2 / layer.stride[0] ** 2
            nn.init.normal_(layer.weight, std=(2 / inputs) ** 0.5)
            nn.init.zeros_(layer.bias)  # type: ignore[arg-type]

    def forward(self, images: Tensor) -> Tensor:
        return super().forward(images - 0.5)


def _shrink(inputs: int, outputs: int) -> nn.Sequential:
    # ReLU and max-pooling commute, and this order has a quarter of the work.
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, padding=1), nn.MaxPool2d(2), nn.ReLU())


def _dense(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 1), nn.ReLU(inplace=True))


def _enlarge(inputs: int, outputs: int) -> nn.Sequential:
    layer = nn.ConvTranspose2d(inputs, outputs, 3, stride=2, padding=1, output_padding=1)
    return nn.Sequential(layer, nn.ReLU(inplace=True))


def config(width: int, epochs: int, optimiser: str) -> Config:
    """How the autoencoder is built and trained, under `muon` or `adam`."""
    rates = {"muon": (2e-3, 0.02), "adam": (1e-3, None)}[optimiser]
    return Config(partial(Autoencoder, width), epochs, *rates)
