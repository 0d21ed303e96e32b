"""Plays one shard on a Dask worker, as a `rei eval` process with a ROS graph of its own."""

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

from filelock import FileLock, Timeout

from rei_bench.report import summarise_run
from rei_bench.run import folder
from rei_bench.run.options import EvalOptions
from rei_bench.run.progress import last_count
from rei_bench.sweep.threads import thread_counts
from rei_core import InfrastructureError, InputError
from rei_core.runtime import EXIT_BAD_INPUT, child_environment

ATTEMPTS = 3

_DOMAINS = range(101, 0, -1)
_LOG_TAIL_BYTES = 2**15


def run_shard(options: EvalOptions, shards: int) -> None:
    """Plays or resumes a shard, and raises `InfrastructureError` if every attempt fails.

    `shards` is how many the sweep has to play in all, which decides this one's share of the cores.
    """
    log, code = _log_of(options), 0
    log.parent.mkdir(parents=True, exist_ok=True)
    environment = {**os.environ, **child_environment(), **thread_counts(shards)}
    for _ in range(ATTEMPTS):
        if _is_complete(options):
            return
        with _own_domain() as domain, log.open("ab") as output:
            code = subprocess.run(
                [sys.executable, "-P", "-m", "rei_bench.cli", "eval", *_arguments(options)],
                env=environment | domain,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            ).returncode
        if code == EXIT_BAD_INPUT:
            break
    if code:
        lines = log.read_text(errors="replace").splitlines()
        cause = next(
            (line for line in reversed(lines) if line.startswith("error: ")), f"code {code}"
        )
        raise InfrastructureError(f"{cause.removeprefix('error: ')} (see {log})")


def episodes_played(options: EvalOptions) -> int:
    """Returns how far a shard has got, by its log, which is cheaper to read than its bag."""
    try:
        with _log_of(options).open("rb") as log:
            log.seek(max(log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES, 0))
            return last_count(log.read().decode(errors="replace"))
    except OSError:
        return 0


def _log_of(options: EvalOptions) -> Path:
    return Path(f"{options.out}.log")


def _is_complete(options: EvalOptions) -> bool:
    try:
        summary = summarise_run(options.out)
    except InputError:
        return False
    folder.check_same_options(Path(options.out), summary.manifest.options, vars(options))
    return summary.complete and not summary.total.infrastructure_error


def _arguments(options: EvalOptions) -> Iterator[str]:
    for option in fields(options):
        flag, value = option.name.replace("_", "-"), getattr(options, option.name)
        if isinstance(value, bool):
            yield f"--{flag}" if value else f"--no-{flag}"
        elif value or (value != "" and option.name != "limit"):
            yield f"--{flag}={value}"


@contextlib.contextmanager
def _own_domain() -> Iterator[dict[str, str]]:
    """Reserves a ROS domain, since DDS finds only about 30 nodes of one domain on a machine."""
    locks = Path(tempfile.gettempdir()) / f"rei-domains-{os.getuid()}"
    locks.mkdir(mode=0o700, exist_ok=True)
    for domain in _DOMAINS:
        lock = FileLock(locks / str(domain), timeout=0)
        with contextlib.suppress(Timeout), lock:
            yield {"ROS_DOMAIN_ID": str(domain)}
            return
    raise InfrastructureError(f"this machine runs {len(_DOMAINS)} shards already")
