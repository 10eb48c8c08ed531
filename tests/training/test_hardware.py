from pathlib import Path

import pytest
import torch
from torch.torch_version import TorchVersion

from secondlook._support.progress import warn
from secondlook.errors import InputError
from secondlook.training.hardware import Hardware, choose_hardware, training_precision


@pytest.fixture
def machine(monkeypatch):
    """Pretends to have one kind of GPU, and one version of PyTorch."""

    def pretend(gpu, version="2.14.0"):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: gpu == "cuda")
        monkeypatch.setattr(torch.mps, "is_available", lambda: gpu == "mps")
        monkeypatch.setattr(torch, "__version__", TorchVersion(version))

    warn.cache_clear()
    return pretend


@pytest.mark.parametrize("version", ["2.6.0", "2.10.0", "2.13.1+cpu"])
def test_mps_is_avoided_where_its_gradients_are_wrong(machine, capsys, version):
    machine("mps", version)
    assert choose_hardware() == choose_hardware("cpu")
    assert "Using the CPU" in capsys.readouterr().err
    with pytest.raises(InputError, match=r"Install PyTorch 2\.14 or later, or use cpu"):
        choose_hardware("mps")


@pytest.mark.parametrize("version", ["2.14.0", "3.0.0"])
def test_mps_is_used_where_they_are_right(machine, version):
    machine("mps", version)
    assert choose_hardware() == choose_hardware("mps") == Hardware("mps")


def test_an_unsupported_card_is_avoided(machine, monkeypatch, capsys):
    def fail(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nAdvice on debugging")

    machine("cuda")
    monkeypatch.setattr(torch, "ones", fail)
    assert choose_hardware() == choose_hardware("cpu")
    assert "Using the CPU" in capsys.readouterr().err
    with pytest.raises(InputError, match=r"no kernel image is available\).*or use cpu"):
        choose_hardware("cuda")


def test_a_working_card_is_used(machine, monkeypatch):
    machine("cuda")
    monkeypatch.setattr(torch, "ones", lambda *_, **__: torch.zeros(1))
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: True)
    assert choose_hardware() == Hardware("cuda", bfloat16=True)


@pytest.mark.skipif(not Path("/proc/cpuinfo").exists(), reason="needs Linux")
def test_bfloat16_follows_the_processor():
    assert choose_hardware("cpu").bfloat16 == ("avx512_bf16" in Path("/proc/cpuinfo").read_text())


def test_precision_follows_the_hardware():
    devices = [Hardware("cpu"), Hardware("cpu", True), Hardware("cuda"), Hardware("mps")]
    assert list(map(training_precision, devices)) == [None, torch.bfloat16, torch.float16, None]


def test_a_missing_gpu_is_an_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match="no cuda"):
        choose_hardware("cuda")
