"""Where jobs run. Each yields its problem, or an empty text if it had none."""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from queue import SimpleQueue
from tempfile import TemporaryFile
from typing import Protocol

import psutil
from joblib import cpu_count

from secondlook.errors import InputError

THREAD_LIMITS = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
    *("OPENCV_FOR_THREADS_NUM", "LOKY_MAX_CPU_COUNT"),
)
GIGABYTES = {"reference": 2, "smoke": 2, "quick": 4, "full": 10, "paper": 10}
SECONDS_TO_CONNECT = 10


class Job(Protocol):
    """One execution of a notebook. It is pickled, to reach its worker."""

    @property
    def parameters(self) -> dict[str, str]: ...

    def execute(self) -> None: ...


def spread[AnyJob: Job](
    runs: Sequence[AnyJob], jobs: int | None, scheduler: str | None
) -> Iterator[tuple[AnyJob, str]]:
    """On the Dask `scheduler` if there is one, and otherwise on this machine."""
    if not runs:
        return iter([])
    return on_dask(runs, scheduler) if scheduler else locally(runs, jobs)


def run_apart(run: Job, threads: int, gpu: str | None = None) -> str:
    """In a process of its own, which sees only this CUDA `gpu` if one is named."""
    environment = os.environ | dict.fromkeys(THREAD_LIMITS, str(threads)) | {"PYTHONUTF8": "1"}
    if gpu is not None:
        environment["CUDA_VISIBLE_DEVICES"] = gpu
    # Not a pipe, which would break, and stop the run, if this process were killed.
    with TemporaryFile("w+", encoding="utf-8") as said:
        done = subprocess.run(
            [sys.executable, "-m", "secondlook.runs.one_job"],
            input=pickle.dumps(run),
            env=environment,
            stdout=said,
            stderr=subprocess.DEVNULL,
        )
        said.seek(0)
        return (said.read().strip() or "its process stopped") if done.returncode else ""


def locally[AnyJob: Job](runs: Sequence[AnyJob], jobs: int | None) -> Iterator[tuple[AnyJob, str]]:
    """As many at once as the cores, the memory and the GPUs allow. They share the cores."""
    each = max(GIGABYTES[run.parameters.get("profile", "quick")] for run in runs)
    fit = int(psutil.virtual_memory().available / 1e9 / each)
    on_cpu = all(run.parameters.get("device") == "cpu" for run in runs)
    places = (None if on_cpu else gpus()) or [None] * cpu_count()
    jobs = max(1, min(jobs or fit, len(places), cpu_count(), len(runs)))
    free: SimpleQueue[str | None] = SimpleQueue()
    for place in places:
        free.put(place)

    def run_in_a_free_place(run: Job) -> str:
        place = free.get()
        try:
            return run_apart(run, cpu_count() // jobs, place)
        finally:
            free.put(place)

    pool = ThreadPoolExecutor(jobs)
    try:
        started = {pool.submit(run_in_a_free_place, run): run for run in runs}
        for future in as_completed(started):
            yield started[future], future.result()
    finally:  # after Ctrl-C, start no more
        pool.shutdown(cancel_futures=True)


def gpus() -> list[str | None]:
    """The usable GPUs, as CUDA_VISIBLE_DEVICES names them. Apple's one GPU has no name."""
    import torch

    from secondlook.training.hardware import choose_hardware

    device, count = choose_hardware().device, torch.cuda.device_count()
    if device != "cuda":
        return [None] if device == "mps" else []
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return list(visible.split(",")[:count] if visible else map(str, range(count)))


def on_dask[AnyJob: Job](runs: Sequence[AnyJob], scheduler: str) -> Iterator[tuple[AnyJob, str]]:
    """Each thread of a worker takes one run, on one core. Dask repeats a lost worker's runs."""
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install distributed") from None
    try:
        client = distributed.Client(scheduler, timeout=SECONDS_TO_CONNECT)
    except OSError, ValueError:
        raise InputError(f"No Dask scheduler answers at {scheduler}.") from None
    with client:
        if not client.nthreads():
            print("The scheduler has no workers yet. Waiting for them.", flush=True)
        started = {client.submit(run_apart, run, 1, pure=False): run for run in runs}
        for future in distributed.as_completed(started):
            try:
                problem = future.result()
            except Exception as error:  # whatever the cluster reports costs only this run
                problem = f"{type(error).__name__}: {error}"
            yield started[future], problem
