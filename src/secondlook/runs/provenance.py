"""The code and the machine that a run used."""

import platform
import shutil
import subprocess
from importlib.metadata import version
from typing import Any

import torch
from joblib import cpu_count

from secondlook._support.files import PROJECT
from secondlook._support.libraries import library_versions
from secondlook.training.hardware import Hardware


def provenance(hardware: Hardware) -> dict[str, Any]:
    on_gpu = hardware.device == "cuda"
    return {
        "code": {"version": version("secondlook"), "commit": _commit()},
        "packages": library_versions(),
        "hardware": {
            "system": f"{platform.system()} {platform.machine()}",
            "cores": cpu_count(),
            "instructions": torch.backends.cpu.get_cpu_capability(),
            "device": torch.cuda.get_device_name() if on_gpu else hardware.device,
            "bfloat16": hardware.bfloat16,
        },
    }


def _commit() -> str | None:
    """With `-dirty` after it if tracked files were changed; None outside a git checkout."""
    if not (PROJECT / ".git").exists() or not shutil.which("git"):
        return None
    command = ["git", "describe", "--always", "--dirty"]
    found = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True)
    return found.stdout.strip() or None
