"""All the episodes of a sweep in one table, with the options of their runs as columns."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rei_bench.report.run import Row
from rei_bench.report.run import episodes_frame as run_frame
from rei_bench.report.sweep.runs import SweepRuns, is_sweep_folder, read_sweep_folder
from rei_core import InputError

_ALWAYS_LISTED = ("protocol", "sim", "planner", "model", "method", "seed")


def episodes_frame(run: Path | str) -> Any:
    """Returns a pandas DataFrame with a row for each episode of a run, or of a sweep's folder.

    A run's frame has the manifest in its `attrs`. A sweep's has more columns, for the run's name
    and the axes, and its `attrs` name the `axes` and the `unfinished` runs that it leaves out.
    """
    if not is_sweep_folder(run):
        return run_frame(run)
    try:
        import pandas
    except ModuleNotFoundError:
        raise InputError("a DataFrame needs pandas: pip install pandas") from None
    sweep = read_sweep_folder(run)
    frame = pandas.DataFrame(episode_rows(sweep), columns=episode_columns(sweep))
    frame.attrs.update(axes=sweep.axes, unfinished=list(sweep.unfinished))
    return frame


def episode_columns(sweep: SweepRuns) -> list[str]:
    return ["run", *_options(sweep), *Row._fields]


def episode_rows(sweep: SweepRuns) -> Iterator[tuple[object, ...]]:
    names = _options(sweep)
    for run in sweep.runs:
        values = [run.options[name] for name in names]
        # pandas leaves missing values out of its groups, so a run without a model has "" for it.
        values = [
            "" if value is None and name in ("model", "model_name", "method") else value
            for name, value in zip(names, values, strict=True)
        ]
        for row in run.run.rows:
            yield run.name, *values, *row


def _options(sweep: SweepRuns) -> list[str]:
    return list(dict.fromkeys([*_ALWAYS_LISTED, *sweep.axes]))
