"""Submits a sweep's shards to Dask, and merges each run once all its shards have finished."""

import contextlib
import logging
import shlex
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from rei_bench.report import summarise_run
from rei_bench.report.tables import infrastructure_remark
from rei_bench.run.options import EvalOptions
from rei_bench.run.progress import ProgressBar
from rei_bench.sweep.merge import merge
from rei_bench.sweep.plan import PlannedRun, Sweep
from rei_bench.sweep.shard import episodes_played, run_shard
from rei_bench.sweep.stored import SHARDS_FOLDER, is_closed, remove_stale_logs
from rei_core import InputError, describe

Say = Callable[[str], None]

_POLL_SECONDS = 0.2
_COUNT_SECONDS = 2.0
_LOG_SECONDS = 60.0


def run_sweep(sweep: Sweep, workers: int, scheduler: str, say: Say) -> bool:
    """Plays the runs that are unfinished, and returns whether all are now complete."""
    if shards := sum(run.shard_count for run in sweep.planned):
        try:
            sweep.out.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot write to {sweep.out}: {error.strerror}") from None
        with _client(min(workers, shards), scheduler) as client:
            say(f"shards to play: {shards}; their logs are under {sweep.out / SHARDS_FOLDER}")
            _ShardRunner(sweep, say).play(client)
    complete = [_print_outcome(run, say) for run in sweep.planned]
    if all(complete):
        remove_stale_logs(sweep.out)
    if any(complete):
        report = shlex.join(["rei", "report", str(sweep.out), "--out", f"{sweep.out}.html"])
        say(f"For tables and figures: {report}")
    return all(complete)


def _print_outcome(run: PlannedRun, say: Say) -> bool:
    """Prints a run's score or why it has none, and returns whether the run is complete."""
    if run.shard_count and not is_closed(run.out):
        say(f"{run.out}: unfinished; the same command carries it on")
        return False
    try:
        summary = summarise_run(run.out)
    except InputError as error:
        say(f"{run.out}: {error}")
        return False
    if not summary.complete:
        resume = shlex.join(["rei", "eval", "--resume", "--out", str(run.out)])
        say(f"{run.out}: unfinished, and begun outside the sweep; {resume} carries it on")
        return False
    total = summary.total
    score = f"{total.success} of {total.episodes} succeeded"
    say(f"{run.out}: {score}{infrastructure_remark(total)}")
    return True


class _ShardRunner:
    """Submits every shard, keeps one progress bar for all, and merges the runs as they end."""

    def __init__(self, sweep: Sweep, say: Say) -> None:
        self._say = say
        self._shards = [(run, *shard) for run in sweep.planned for shard in run.shards]
        self._shards_folder, self._played = sweep.out / SHARDS_FOLDER, Counter[str]()
        self._count(range(len(self._shards)))
        self._shards_done = Counter[Path]()
        self._runs = len(sweep.planned)
        merged = [run for run in sweep.planned if not run.shard_count]
        self._runs_done, self._earlier = len(merged), sum(run.episodes for run in merged)
        self._total = sum(run.episodes for run in sweep.planned)

    def play(self, client: Any) -> None:
        count = len(self._shards)
        playing = {
            place: client.submit(run_shard, shard, count, pure=False, priority=-place)
            for place, (_, shard, _) in enumerate(self._shards)
        }
        progress = ProgressBar(self._total, self._episodes_done(), _LOG_SECONDS)
        with contextlib.closing(progress):
            while playing:
                for place in self._await_any(playing):
                    self._collect(playing.pop(place), *self._shards[place], progress)
                self._count(playing)
                progress.show(self._episodes_done(), f"{self._runs_done} of {self._runs} runs")

    def _count(self, places: Iterable[int]) -> None:
        # Most runs of a large sweep have not begun, and looking for each log is slow on a cluster.
        begun = {folder.name for folder in self._shards_folder.glob("*")}
        for run, shard, size in map(self._shards.__getitem__, places):
            if run.out.name in begun:
                played = min(episodes_played(shard), size)
                self._played[shard.out] = max(self._played[shard.out], played)

    def _episodes_done(self) -> int:
        return self._earlier + sum(self._played.values())

    @staticmethod
    def _await_any(playing: dict[int, Any]) -> list[int]:
        """Returns the shards that have ended, or none when it is time to count episodes again."""
        deadline = time.monotonic() + _COUNT_SECONDS
        while not (ended := [place for place, future in playing.items() if future.done()]):
            if time.monotonic() > deadline:
                break
            time.sleep(_POLL_SECONDS)
        return ended

    def _collect(
        self, future: Any, run: PlannedRun, shard: EvalOptions, size: int, progress: ProgressBar
    ) -> None:
        try:
            future.result()
            self._played[shard.out] = size
            self._shards_done[run.out] += 1
            if self._shards_done[run.out] == run.shard_count:
                merge([Path(one.out) for one, _ in run.shards], run.out)
                shutil.rmtree(Path(shard.out).parent)
                self._runs_done += 1
        except Exception as error:
            fault = describe(error)
            if fault.startswith("cannot resume"):
                fault += f"; to play the run anew, remove {Path(shard.out).parent}"
            with progress.paused():
                self._say(f"{run.out.name}, shard {shard.shard} failed: {fault}")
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
