import hashlib
import io
import os
import socket
import subprocess
import sys
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pytest
import timm
import torch
from filelock import FileLock
from huggingface_hub import constants
from PIL import Image
from scipy.stats import zscore

from secondlook.cli import main
from secondlook.data import fetching, sources
from secondlook.data.sources import KaggleSource, checksum, locate
from secondlook.data.weights import weights_path
from secondlook.errors import InputError, UnavailableError
from secondlook.studies.batik import dataset, filters
from secondlook.studies.batik.settings import BACKBONES
from secondlook.training.backbones import Backbone
from secondlook.training.features import extract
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


def load(folder):
    return dataset.load(folder, 60, allow_stand_in=False)


@pytest.fixture
def source(server, batik_folder, cache):
    server.body = like_mendeley(batik_folder)
    return replace(dataset.SOURCE, url=server.url, sha256=checksum(batik_folder.iterdir()))


def test_a_whole_download_is_unpacked_and_kept(server, source, batik_folder):
    assert load(locate(source)).fingerprint == load(batik_folder).fingerprint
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
    assert load(locate(replace(dataset.SOURCE, url=server.url))).origin == "official"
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


@pytest.fixture
def host(cache, tmp_path, monkeypatch):
    """A local Kaggle and Hugging Face, which serves `files` by path.

    A path's `faults` come first, one for each GET: a status with headers, "cut" or "silence".
    `asked` lists the paths of the GETs, and `pauses` the seconds that a client would have slept.
    """
    host = SimpleNamespace(files={}, faults={}, asked=[], agents=set(), pauses=[])
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200 if self.path in host.files else 404)
            self.send_header("Content-Length", str(len(host.files.get(self.path, b""))))
            self.send_header("ETag", '"abc"')
            self.send_header("X-Repo-Commit", 40 * "a")
            self.end_headers()

        def do_GET(self):
            host.asked.append(self.path)
            host.agents.add(self.headers["User-Agent"])
            faults = host.faults.get(self.path)
            match faults.pop(0) if faults else None:
                case None:
                    self.do_HEAD()
                    self.wfile.write(host.files.get(self.path, b""))
                case "cut":
                    self.do_HEAD()
                case "silence":
                    finished.wait()
                case status, headers:
                    self.send_response(status)
                    for name, value in headers.items():
                        self.send_header(name, value)
                    self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        host.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.delenv("SECONDLOOK_OFFLINE")
        monkeypatch.setattr("time.sleep", host.pauses.append)
        monkeypatch.setattr(sources, "KAGGLE", host.url)
        monkeypatch.setattr(constants, "ENDPOINT", host.url)
        template = host.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 10)  # whatever the user has set
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        yield host
        finished.set()
        server.shutdown()


def jpeg(seed):
    pixels = np.random.default_rng(seed).integers(256, size=(64, 64, 3), dtype=np.uint8)
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


API = "/api/v1/datasets/download/some/set"
PAINTINGS = KaggleSource("art", "some/set/versions/2", ("a/1.jpg", "a/2.jpg", "b/3(1).jpg"))
PATHS = [
    f"{API}/a%2F1.jpg?datasetVersionNumber=2",
    f"{API}/a%2F2.jpg?datasetVersionNumber=2",
    LAST := f"{API}/b%2F3%281%29.jpg?datasetVersionNumber=2",
]


@pytest.fixture
def kaggle(host):
    host.files = {path: jpeg(number) for number, path in enumerate(PATHS)}
    return host


def assert_has_the_paintings(folder):
    found = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*.*")}
    assert sorted(found) == list(PAINTINGS.files)
    assert [found[name].read_bytes() for name in PAINTINGS.files] == [jpeg(0), jpeg(1), jpeg(2)]


def test_each_single_file_takes_one_request_that_says_who_asks(kaggle, cache):
    assert_has_the_paintings(locate(PAINTINGS))
    assert kaggle.asked == PATHS
    assert kaggle.agents == {"secondlook"}
    assert [path.name for path in (cache / "data").iterdir()] == ["art"]


