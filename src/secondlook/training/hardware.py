"""The device to compute on, and the precision that it is fast at."""

from dataclasses import dataclass

import torch

from secondlook._support.progress import warn
from secondlook.errors import InputError


@dataclass(frozen=True)
class Hardware:
    device: str = "cpu"
    bfloat16: bool = False

    def autocast(self) -> torch.autocast:
        kind = torch.device(self.device).type
        return torch.autocast(kind, torch.bfloat16, enabled=self.bfloat16)

    def __str__(self) -> str:
        return f"{self.device}, {'bfloat16' if self.bfloat16 else 'float32'}"


def choose_hardware(device: str = "auto") -> Hardware:
    """The hardware for `auto`, `cuda`, `mps` or `cpu`. bfloat16 is used only where it is native.

    `auto` prefers CUDA, then Apple's MPS. If the GPU does not work, it says so and takes the CPU.
    """
    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    available = [name for name, found in present.items() if found]
    chosen = available[0] if device == "auto" else device
    if chosen not in available:
        raise InputError(f"device: this machine has no {device}; use {' or '.join(available)}.")
    if fault := _fault(chosen):
        if device != "auto":
            raise InputError(f"device: {fault}, or use cpu.")
        warn(f"Using the CPU, since {fault}.")
        chosen = "cpu"
    if chosen == "cuda":
        return Hardware(chosen, torch.cuda.is_bf16_supported(including_emulation=False))
    return Hardware(chosen, chosen == "cpu" and _cpu_has_bfloat16())


def training_precision(hardware: Hardware) -> torch.dtype | None:
    """The narrow type for mixed precision, if any. CUDA cards without bfloat16 have float16."""
    if hardware.bfloat16:
        return torch.bfloat16
    return torch.float16 if hardware.device == "cuda" else None


def _fault(device: str) -> str | None:
    """Why a device that is present cannot be used, and what to do; None if it works."""
    # BatchNorm's backward pass on channels-last input: github.com/pytorch/pytorch/issues/175189
    if device == "mps" and torch.__version__ < "2.14":
        return (
            f"PyTorch {torch.__version__} computes wrong gradients on mps. "
            "Install PyTorch 2.14 or later"
        )
    if device == "cuda":
        try:
            # A card that this build has no code for is "available" until it has to compute.
            torch.ones(1, device=device).add(1).item()
        except RuntimeError as error:
            reason = str(error).partition("\n")[0]
            return (
                f"PyTorch cannot compute on this NVIDIA card ({reason}). "
                "If the card is old, install a build of PyTorch that supports it"
            )
    return None


def _cpu_has_bfloat16() -> bool:
    if hasattr(torch.cpu, "get_capabilities"):
        return torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.cpu._is_avx512_bf16_supported()  # older releases have no public way to ask
