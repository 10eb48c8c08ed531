"""The device to compute on, and the precision that it is fast at."""

from dataclasses import dataclass

import torch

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
    """`auto` prefers CUDA, then Apple's MPS. bfloat16 is used only where it is native."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    available = [name for name, found in present.items() if found]
    if device == "auto":
        device = available[0]
    if device not in available:
        raise InputError(f"device: this machine has no {device}; use {' or '.join(available)}.")
    if device == "cuda":
        return Hardware(device, torch.cuda.is_bf16_supported(including_emulation=False))
    return Hardware(device, device == "cpu" and torch.cpu._is_avx512_bf16_supported())


def training_precision(hardware: Hardware) -> torch.dtype | None:
    """The narrow type for mixed precision, if any. CUDA cards without bfloat16 have float16."""
    if hardware.bfloat16:
        return torch.bfloat16
    return torch.float16 if hardware.device == "cuda" else None