@pytest.mark.parametrize(
    ("handle", "path"),
    [("some/set", API), ("some/set/versions/4", f"{API}?datasetVersionNumber=4")],
)
def test_a_whole_kaggle_set_takes_one_request_and_must_be_intact(host, handle, path, snapshot):
    archive = zipped({"train.csv": b"id,grade", "images/1.jpg": jpeg(0)})
    host.files[path] = archive.replace(b"id,grade", b"id,trade")
    with pytest.raises(UnavailableError, match="not a whole zip"):
        locate(KaggleSource("whole", handle))
    host.files[path] = archive
    folder = locate(KaggleSource("whole", handle))
    assert sorted(name.as_posix() for name in snapshot(folder)) == ["images/1.jpg", "train.csv"]
    assert host.asked == [path, path]


def test_a_busy_host_is_asked_again_after_a_bounded_pause(kaggle):
    kaggle.faults[LAST] = [(429, {"Retry-After": "7"}), (429, {"Retry-After": "86400"}), (503, {})]
    assert_has_the_paintings(locate(PAINTINGS))
    assert kaggle.pauses == [7, 60, 8]


@pytest.mark.parametrize(
    ("faults", "cause"),
    [(6 * [(429, {})], "answered 429"), (["cut"], "cut off"), (2 * ["silence"], "did not answer")],
    ids=["busy", "cut", "silent"],
)
def test_a_failure_keeps_the_files_that_arrived(kaggle, cache, monkeypatch, faults, cause):
    if "silence" in faults:
        monkeypatch.setattr(fetching, "TIMEOUT", (4, 0.3))
    kaggle.faults[LAST] = faults.copy()
    with pytest.raises(UnavailableError, match=cause):
        locate(PAINTINGS)
    assert not (cache / "data" / "art").exists()
    kaggle.asked.clear()
    assert_has_the_paintings(locate(PAINTINGS))
    assert kaggle.asked == [LAST]


def test_an_image_that_arrives_zipped_is_unpacked(kaggle):
    kaggle.files[LAST] = zipped({"3(1).jpg": jpeg(2)})
    assert_has_the_paintings(locate(PAINTINGS))


@pytest.mark.parametrize(
    "body",
    [b"<html>Please log in</html>", jpeg(2)[:2000], zipped({"3(1).jpg": b"text"}), zipped({})],
    ids=["page", "half an image", "zipped text", "empty archive"],
)
def test_what_does_not_decode_is_never_kept(kaggle, body):
    kaggle.files[LAST] = body
    with pytest.raises(UnavailableError, match=r"3\(1\)\.jpg is not a whole image"):
        locate(PAINTINGS)
    kaggle.files[LAST] = jpeg(2)
    assert_has_the_paintings(locate(PAINTINGS))


def test_a_host_that_cannot_be_reached_is_tried_once(host, monkeypatch):
    tries = []

    def no_network(*arguments):
        tries.append(arguments)
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", no_network)
    with pytest.raises(UnavailableError, match="did not answer"):
        locate(PAINTINGS)
    with pytest.raises(UnavailableError, match="ConnectionError"):
        weights_path(RESNET)
    assert (len(tries), host.pauses) == (2, [])


JOB = """
import sys
from secondlook.data import sources
sources.KAGGLE, *files = sys.argv[1:]
print("ready", flush=True)
folder = sources.locate(sources.KaggleSource("art", "some/set/versions/2", tuple(files)))
print(folder.stat().st_ino, len(list(folder.rglob("*.jpg"))))
"""


def test_four_jobs_make_one_download_and_share_its_folder(kaggle, cache):
    command = [sys.executable, "-c", JOB, kaggle.url, *PAINTINGS.files]
    # Holding the lock until all four have started makes them meet.
    with FileLock(cache / "locks" / "art.lock"):
        jobs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(4)]
        assert [job.stdout.readline() for job in jobs] == 4 * ["ready\n"]
    answers = [job.communicate()[0] for job in jobs]
    assert answers == 4 * [f"{(cache / 'data' / 'art').stat().st_ino} 3\n"]
    assert kaggle.asked == PATHS


RESNET, XCEPTION = "resnet18.a1_in1k", "legacy_xception.tf_in1k"


