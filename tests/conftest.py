import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hatchling.builders.wheel import WheelBuilder
from huggingface_hub import constants
from PIL import Image
from safetensors.torch import save_file

from secondlook._support.files import PROJECT
from secondlook.studies import RECIPES, recipe_named
from secondlook.studies.batik.standin import stand_in
from secondlook.studies.brain.recipe import PapersNetwork
from secondlook.studies.brain.ssdhr import Design

TINY = "test_resnet.r160_in1k"
REAL_DATA = os.environ.get("SECONDLOOK_DATA")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes every test that needs the book, so that it is built once."""
    for item in items:
        if "built" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("book"))


@pytest.fixture(scope="session", autouse=True)
def no_data_and_no_network(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("SECONDLOOK_DATA", raising=False)
        patch.setenv("SECONDLOOK_OFFLINE", "1")
        patch.setenv("SECONDLOOK_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("HF_HUB_CACHE", hub := str(tmp_path_factory.mktemp("weights")))
        patch.setattr("huggingface_hub.constants.HF_HUB_CACHE", hub)
        yield


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache."""
    monkeypatch.setenv("SECONDLOOK_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def real_data():
    if not REAL_DATA:
        pytest.skip("SECONDLOOK_DATA is not set")
    return Path(REAL_DATA).resolve()


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The book, built by the wheel outside the checkout, with no data and no network."""
    away, out = tmp_path_factory.mktemp("wheel"), tmp_path_factory.mktemp("book")
    shutil.unpack_archive(next(WheelBuilder(str(PROJECT)).build(directory=str(away))), away, "zip")
    command = [sys.executable, "-c", "from secondlook.cli import main; main()", "book"]
    options = ["--profile", "smoke", "--out", out, "--repository", "https://github.com/OWNER/NAME"]
    environment = os.environ | {"PYTHONPATH": str(away)}
    subprocess.run([*command, *options], cwd=away, env=environment, check=True)
    return out


@pytest.fixture
def project_copy(tmp_path):
    """A checkout to spoil, and a function that runs its `secondlook` command."""
    copy = tmp_path / "project"
    for folder in ("src", "notebooks", "results"):
        shutil.copytree(PROJECT / folder, copy / folder)

    def secondlook(*arguments):
        command = [sys.executable, "-c", "from secondlook.cli import main; main()", *arguments]
        environment = os.environ | {"PYTHONPATH": str(copy / "src")}
        return subprocess.run(command, cwd=copy, env=environment, capture_output=True, text=True)

    return copy, secondlook


@pytest.fixture
def batik_folder(tmp_path):
    """Three generated motifs, named like the real files."""
    folder = tmp_path / "cloth"
    folder.mkdir()
    data = stand_in(12, 128)
    for name, image in zip(data.files, data.images, strict=True):
        Image.fromarray(image).save(folder / name)
    return folder


@pytest.fixture(scope="session")
def save_pictures():
    """Saves `count` distinct pictures of each class: coarse blots for one, finer for the next."""

    def save(folder, classes, count, seed=0):
        random = np.random.default_rng(seed)
        for number, name in enumerate(classes):
            (folder / name).mkdir(parents=True, exist_ok=True)
            for index in range(count):
                blots = random.integers(256, size=(*2 * [6 * 3**number], 3), dtype=np.uint8)
                picture = Image.fromarray(blots).resize((96, 80), Image.Resampling.BICUBIC)
                picture.save(folder / name / f"{seed}{number}{index:02}.png")
        return folder

    return save


@pytest.fixture(scope="session")
def snapshot():
    return lambda folder, pattern="*": {
        path.relative_to(folder): path.read_bytes()
        for path in folder.rglob(pattern)
        if path.is_file()
    }


@pytest.fixture(scope="session")
def random_weights():
    """Puts a timm network with random weights where a download would have put it."""

    def save(name, hub):
        import timm

        repository = hub / f"models--timm--{name}"
        (repository / "snapshots" / "abc").mkdir(parents=True)
        (repository / "refs").mkdir()
        (repository / "refs" / "main").write_text("abc")
        torch.manual_seed(0)
        weights = timm.create_model(name).state_dict()
        save_file(weights, repository / "snapshots/abc/model.safetensors")

    return save


def any_filters(shapes, allow_substitute):
    bank = np.random.default_rng(0).normal(size=(6, 5, 5))
    return {"random": bank - bank.mean((1, 2), keepdims=True)}, False


@pytest.fixture(scope="module")
def tiny_networks(tmp_path_factory, random_weights, esrgan_folder):
    """A tiny random network as every backbone, and short training."""
    random_weights(TINY, hub := tmp_path_factory.mktemp("hub"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(constants, "HF_HUB_CACHE", str(hub))
        patch.setattr("secondlook.studies.batik.recipe.PHOTOS_IN_ALL", 1)
        patch.setattr("secondlook.training.heads.FEWEST_STEPS", 30)
        for recipe in map(recipe_named, RECIPES):
            patch.setattr(type(recipe), "backbones", len(recipe.backbones) * ((TINY, 64, (1,)),))
        patch.setattr("secondlook.studies.batik.pipeline.TREES", 20)
        patch.setattr("secondlook.studies.batik.pipeline.PapersForest.size", 96)
        patch.setattr(
            "secondlook.studies.batik.pipeline.filters", SimpleNamespace(load=any_filters)
        )
        patch.setattr(PapersNetwork, "design", Design(size=32, width=4))
        patch.setattr(PapersNetwork, "epochs", 1)
        patch.setattr("secondlook.studies.retina.pipeline.enough_epochs", lambda epochs, _: epochs)
        patch.setattr("secondlook.studies.retina.weights.provided", lambda _: esrgan_folder)
        for name, value in {"NETWORK": TINY, "SIZE": 64, "LAYERS": (2,)}.items():
            patch.setattr(f"secondlook.models.familiarity.{name}", value)
        yield


@pytest.fixture(scope="session")
def esrgan_folder(tmp_path_factory):
    """Tiny random networks of both architectures, saved the way the official files are."""
    from spandrel.architectures.Compact import Compact
    from spandrel.architectures.ESRGAN import ESRGAN

    folder = tmp_path_factory.mktemp("esrgan")
    torch.manual_seed(0)
    compact, dense = Compact(num_feat=8, num_conv=2), ESRGAN(num_filters=8, num_blocks=1)
    dense.model[-1].bias.data += 0.5
    torch.save({"params": compact.state_dict()}, folder / "realesr-general-x4v3.pth")
    torch.save({"params_ema": dense.state_dict()}, folder / "RealESRGAN_x4plus.pth")
    return folder


@pytest.fixture
def server(monkeypatch):
    """A local host that serves `body`, announcing `missing` more bytes than it sends."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(host.status)
            self.send_header("Content-Length", str(len(host.body) + host.missing))
            self.end_headers()

        def do_GET(self):
            host.requests += 1
            self.do_HEAD()
            self.wfile.write(host.body)

        def log_message(self, *_):
            pass

    host = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    host.body, host.missing, host.status, host.requests = b"", 0, 200, 0
    host.url = f"http://127.0.0.1:{host.server_port}"
    threading.Thread(target=host.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.delenv("SECONDLOOK_OFFLINE")
    yield host
    host.shutdown()
    host.server_close()
