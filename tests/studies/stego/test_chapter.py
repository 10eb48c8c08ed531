"""The steganography chapter's images, its runs, and its reference run."""

import json
import shutil
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import secondlook
from secondlook._support.files import NOTEBOOKS
from secondlook.cli import main
from secondlook.errors import InputError
from secondlook.runs.reference import open_reference
from secondlook.studies.stego import cyclegan, dataset
from secondlook.studies.stego.standin import stand_in

NONE_OF_MY_OWN = {"secrets": None, "covers": None}


@pytest.fixture
def folders(tmp_path):
    images = stand_in(200, 48).images
    for kind, own in {"secrets": images[:6], "covers": images[100:103]}.items():
        (tmp_path / kind).mkdir()
        for number, image in enumerate(own):
            Image.fromarray(image).resize((60, 40)).save(tmp_path / kind / f"é {number}.PNG")
    return {kind: tmp_path / kind for kind in dataset.KINDS}


def test_the_fewest_images_of_a_users_own_run_and_get_no_verdicts(folders, tmp_path):
    options = [word for kind, path in folders.items() for word in ("-p", f"{kind}_dir", str(path))]
    main(["run", "stego", "--profile", "smoke", "--out", str(out := tmp_path / "run"), *options])
    best = pd.read_csv(out / "tables" / "best.csv")
    assert list(best)[:5] == ["scenario", "image_set", "ssim", "mse", "psnr"]
    assert best["scenario"].tolist() == [1, 1, 1, 2, 2, 2]
    assert set(pd.read_csv(out / "claims.csv")["verdict"]) == {"not judged"}
    record = (out / "run.json").read_text()
    assert json.loads(record)["data"]["origin"] == "own"
    assert str(tmp_path) not in record

    stego, secret = (str(tmp_path / name) for name in ("stego.png", "secret.png"))
    main(["hide", str(folders["secrets"] / "é 1.PNG"), "--model", str(out), "--out", stego])
    main(["reveal", stego, "--model", str(out), "--out", secret])
    assert Image.open(secret).size == (32, 32)
    with pytest.raises(InputError, match="only the secrets that they were trained on"):
        secondlook.hide(folders["covers"] / "é 0.PNG", model=out)
    with pytest.raises(InputError, match="did not draw this image"):
        secondlook.reveal(np.zeros((32, 32, 3), np.uint8), model=out)


def test_too_few_or_unreadable_images_are_named(folders):
    (folders["covers"] / "é 1.PNG").write_bytes(b"")
    with pytest.raises(InputError, match=r"Cannot read .*é 1\.PNG"):
        dataset.load(None, folders, 32)
    (folders["covers"] / "é 1.PNG").unlink()
    with pytest.raises(InputError, match=r"covers_dir needs 3 images; .* has 2"):
        dataset.load(None, folders, 32)
    (folders["secrets"] / "phone.HEIC").touch()
    with pytest.raises(InputError, match=r"Convert .*phone\.HEIC"):
        dataset.load(None, folders, 32)


def test_the_default_images_are_few_and_one_that_is_missing_is_named(real_data, tmp_path):
    names = {Path(name).stem for source in dataset.SOURCES.values() for name in source.files}
    for kind in ("celeba", "wikiart"):
        for path in (real_data / kind).rglob("*.*"):
            if path.stem in names:
                shutil.copyfile(path, tmp_path / path.name)
    data = dataset.load(tmp_path, NONE_OF_MY_OWN, 32)
    assert (len(data), data.origin) == (200, "official")
    (tmp_path / "000007.jpg").unlink()
    with pytest.raises(InputError, match="lacks these celeba images: 000007"):
        dataset.load(tmp_path, NONE_OF_MY_OWN, 32)


def test_the_references_targets_follow_from_its_scores_for_each_pair():
    reference = open_reference("stego")
    means = reference.table("best").groupby("scenario")["psnr"].agg(["mean", "size"])
    assert means["size"].tolist() == [10, 10]
    stated = reference.table("targets")["PSNR (dB); target 35"]
    assert stated.tolist() == pytest.approx(means["mean"].tolist(), 1e-5)


def test_noise_under_the_expected_names_is_not_official(tmp_path):
    random = np.random.default_rng(0)
    for name in (name for source in dataset.SOURCES.values() for name in source.files):
        noise = random.integers(256, size=(32, 32, 3), dtype=np.uint8)
        Image.fromarray(noise).save(tmp_path / Path(name).name)
    data = dataset.load(tmp_path, NONE_OF_MY_OWN, 32)
    assert (len(data), data.origin) == (200, "own")


@pytest.mark.parametrize("case", ["100 gan_images", "6 secrets", "6 secrets and 6 covers"])
def test_the_cyclegan_never_learns_from_a_secret(case, folders, tmp_path, monkeypatch):
    """The notebook's own cells are run, up to the one that trains the CycleGAN."""
    given = {"profile": "smoke", "out_dir": tmp_path / "run"}
    if case == "100 gan_images":
        given["gan_images"] = 100
    else:
        given |= {f"{kind}_dir": folder for kind, folder in folders.items()}
    if case == "6 secrets and 6 covers":  # enough pairs to use up the secrets
        given["pairs"] = 10
        for number, image in enumerate(stand_in(12, 48).images[9:]):
            Image.fromarray(image).save(folders["covers"] / f"{number}.png")

    class TrainingStarted(Exception):
        pass

    def train(images, *_):
        raise TrainingStarted(images)

    monkeypatch.setattr(cyclegan, "train", train)
    cells = nbformat.read(NOTEBOOKS / "stego.ipynb", as_version=4).cells
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    first = next(number for number, cell in enumerate(code) if "Settings.from_notebook" in cell)
    names = {"__name__": "__main__", **given}
    with pytest.raises(TrainingStarted) as started:
        exec("\n".join(code[first:]), names)

    faces, paintings = ({image.tobytes() for image in own} for own in started.value.args[0])
    secrets = names["images"][np.concatenate(list(names["secret_rows"].values()))]
    assert len(faces) >= 2 and len(secrets) >= 6
    assert not (faces | paintings) & {image.tobytes() for image in secrets}