def configure(monkeypatch, name, **changes):
    config = replace(timm.get_pretrained_cfg(name), **changes)
    monkeypatch.setattr(timm, "get_pretrained_cfg", lambda _: config)


def test_refused_or_unknown_weights_are_unavailable(host):
    with pytest.raises(UnavailableError, match=r"resnet18.*HTTPError"):
        weights_path(RESNET)
    with pytest.raises(UnavailableError, match="no weights of that name"):
        weights_path("resnet18.misspelt")


def test_weights_that_are_cut_off_are_unavailable_and_can_be_retried(host, tmp_path):
    path = f"/timm/{RESNET}/resolve/main/model.safetensors"
    host.files[path], host.faults[path] = b"weights", 100 * ["cut"]
    with pytest.raises(UnavailableError, match="resnet18"):
        weights_path(RESNET)
    assert path in host.asked
    host.faults.clear()
    assert weights_path(RESNET).read_bytes() == b"weights"
    assert weights_path(RESNET).is_relative_to(tmp_path / "hub")


def test_weights_come_from_the_repository_that_the_model_names(host, monkeypatch):
    configure(monkeypatch, RESNET, hf_hub_id="some/one", hf_hub_filename="other.safetensors")
    host.files["/some/one/resolve/main/other.safetensors"] = b"weights"
    path = weights_path(RESNET)
    assert path.read_bytes() == b"weights"
    monkeypatch.setenv("SECONDLOOK_OFFLINE", "1")
    assert weights_path(RESNET) == path


def test_xception_comes_from_its_address_and_is_checked(host, monkeypatch):
    path = f"/xception-{hashlib.sha256(b'weights').hexdigest()[:9]}.pth"
    configure(monkeypatch, XCEPTION, url=host.url + path)
    host.files[path], host.faults[path] = b"other weights", ["cut"]
    for cause in ("cut off", "wrong checksum"):
        with pytest.raises(UnavailableError, match=cause):
            weights_path(XCEPTION)
    host.files[path] = b"weights"
    assert weights_path(XCEPTION).read_bytes() == b"weights"


def test_an_address_without_a_checksum_is_refused(host, monkeypatch):
    configure(monkeypatch, XCEPTION, url=f"{host.url}/xception.pth")
    with pytest.raises(UnavailableError, match="no checksum"):
        weights_path(XCEPTION)


def test_cached_weights_are_found_without_torch(cache, tmp_path, random_weights):
    random_weights(RESNET, tmp_path)
    (folder := cache / "data" / "weights" / XCEPTION).mkdir(parents=True)
    (folder / "xception-43020ad28.pth").touch()
    program = f"""
import sys
from secondlook.data.weights import weights_path
weights_path("{RESNET}"), weights_path("{XCEPTION}")
assert not {{"torch", "timm"}} & set(sys.modules)
"""
    environment = os.environ | {"HF_HUB_CACHE": str(tmp_path)}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)


@pytest.mark.parametrize("name", BACKBONES)
def test_a_backbone_is_timms_with_the_cached_weights_and_ignores_exposure(
    name, random_weights, tmp_path, monkeypatch
):
    random_weights(name, tmp_path)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    _, size, layers = BACKBONES[name]
    one, other = np.random.default_rng(0).integers(120, size=(2, size, size, 3), dtype=np.uint8)
    backbone = Backbone.pretrained(name, size, Hardware(), "per image", layers)
    features, _ = extract(backbone, np.stack([one, 2 * one + 9, other]))
    options = {"img_size": size} if name.startswith("vit") else {}
    weights = {"file": str(weights_path(name))}
    plain = timm.create_model(name, True, pretrained_cfg_overlay=weights, **options).eval()
    pixels = torch.from_numpy(zscore(one, (0, 1), ddof=1)).permute(2, 0, 1)[None].float()
    maps = plain.forward_intermediates(pixels, list(layers), norm=True, intermediates_only=True)
    expected = torch.cat([layer[0].mean((1, 2)) for layer in maps]).detach().numpy()
    assert np.linalg.norm(features[0] - expected) < 1e-3 * np.linalg.norm(expected)
    same, different = np.linalg.norm(features[1:] - features[0], axis=1)
    assert same < different / 20
