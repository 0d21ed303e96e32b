"""Lists the episodes of a run or a sweep in one table, for the CSV report and for pandas."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rei_bench.report.run import Row, read_run
from rei_bench.report.sweep.runs import SweepRuns, is_sweep_folder, read_sweep_folder
from rei_core import InputError

_ALWAYS_LISTED = ("protocol", "sim", "planner", "model", "method", "seed")


def episodes_frame(run: Path | str) -> Any:
    """Returns a pandas DataFrame with a row for each episode of a run, or of a sweep's folder.

    The columns are those of the CSV report. For a run, `attrs["manifest"]` holds the manifest as a
    dictionary. For a sweep, extra columns give each run's name and options, and `attrs` lists the
    `axes` and the `unfinished` runs, which are left out.

    Raises InputError if pandas is missing or the run cannot be read.
    """
    try:
        import pandas
    except ModuleNotFoundError:
        raise InputError("a DataFrame needs pandas: pip install pandas") from None
    if not is_sweep_folder(run):
        single = read_run(run)
        frame = pandas.DataFrame(single.rows, columns=Row._fields)
        frame.attrs["manifest"] = single.stored_manifest
        return frame
    sweep = read_sweep_folder(run)
    frame = pandas.DataFrame(episode_rows(sweep), columns=episode_columns(sweep))
    frame.attrs.update(axes=sweep.axes, unfinished=list(sweep.unfinished))
    return frame


def episode_columns(sweep: SweepRuns) -> list[str]:
    """Returns the names of the columns of `episode_rows`."""
    return ["run", *_options(sweep), *Row._fields]


def episode_rows(sweep: SweepRuns) -> Iterator[tuple[object, ...]]:
    """Yields each episode's row, preceded by the name and the options of its run."""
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
