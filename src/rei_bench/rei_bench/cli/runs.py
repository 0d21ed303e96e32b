"""The commands `rei eval`, which plays one run, and `rei sweep`, which plays a grid of runs."""

from pathlib import Path

from rei_bench.run.graph import graph_for
from rei_bench.run.options import EvalOptions
from rei_core import InputError
from rei_core.cli import Parser, as_texts, positive, say
from rei_core.runtime import EXIT_FAILED, run_graph

_WORKERS = 2


def add_eval(parser: Parser) -> None:
    """Adds `rei eval` to the command line."""
    text = "Run episodes through the ROS graph, into a rosbag."
    parser.command("eval", _evaluate, text).add_options(EvalOptions)


def add_sweep(parser: Parser) -> None:
    """Adds `rei sweep` to the command line."""
    sweep = parser.command("sweep", _sweep, "Run a grid of any options of rei eval, on Dask.")
    sweep.add_argument("file", metavar="FILE.yaml", type=Path)
    sweep.add_argument("--out", default="", metavar="DIR", help="In place of the file's own.")
    sweep.add_argument(
        "--workers", type=positive, metavar="N", help=f"Local workers. Default: {_WORKERS}."
    )
    sweep.add_argument("--scheduler", default="", metavar="ADDRESS", help="Use this Dask cluster.")
    sweep.add_argument(
        "--dry-run", action="store_true", help="List the runs and their size, and start nothing."
    )


def _evaluate(**given: object) -> int:
    return run_graph(graph_for(EvalOptions.from_text(as_texts(given))))


def _sweep(file: Path, out: str, workers: int | None, scheduler: str, dry_run: bool) -> int:
    from rei_bench.report.text import as_text
    from rei_bench.sweep.cluster import run_sweep
    from rei_bench.sweep.plan import read_sweep
    from rei_bench.sweep.preview import preview

    if workers and scheduler:
        raise InputError("--workers is for local workers, and a scheduler has its own")
    sweep = read_sweep(file, out)
    if dry_run:
        print(as_text(preview(sweep)))
        return 0
    for remark in sweep.remarks:
        say(remark)
    return 0 if run_sweep(sweep, workers or _WORKERS, scheduler, say) else EXIT_FAILED
