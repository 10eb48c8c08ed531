"""One idea for each study, for `secondlook try`."""

import cv2
import numpy as np
from torch import nn


def ben(image):
    """Ben Graham's filter (2015): take away the local mean colour, and stretch what is left."""
    blurred = cv2.GaussianBlur(image, (0, 0), len(image) / 30)
    return cv2.addWeighted(image, 4, blurred, -4, 128)


def quarter_turns(image, rng):
    """Any of the square's eight symmetries, where the paper's flips give four."""
    return np.rot90(image.T if rng.random() < 0.5 else image, rng.integers(4))


def plain_cnn(classes):
    """Five convolutions, with no attention, no decoder and no special loss."""
    layers, inputs = [], 1
    for outputs in (16, 32, 64, 96, 128):
        convolution = nn.Conv2d(inputs, outputs, 3, stride=2, padding=1, bias=False)
        layers += [convolution, nn.BatchNorm2d(outputs), nn.ReLU()]
        inputs = outputs
    pooling = nn.AdaptiveAvgPool2d(1), nn.Flatten()
    return nn.Sequential(*layers, *pooling, nn.Linear(inputs, classes))
