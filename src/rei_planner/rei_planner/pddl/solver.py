"""Runs Fast Downward as a separate program. It is under the GPL, so nothing of it is imported."""

import os
import subprocess
import sys
import tempfile
import threading
from functools import lru_cache
from importlib import metadata
from importlib.resources import files
from pathlib import Path

from rei_core import InfrastructureError, InputError, NoAnswerError

Plan = tuple[tuple[str, ...], ...]
"""Each step is an action's name followed by its arguments."""

TIME_LIMIT_SECONDS = 60
_PACKAGE = "up-fast-downward"
_UNSOLVABLE_EXIT_CODES = (10, 11, 12)
_CACHED_PLANS = 4096
_LOCKS_LOCK = threading.Lock()
_CORES = threading.Semaphore(len(os.sched_getaffinity(0)))
"""Allows one search for each core. More would slow one another down, and hit the time limit."""


def solver_installed() -> bool:
    """Returns whether Fast Downward is installed. Only `symbolic`, `oracle` and `llmp` need it."""
    return any(metadata.distributions(name=_PACKAGE))


def solver_path() -> Path:
    """Returns the path of Fast Downward's start-up script.

    Raises:
        InputError: It is not installed. The message says how to install it.
    """
    if not solver_installed():
        raise InputError(f"this planner needs Fast Downward, on x86-64: pip install {_PACKAGE}")
    package = metadata.distribution(_PACKAGE)
    return Path(str(package.locate_file("up_fast_downward/downward/fast-downward.py")))


def solve(problem: str) -> Plan | None:
    """Returns a shortest plan for a problem in the household domain, or None if there is none.

    Plans are cached, and threads that have the same problem share one search.

    Raises:
        NoAnswerError: The search reached its time limit.
        InfrastructureError: Fast Downward failed in another way.
    """
    with _LOCKS_LOCK:
        lock = _lock_for(problem)
    with lock:
        return _search(problem)


@lru_cache(maxsize=_CACHED_PLANS)
def _lock_for(problem: str) -> threading.Lock:
    return threading.Lock()


@lru_cache(maxsize=_CACHED_PLANS)
def _search(problem: str) -> Plan | None:
    with _CORES, tempfile.TemporaryDirectory(prefix="rei-pddl-") as name:
        folder = Path(name)
        (folder / "domain.pddl").write_bytes(
            (files("rei_planner") / "data/domain.pddl").read_bytes()
        )
        (folder / "problem.pddl").write_text(problem, "utf-8")
        code, output = _run(folder, "domain.pddl", "problem.pddl", "--search", "astar(blind())")
        if code in _UNSOLVABLE_EXIT_CODES:
            return None
        if code != 0:
            raise InfrastructureError(f"Fast Downward ended with code {code}: {output[-300:]}")
        lines = (folder / "sas_plan").read_text("utf-8").splitlines()
    return tuple(tuple(line.strip("()").split()) for line in lines if line.startswith("("))


def _run(folder: Path, *arguments: str) -> tuple[int, str]:
    # Its own limit on processor time ends it even if this process is killed.
    limit = ("--overall-time-limit", f"{2 * TIME_LIMIT_SECONDS}s")
    with subprocess.Popen(
        [sys.executable, str(solver_path()), *limit, *arguments],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as child:
        try:
            output, _ = child.communicate(timeout=TIME_LIMIT_SECONDS)
        except subprocess.TimeoutExpired:
            child.kill()
            raise NoAnswerError(f"no plan was found in {TIME_LIMIT_SECONDS} s") from None
    return child.returncode, output
