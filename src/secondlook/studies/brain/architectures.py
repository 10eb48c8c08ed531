"""The paper's ten models by name, and the pretrained networks behind eight of them."""

from typing import NamedTuple

SSDHR, LENET = "SSDHR", "LeNet-5"
# Each network's timm name.
WEIGHTS = {
    "Inception-ResNet-v2": "inception_resnet_v2.tf_in1k",
    "Inception-v3": "inception_v3.tv_in1k",
    "Xception": "legacy_xception.tf_in1k",
    "ConvNeXt-Base": "convnext_base.fb_in22k_ft_in1k",
    "VGG19": "vgg19.tv_in1k",
    "ResNet101": "resnet101.tv_in1k",
    "EfficientNet-B0": "efficientnet_b0.ra_in1k",
    "VGG16": "vgg16.tv_in1k",
    "ResNet50": "resnet50.a1_in1k",
}
# Run frozen when a network's weights cannot be had. Like Xception, B0 has separable convolutions.
RELATIVES = {
    "Xception": "EfficientNet-B0",
    "VGG19": "VGG16",
    "ResNet101": "ResNet50",
}


class Baseline(NamedTuple):
    """A pretrained network, and any recurrent layers that follow it."""

    network: str
    recurrent: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return "-".join([self.network, *self.recurrent])

    @property
    def relative(self) -> Baseline | None:
        return self._replace(network=RELATIVES[self.network]) if self.network in RELATIVES else None


# By the names in the paper's tables, in their order. LeNet-5 and SSDHR are trained from scratch.
PRETRAINED = {
    "inception_resnet_v2": Baseline("Inception-ResNet-v2"),
    "resnet101_lstm": Baseline("ResNet101", ("LSTM",)),
    "inception_v3": Baseline("Inception-v3"),
    "xception": Baseline("Xception"),
    "resnet101_lstm_gru": Baseline("ResNet101", ("LSTM", "GRU")),
    "convnext_base": Baseline("ConvNeXt-Base"),
    "vgg19": Baseline("VGG19"),
    "resnet101": Baseline("ResNet101"),
}
BY_NAME = {
    model.name: model for own in PRETRAINED.values() for model in (own, own.relative) if model
}
NAMES = {key: model.name for key, model in PRETRAINED.items()} | {"lenet5": LENET, "ssdhr": SSDHR}
