import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import timm
import torch
from huggingface_hub import constants
from scipy.stats import zscore

from secondlook.cli import main
from secondlook.data.sources import checksum, locate
from secondlook.data.weights import weights_path
from secondlook.errors import InputError, UnavailableError
from secondlook.studies.batik import dataset, filters
from secondlook.studies.batik.settings import BACKBONES
from secondlook.training.backbones import Backbone
from secondlook.training.hardware import Hardware


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as opened:
        for name, content in files.items():
            opened.writestr(name, content)
    return archive.getvalue()


def like_mendeley(folder):
    """Nested, with rotated copies and a Mac's leftovers."""
    files = {}
    for path in folder.iterdir():
        stem = f"Batik Nitik 960/Batik Nitik 960 Images/{path.stem}"
        for turn in ("", "_rotate_90", "_rotate_180", "_rotate_270"):
            files[f"{stem}{turn}{path.suffix}"] = path.read_bytes() + turn.encode()
        files[f"__MACOSX/._{path.name}"] = b"resource fork"
    return zipped({"Batik Nitik 960.zip": zipped(files)})


@pytest.fixture
def source(server, batik_folder, cache):
    server.body = like_mendeley(batik_folder)
    return replace(dataset.SOURCE, url=server.url, sha256=checksum(batik_folder.iterdir()))


def test_a_whole_download_is_unpacked_and_kept(server, source, batik_folder):
    assert dataset.read(locate(source)).fingerprint == dataset.read(batik_folder).fingerprint
    locate(source)
    assert server.requests == 1


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"missing": 100}, "cut off"),
        ({"body": zipped({"1 Other 1.jpg": b"other"})}, "wrong checksum"),
        ({"body": b"<html>Please log in</html>"}, "not a whole zip"),
        ({"status": 404}, "answered 404"),
    ],
    ids=["cut off", "wrong checksum", "not a zip", "not found"],
)
def test_a_bad_download_leaves_nothing_and_can_be_retried(server, source, cache, fault, cause):
    good = {name: getattr(server, name) for name in fault}
    vars(server).update(fault)
    with pytest.raises(UnavailableError, match=cause):
        locate(source)
    assert not list((cache / "data").iterdir())
    vars(server).update(good)
    assert len(list(locate(source).iterdir())) == 12


def test_the_real_files_pass_their_checksums(real_data, server, cache):
    server.body = like_mendeley(real_data / "batik")
    assert dataset.read(locate(replace(dataset.SOURCE, url=server.url))).origin == "official"
    banks = {f"bsif/texturefilters/{p.name}": p.read_bytes() for p in real_data.glob("bsif/*")}
    server.body = zipped(banks | {"bsif/demo.mat": b"other"})
    folder = locate(replace(filters.SOURCE, url=server.url))
    assert filters.read(folder, 15, 10).shape == (10, 15, 15)


def test_data_dir_comes_before_the_variable_before_a_download(
    server, source, tmp_path, monkeypatch
):
    (tmp_path / "batik").mkdir()
    monkeypatch.setenv("SECONDLOOK_DATA", str(tmp_path))
    assert locate(source, tmp_path / "mine") == tmp_path / "mine"
    assert locate(source) == tmp_path / "batik"
    monkeypatch.setenv("SECONDLOOK_DATA", str(tmp_path / "typo"))
    with pytest.raises(InputError, match="not a folder"):
        locate(source)
    assert server.requests == 0


def test_the_data_command_names_all_that_is_missing(cache, tmp_path, monkeypatch, capsys):
    (tmp_path / "batik").mkdir()
    monkeypatch.setenv("SECONDLOOK_DATA", str(tmp_path))
    with pytest.raises(SystemExit, match=r"bsif_code_and_data\.zip"):
        main(["data", "batik"])
    assert str(tmp_path / "batik") in capsys.readouterr().out


def test_refused_weights_are_unavailable(server, tmp_path, monkeypatch):
    server.status = 403
    monkeypatch.setattr(constants, "ENDPOINT", server.url)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(UnavailableError, match="resnet18"):
        weights_path("resnet18.a1_in1k")


@pytest.mark.parametrize("name", BACKBONES)
def test_a_backbone_is_timms_with_the_cached_weights_and_ignores_exposure(
    name, random_weights, tmp_path, monkeypatch
):
    random_weights(name, tmp_path)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    _, size, layers = BACKBONES[name]
    one, other = np.random.default_rng(0).integers(120, size=(2, size, size, 3), dtype=np.uint8)
    features = Backbone.load(name, size, layers, Hardware())(np.stack([one, 2 * one + 9, other]))
    options = {"img_size": size} if name.startswith("vit") else {}
    weights = {"file": str(weights_path(name))}
    plain = timm.create_model(name, True, pretrained_cfg_overlay=weights, **options).eval()
    pixels = torch.from_numpy(zscore(one, (0, 1), ddof=1)).permute(2, 0, 1)[None].float()
    maps = plain.forward_intermediates(pixels, list(layers), norm=True, intermediates_only=True)
    expected = torch.cat([layer[0].mean((1, 2)) for layer in maps]).detach().numpy()
    assert np.linalg.norm(features[0] - expected) < 1e-3 * np.linalg.norm(expected)
    same, different = np.linalg.norm(features[1:] - features[0], axis=1)
    assert same < different / 20
