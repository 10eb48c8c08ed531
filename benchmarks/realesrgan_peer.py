"""Enhances `images.npy` in place with the `realesrgan` package, and prints the seconds."""

import sys
import time

import cv2
import numpy as np
from torchvision.transforms import functional

# basicsr imports a module that torchvision has since renamed.
sys.modules["torchvision.transforms.functional_tensor"] = functional

from realesrgan import RealESRGANer  # noqa: E402
from realesrgan.archs.srvgg_arch import SRVGGNetCompact  # noqa: E402

upscaler = RealESRGANer(
    4, "weights.pth", model=SRVGGNetCompact(num_conv=32), pre_pad=0, device="cpu"
)


def enhance(grey: np.ndarray) -> np.ndarray:
    large, _ = upscaler.enhance(cv2.createCLAHE(8, (8, 8)).apply(grey), outscale=3.5)
    return cv2.resize(large, grey.shape, interpolation=cv2.INTER_AREA)


images = np.load("images.npy")
enhance(images[0])
start = time.perf_counter()
enhanced = [enhance(image) for image in images]
print(time.perf_counter() - start)
np.save("images.npy", enhanced)
