"""Handing a sweep's shards to Dask, and merging each run once its shards are in."""

import contextlib
import logging
import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from rei_bench import folder
from rei_bench.options import EvalOptions
from rei_bench.report import summarise
from rei_bench.sweep.merge import merge
from rei_bench.sweep.plan import Sweep
from rei_bench.sweep.shard import run_shard
from rei_core import InputError, describe
from rei_core.bag import METADATA_FILE


def run_sweep(sweep: Sweep, workers: int, scheduler: str, say: Callable[[str], None]) -> bool:
    """Whether every run is now whole. Those that were already are left as they are."""
    left = [run for run in sweep.runs if not Path(run.out, folder.BAG, METADATA_FILE).exists()]
    if left:
        threads = 0 if scheduler else max(len(os.sched_getaffinity(0)) // workers, 1)
        with _client(workers, scheduler) as client:
            _play(client, sweep, left, threads, say)
    whole = True
    for run in sweep.runs:
        if Path(run.out, folder.BAG, METADATA_FILE).exists():
            total = summarise(run.out)["total"]
            errors = f", {n} infrastructure errors" if (n := total["infrastructure_error"]) else ""
            say(f"{run.out}: {total['success']} of {total['episodes']} succeeded{errors}")
        else:
            whole = False
            say(f"{run.out}: unfinished; the same command carries it on")
    return whole


def _play(
    client: Any, sweep: Sweep, runs: list[EvalOptions], threads: int, say: Callable[[str], None]
) -> None:
    from distributed import as_completed

    shards = [(run, shard) for run in runs for shard in sweep.shards_of(run)]
    logs = Path(shards[0][1].out).parents[1]
    say(f"{len(shards)} shards to play; the logs under {logs} show their progress")
    futures = {
        client.submit(run_shard, shard, threads, pure=False, priority=-place): (run, shard)
        for place, (run, shard) in enumerate(shards)
    }
    finished: Counter[str] = Counter()
    for number, future in enumerate(as_completed(futures), start=1):
        run, shard = futures[future]
        name = f"{number}/{len(shards)}: {Path(run.out).name}, shard {shard.shard}"
        try:
            future.result()
            say(f"{name} is done")
            finished[run.out] += 1
            if finished[run.out] == sweep.shards:
                merge([Path(one.out) for one in sweep.shards_of(run)], Path(run.out))
                shutil.rmtree(Path(shard.out).parent)
                with contextlib.suppress(OSError):
                    Path(shard.out).parents[1].rmdir()
        except Exception as error:
            say(f"{name} failed: {describe(error)}")
        # Dask would run a shard again if the worker that holds its result were lost.
        future.release()


@contextlib.contextmanager
def _client(workers: int, scheduler: str) -> Iterator[Any]:
    try:
        from distributed import Client, LocalCluster
    except ModuleNotFoundError:
        raise InputError("a sweep needs Dask: pip install distributed") from None
    with contextlib.ExitStack() as stack:
        # A Dask worker runs whatever it is sent, so a local one listens on this machine alone.
        address = scheduler or stack.enter_context(
            LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                worker_dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                memory_limit=None,
                silence_logs=logging.CRITICAL,
            )
        )
        try:
            client = Client(address, timeout=30)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach the scheduler {scheduler}: {describe(error)}") from None
        with client:
            yield client
