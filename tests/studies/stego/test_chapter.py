"""The steganography chapter's images, its runs, and its reference run."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

from secondlook.cli import main
from secondlook.data.sources import KaggleSource, locate
from secondlook.errors import InputError
from secondlook.runs.reference import open_reference
from secondlook.studies.stego import dataset
from secondlook.studies.stego.standin import stand_in

NONE_OF_MY_OWN = {"secrets": None, "covers": None}


@pytest.fixture
def folders(tmp_path):
    images = stand_in(48).images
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
    assert set(pd.read_csv(out / "claims.csv")["verdict"]) == {"not tested"}
    record = (out / "run.json").read_text()
    assert json.loads(record)["data"]["origin"] == "own"
    assert str(tmp_path) not in record


def test_too_few_or_unreadable_images_are_named(folders):
    (folders["covers"] / "é 1.PNG").write_bytes(b"")
    with pytest.raises(InputError, match=r"Cannot read .*é 1\.PNG"):
        dataset.read(None, folders, 32)
    (folders["covers"] / "é 1.PNG").unlink()
    with pytest.raises(InputError, match=r"covers_dir needs 3 images; .* has 2"):
        dataset.read(None, folders, 32)
    (folders["secrets"] / "phone.HEIC").touch()
    with pytest.raises(InputError, match=r"Convert .*phone\.HEIC"):
        dataset.read(None, folders, 32)


def test_single_files_are_fetched_through_kaggles_client(server, cache, tmp_path, monkeypatch):
    monkeypatch.setattr(KaggleSource, "url", server.url)
    monkeypatch.setattr("kagglesdk.kaggle_http_client.get_endpoint", lambda _: server.url)
    monkeypatch.setenv("KAGGLEHUB_CACHE", str(tmp_path / "kagglehub"))
    server.body, server.json["GetDataset"] = b"one picture", b'{"currentVersionNumber": 1}'
    folder = locate(KaggleSource("few", "some/set", ("a/1.jpg", "b/2.jpg")))
    assert [path.read_bytes() for path in sorted(folder.glob("*/*.jpg"))] == 2 * [server.body]
    assert server.requests == 2


def test_the_default_images_are_few_and_one_that_is_missing_is_named(real_data, tmp_path):
    names = {Path(name).stem for source in dataset.SOURCES.values() for name in source.files}
    for kind in ("celeba", "wikiart"):
        for path in (real_data / kind).rglob("*.*"):
            if path.stem in names:
                shutil.copyfile(path, tmp_path / path.name)
    data = dataset.read(tmp_path, NONE_OF_MY_OWN, 32)
    assert (len(data), data.origin) == (200, "official")
    (tmp_path / "000007.jpg").unlink()
    with pytest.raises(InputError, match="lacks these celeba images: 000007"):
        dataset.read(tmp_path, NONE_OF_MY_OWN, 32)


def test_the_references_targets_follow_from_its_scores_for_each_pair():
    reference = open_reference("stego")
    means = reference.table("best").groupby("scenario")["psnr"].agg(["mean", "size"])
    assert means["size"].tolist() == [10, 10]
    stated = reference.table("targets")["PSNR (dB); target 35"]
    assert stated.tolist() == pytest.approx(means["mean"].tolist(), 1e-5)
