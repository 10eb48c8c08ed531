"""What `hide` and `reveal` carry, and what they survive. Writes `results/hiding.csv`.

The method's constants were chosen on the first 20 faces and 10 paintings, which are left out.
"""

import cv2
import numpy as np
import pandas as pd

import secondlook
from secondlook._support.files import RESULTS
from secondlook.data.listing import find_images
from secondlook.data.reading import read_images
from secondlook.data.sources import locate
from secondlook.evaluation.metrics import accuracy
from secondlook.studies.stego.channels import CHANNELS, jpeg
from secondlook.studies.stego.dataset import COVERS, SECRETS, SOURCES
from secondlook.studies.stego.detector import detect

SIDE, PAIRS = 256, 120
SENT_THROUGH = {
    "PNG": CHANNELS["PNG"],
    "JPEG 90": lambda image, _: jpeg(image, 90),
    "JPEG 85": lambda image, _: jpeg(image, 85),
    "JPEG 75": CHANNELS["JPEG 75"],
    "noise of 2 levels": CHANNELS["noise of 2 levels"],
    "half size and back": CHANNELS["half size and back"],
}


def revealed(image: np.ndarray) -> np.ndarray | None:
    try:
        return secondlook.reveal(image)
    except secondlook.InputError:
        return None


def measure(secret: np.ndarray, cover: np.ndarray, random: np.random.Generator) -> dict:
    stego = secondlook.hide(secret, cover)
    carried = secondlook.reveal(stego)
    arrived = {name: revealed(send(stego, random)) for name, send in SENT_THROUGH.items()}
    return {
        "images": (stego, cover),
        "cover": cv2.PSNR(stego, cover),
        "cover after JPEG": cv2.PSNR(jpeg(stego, 90), cover),
        "secret": cv2.PSNR(carried, secret),
        **{name: own is not None for name, own in arrived.items()},
        "wrong": sum(own is not None and (own != carried).any() for own in arrived.values()),
        "false alarm": revealed(cover) is not None,
    }


def summary(pairs: pd.DataFrame) -> dict[str, str]:
    def decibels(name: str) -> str:
        return f"{pairs[name].mean():.1f} ({pairs[name].min():.1f})"

    def detected(channel: str) -> str:
        stegos, covers = (
            np.stack([SENT_THROUGH[channel](image, None) for image in own])
            for own in zip(*pairs["images"], strict=True)
        )
        return str(accuracy(detect(stegos, covers)))

    return {
        "Cover, as PNG (dB)": decibels("cover"),
        "Cover, as JPEG 90 (dB)": decibels("cover after JPEG"),
        "Secret (dB)": decibels("secret"),
        "Covers of 36 dB or more, as PNG": (pairs["cover"] >= 36).sum(),
        "Secrets of 32 dB or more": (pairs["secret"] >= 32).sum(),
        **{f"Revealed after {name}": pairs[name].sum() for name in SENT_THROUGH},
        "Revealed wrongly, after any of those": pairs["wrong"].sum(),
        "Revealed from the plain cover": pairs["false alarm"].sum(),
        **{f"Detector's accuracy, as {name} (%)": detected(name) for name in ("PNG", "JPEG 90")},
    }


def main() -> None:
    faces = read_images(find_images(locate(SOURCES[SECRETS]))[20:], SIDE)
    paintings = read_images(find_images(locate(SOURCES[COVERS]))[10:], SIDE)
    if len(faces) < 2 * PAIRS or len(paintings) < PAIRS:
        raise SystemExit("This needs 260 faces and 130 paintings in SECONDLOOK_DATA.")
    random, columns = np.random.default_rng(0), {}
    for name, covers in {"faces": faces[PAIRS:], "paintings": paintings}.items():
        pairs = [measure(faces[row], covers[row], random) for row in range(PAIRS)]
        columns[f"In {name}"] = summary(pd.DataFrame(pairs))
    table = pd.DataFrame(columns).rename_axis(f"{PAIRS} faces as secrets")
    table.to_csv(RESULTS / "hiding.csv")
    print(table.to_string())


if __name__ == "__main__":
    main()
