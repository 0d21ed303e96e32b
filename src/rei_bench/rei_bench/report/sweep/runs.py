"""Reads a folder of runs, and finds the options in which they differ."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path

from rei_bench.report.run import Run, read_run
from rei_bench.run.folder import FREE_OPTIONS, MANIFEST_FILE
from rei_bench.run.options import EvalOptions
from rei_core import InputError
from rei_core.bag import BAG_FOLDER, METADATA_FILE, STORAGE_FILE

Value = str | int | float | bool | None
"""The value of an option. It is None where the option has no effect on the run."""

_SHARDS_FOLDER = ".shards"
_FIRST_AXES = ("protocol", "planner", "model", "model_name", "method")
_NEVER_AXES = ("out", "resume", "shard", "namespace", "discovery")
_MODEL_OPTIONS = (
    *("model", "model_name", "server_options", "server_scoring", "affordances"),
    *("max_calls", "max_tokens", "max_seconds"),
)
_DECODING_OPTIONS = ("temperature", "thinking", "thinking_tokens", "device")


@dataclass(frozen=True)
class SweepRun:
    """One run of a sweep, with its value on each of the sweep's axes."""

    name: str
    """The name of the run's folder."""
    axis_values: dict[str, Value]
    run: Run

    @cached_property
    def options(self) -> dict[str, Value]:
        return _effective_options(self.run)


@dataclass(frozen=True)
class SweepRuns:
    """The finished runs in a sweep's folder, read into memory."""

    path: Path
    axes: list[str]
    """The options that differ between the runs."""
    runs: list[SweepRun]
    unfinished: tuple[str, ...] = ()
    """The runs that have begun, but whose shards have not been merged into one bag yet."""
    inner_sweeps: tuple[str, ...] = ()
    """The sub-folders that hold runs of their own, which are not read."""

    def in_context(self, context: str) -> "SweepRuns":
        """Returns the same runs with only the episodes of this context, or with all if it is ""."""
        if not context:
            return self
        kept = [[row for row in one.run.rows if row.context == context] for one in self.runs]
        if not any(kept):
            raise InputError(f"{self.path} has no episode in the {context} context")
        runs = zip(self.runs, kept, strict=True)
        return replace(self, runs=[replace(r, run=replace(r.run, rows=rows)) for r, rows in runs])


def is_sweep_folder(path: Path | str) -> bool:
    """Returns whether this is a folder of runs, rather than one run or its bag."""
    folder = Path(path).expanduser()
    if not folder.is_dir() or _has_bag(folder):
        return False
    return (folder / _SHARDS_FOLDER).is_dir() or any(map(_has_bag, _sub_folders(folder)))


def read_sweep_folder(path: Path | str) -> SweepRuns:
    """Reads every finished run in a sweep's folder, and raises InputError if there is none."""
    folder = Path(path).expanduser()
    if not is_sweep_folder(folder):
        raise InputError(f"{folder} is not a sweep's folder: none of its sub-folders is a run")
    found = _sub_folders(folder)
    runs = {one.name: read_run(one) for one in found if _has_bag(one)}
    begun = {one.name for one in found if (one / MANIFEST_FILE).exists()}
    if (folder / _SHARDS_FOLDER).is_dir():
        begun |= {one.name for one in _sub_folders(folder / _SHARDS_FOLDER)}
    if not runs:
        raise InputError(
            f"no run of the sweep in {folder} has finished yet; rei sweep carries it on, and "
            f"rei report reads any one shard under {folder / _SHARDS_FOLDER}"
        )
    inner = (one.name for one in found if os.access(one, os.R_OK) and is_sweep_folder(one))
    unfinished = sorted(begun - runs.keys())
    return replace(sweep_of(folder, runs), unfinished=tuple(unfinished), inner_sweeps=tuple(inner))


def sweep_of(folder: Path, runs: Mapping[str, Run]) -> SweepRuns:
    """Makes a sweep from runs that are already read, keyed by name, and finds its axes."""
    options = {name: _effective_options(run) for name, run in runs.items()}
    axes = _axes(list(options.values()), list(runs.values()))
    values = {name: {axis: options[name][axis] for axis in axes} for name in runs}
    return SweepRuns(folder, axes, [SweepRun(name, values[name], runs[name]) for name in runs])


def read_runs(path: Path | str) -> SweepRuns:
    """Reads a sweep's folder, or a single run as a sweep that has no axes."""
    if is_sweep_folder(path):
        return read_sweep_folder(path)
    run = read_run(path)
    return SweepRuns(run.path, [], [SweepRun(run.path.resolve().name, {}, run)])


def _has_bag(folder: Path) -> bool:
    # Unlike Path.is_file, this skips a folder that may not be entered, such as lost+found.
    places = (folder, folder / BAG_FOLDER)
    names = (METADATA_FILE, STORAGE_FILE)
    return any(os.path.isfile(place / name) for place in places for name in names)  # noqa: PTH113


def _sub_folders(folder: Path) -> list[Path]:
    try:
        return sorted(p for p in folder.iterdir() if p.is_dir() and not p.name.startswith("."))
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from None


def _effective_options(run: Run) -> dict[str, Value]:
    """Returns a run's options, with defaults for those it lacks and None for those it ignores."""
    stored = {"server_scoring": False} | run.manifest.options
    options: dict[str, Value] = {
        one.name: stored.get(one.name, one.default) for one in fields(EvalOptions)
    }
    unused = ["method"] if options["planner"] == "oracle" else []
    if not run.manifest.uses_model:
        unused += _MODEL_OPTIONS
        unused += () if options["second_opinion"] else _DECODING_OPTIONS
    if options["method"] != "answers":
        unused.append("answers")
    return options | dict.fromkeys(unused)


def _axes(options: Sequence[dict[str, Value]], runs: Sequence[Run]) -> list[str]:
    names = [name for name in dict.fromkeys([*_FIRST_AXES, *options[0]]) if name not in _NEVER_AXES]
    axes = [name for name in names if len({one.get(name) for one in options} - {None}) > 1]
    # The same data may lie at two paths, and options such as a deadline may change on resuming.
    # Such options are axes only where nothing else tells two runs apart.
    same_data = len({run.manifest.dataset.sha256 for run in runs}) == 1
    incidental = FREE_OPTIONS - (set() if same_data else {"dataset"})
    for axis in [axis for axis in axes if axis in incidental]:
        rest = [other for other in axes if other != axis]
        if _distinct(options, rest) == _distinct(options, axes):
            axes = rest
    return axes


def _distinct(options: Sequence[dict[str, Value]], names: Sequence[str]) -> int:
    return len({tuple(one[name] for name in names) for one in options})
