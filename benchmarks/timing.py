"""What the benchmarks share."""

import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from secondlook.training.hardware import Hardware, choose_hardware

Result = TypeVar("Result")
# Many laptops lack bfloat16, so each network is also timed without it.
PRECISIONS = {"float32": Hardware()}
if choose_hardware("cpu").bfloat16:
    PRECISIONS = {"bfloat16": choose_hardware("cpu"), **PRECISIONS}


class Row(NamedTuple):
    task: str
    peer: str
    size: str
    ours_seconds: float
    peer_seconds: float


def timed[Result](work: Callable[..., Result], *arguments: object) -> tuple[Result, float]:
    start = time.perf_counter()
    return work(*arguments), time.perf_counter() - start


def fastest[Result](
    tries: int, work: Callable[..., Result], *arguments: object
) -> tuple[Result, float]:
    """For work so short that one hiccup would decide the result."""
    return min((timed(work, *arguments) for _ in range(tries)), key=lambda result: result[1])


def require(agree: object, problem: str) -> None:
    if not agree:
        raise SystemExit(f"The outputs disagree: {problem}.")
