"""Computes and formats the results of runs and sweeps, from their bags alone and without ROS.

`summarise_run`, `compare_runs` and `summarise_sweep` return typed records, whose fields are the
keys that `--json` prints. `summarise` and `compare` return the first two as plain dictionaries.
"""

from rei_bench.report.comparison import RunComparison, compare, compare_runs
from rei_bench.report.summary import RunSummary, summarise, summarise_run
from rei_bench.report.sweep.episodes import episodes_frame
from rei_bench.report.sweep.figures import sweep_figure
from rei_bench.report.sweep.summary import SweepSummary, summarise_sweep
from rei_bench.report.text import render

__all__ = [
    "RunComparison",
    "RunSummary",
    "SweepSummary",
    "compare",
    "compare_runs",
    "episodes_frame",
    "render",
    "summarise",
    "summarise_run",
    "summarise_sweep",
    "sweep_figure",
]
