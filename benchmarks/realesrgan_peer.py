"""Enhances `images.npy` in place with the `realesrgan` package, and prints the seconds."""

import runpy
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import Mock

import cv2
import numpy as np

# basicsr no longer installs. These two files take from it only a registry and a downloader.
basicsr = Mock(**{"ARCH_REGISTRY.register.return_value": lambda network: network})
sys.modules["basicsr.utils.registry"] = sys.modules["basicsr.utils.download_util"] = basicsr
package = Path(find_spec("realesrgan").origin).parent
RealESRGANer = runpy.run_path(package / "utils.py")["RealESRGANer"]
SRVGGNetCompact = runpy.run_path(package / "archs/srvgg_arch.py")["SRVGGNetCompact"]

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
