"""A training step as a CUDA graph.

A step is a thousand small operations, and Python takes longer to ask for them than a GPU takes to
do them. A graph records the requests once, and then repeats them all in one call.
"""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from secondlook.training.hardware import Hardware

PLAIN_CALLS = 3  # in which the optimiser and CUDA's libraries set themselves up


class Recording(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: list[Tensor]
    result: Tensor


def can_replay(hardware: Hardware) -> bool:
    """Older cards train in float16, where a step may be skipped, which a graph cannot do."""
    return hardware.device == "cuda" and hardware.bfloat16


class Replayed:
    """Calls `step`, which must change its state in place, and never read a tensor's value."""

    def __init__(self, step: Callable[..., Tensor]) -> None:
        self.step, self.stream = step, torch.cuda.Stream()
        self.calls: Counter[object] = Counter()
        self.recordings: dict[object, Recording] = {}

    def __call__(self, *tensors: Tensor) -> Tensor:
        shapes = tuple(tensor.shape for tensor in tensors)
        self.calls[shapes] += 1
        if self.calls[shapes] <= PLAIN_CALLS:
            return self._call_plainly(*tensors)
        if shapes not in self.recordings:
            self.recordings[shapes] = self._record(*tensors)
        graph, inputs, result = self.recordings[shapes]
        for recorded, tensor in zip(inputs, tensors, strict=True):
            recorded.copy_(tensor)
        graph.replay()
        return result.clone()

    def _call_plainly(self, *tensors: Tensor) -> Tensor:
        """On the stream that will be recorded, as PyTorch's manual asks."""
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream):
            result = self.step(*tensors)
        torch.cuda.current_stream().wait_stream(self.stream)
        return result

    def _record(self, *tensors: Tensor) -> Recording:
        graph, inputs = torch.cuda.CUDAGraph(), [tensor.clone() for tensor in tensors]
        with torch.cuda.graph(graph, stream=self.stream):
            return Recording(graph, inputs, self.step(*inputs))
