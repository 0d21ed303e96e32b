"""The checks that the bench adds to `rei doctor`."""

from collections.abc import Iterator

from rei_bench.dry_run import why_unsolved
from rei_core import ReiError
from rei_core.runtime import Finding, run_check
from rei_data import STARTER, load_dataset
from rei_planner import solver_installed
from rei_sim import checked_build


def examine(dataset: str) -> Iterator[Finding]:
    """Checks the data, the solver and AI2-THOR. An empty `dataset` means the starter episodes."""
    yield run_check("data", lambda: _data(dataset), "rei data check PATH lists every fault")
    solved = run_check("simulator", _simulator, "pip install --force-reinstall up-fast-downward")
    remedy = "only symbolic, oracle, llmp and rei generate need it"
    yield solved if solver_installed() else solved._replace(state="absent", remedy=remedy)
    thor = run_check("AI2-THOR", lambda: str(checked_build()), "only --sim thor needs it")
    yield thor if thor.state == "ok" else thor._replace(state="absent")


def _data(path: str) -> str:
    dataset = load_dataset(path or STARTER)
    return f"{dataset.name} has {len(dataset.tasks)} tasks. {dataset.note}".strip()


def _simulator() -> str:
    if failure := why_unsolved(load_dataset().tasks[0]):
        raise ReiError(failure)
    return "Fast Downward solved a task in the embedded simulator"
