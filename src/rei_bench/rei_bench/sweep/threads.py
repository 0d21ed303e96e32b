"""Decides how many threads a shard's libraries may use. This runs on the shard's Dask worker.

Before Dask's nanny process starts a worker, it sets each of `THREAD_VARIABLES` that is unset to 1.
torch would then run on one thread, even if only MKL's variable were 1.
"""

import contextlib
import multiprocessing
import os
import socket
from collections.abc import Mapping
from typing import Any

import psutil

THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def thread_counts(shards: int) -> dict[str, str]:
    """Returns the thread variables for one shard of a sweep that has `shards` to play in all.

    A count that the user set is kept, and is also used for the variables that they did not set.
    """
    chosen = _set_by_the_user()
    count = next(iter(chosen.values()), "") or str(_share_of_cores(shards))
    return dict.fromkeys(THREAD_VARIABLES, count) | chosen


def _set_by_the_user() -> dict[str, str]:
    from distributed import get_worker

    # A process's first environment stays readable, whatever the nanny has set in it since.
    at_start: Mapping[str, str] = os.environ
    if get_worker().nanny and (nanny := multiprocessing.parent_process()):
        at_start = {}
        with contextlib.suppress(psutil.Error):
            at_start = psutil.Process(nanny.pid).environ()
    counts = {name: os.environ.get(name, "") for name in THREAD_VARIABLES}
    return {n: count for n, count in counts.items() if count and (count != "1" or n in at_start)}


def _share_of_cores(shards: int) -> int:
    from dask.system import CPU_COUNT
    from distributed import get_client

    # SLURM binds a job to its cores only where the cluster is set up to.
    granted = os.environ.get("SLURM_CPUS_PER_TASK", "")
    cores = min(CPU_COUNT, int(granted)) if granted.isdecimal() else CPU_COUNT
    workers, own = get_client().run(_allocation_and_threads, on_error="ignore"), _allocation()
    sharers = sum(threads for allocation, threads in workers.values() if allocation == own)
    return max(int(cores // max(min(sharers, shards), 1)), 1)


def _allocation() -> str:
    """Returns a text that is the same for the workers that share their cores."""
    cores = sorted(psutil.Process().cpu_affinity())
    return f"{socket.gethostname()} {os.environ.get('SLURM_JOB_ID', '')} {cores}"


def _allocation_and_threads(dask_worker: Any) -> tuple[str, int]:
    return _allocation(), dask_worker.state.nthreads
