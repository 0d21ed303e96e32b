"""Works out what a sweep has left to do: its runs, each with its folder and its shards."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rei_bench.run import folder
from rei_bench.run.options import EvalOptions
from rei_bench.sweep.data import SweepData
from rei_bench.sweep.file import SweepFile, read_sweep_file
from rei_bench.sweep.grid import Grid, Identity, expand, identity
from rei_bench.sweep.names import run_names
from rei_bench.sweep.stored import SHARDS_FOLDER, BegunRun, begun_runs, taken_names
from rei_core import InputError
from rei_data.formats import located


@dataclass(frozen=True)
class PlannedRun:
    """One run of a sweep."""

    options: EvalOptions
    episodes: int
    shard_count: int
    """It is 0 for a run that is in its own folder already, and so needs no shards."""

    @property
    def out(self) -> Path:
        return Path(self.options.out)

    @property
    def shards(self) -> list[tuple[EvalOptions, int]]:
        """Returns each shard's options, with how many episodes it has."""
        parent, count = self.out.parent / SHARDS_FOLDER / self.out.name, self.shard_count
        return [
            (
                replace(
                    self.options, shard=f"{n}/{count}", out=f"{parent}/{n}-of-{count}", resume=True
                ),
                n * self.episodes // count - (n - 1) * self.episodes // count,
            )
            for n in range(1, count + 1)
        ]


@dataclass(frozen=True)
class Sweep:
    """A sweep's folder and all its runs, finished or not."""

    out: Path
    planned: list[PlannedRun]
    remarks: list[str]
    """What the user should know of how the file was read, such as what is left out."""

    @property
    def runs(self) -> list[EvalOptions]:
        return [run.options for run in self.planned]


def read_sweep(path: Path, out: str = "") -> Sweep:
    """Reads a sweep file, its data and its folder. It writes nothing, not even a cache."""
    try:
        file = read_sweep_file(path, out)
        with located(path):
            return _plan(file)
    except OSError as error:
        raise InputError(f"{path}: cannot use {error.filename}: {error.strerror}") from None


def _plan(file: SweepFile) -> Sweep:
    if file.out.exists() and not file.out.is_dir():
        raise InputError(f"{file.out} exists already, and is no folder")
    grid, data = expand(file), SweepData()
    runs = _playable(grid, data)
    wanted = [identity(vars(run), run.uses_model, file) for run in runs]
    begun = [(_stored_identity(one, runs, file, data), one) for one in begun_runs(file.out)]
    matches = [next((one for was, one in begun if was == now), None) for now in wanted]
    new = [now for now, match in zip(wanted, matches, strict=True) if not match]
    extra = [(was, one) for was, one in begun if was not in wanted]
    _refuse_changed_options(file, new, extra)
    others = [was for was, _ in begun]
    names = iter(run_names(new, others, file.axes, taken_names(file.out)))
    planned = []
    for run, match in zip(runs, matches, strict=True):
        episodes = data.episodes(run)
        if match:
            planned.append(PlannedRun(_as_begun(run, match, file.out), episodes, match.shards))
        else:
            placed = replace(run, out=str(file.out / next(names)))
            planned.append(PlannedRun(placed, episodes, -(-episodes // file.shard_episodes)))
    return Sweep(file.out, planned, _remarks(file, grid, runs, [one for _, one in extra]))


def _playable(grid: Grid, data: SweepData) -> list[EvalOptions]:
    """Returns the runs whose data has the episodes that they ask for, and notes the rest."""
    runs = []
    for run in grid.runs:
        data.load(run)  # A file that cannot be read is an error, and no reason to leave a run out.
        try:
            data.episodes(run)
            runs.append(run)
        except InputError as error:
            grid.left_out[f"the runs in which {error}"] = None
    if runs:
        return runs
    if all(reason.endswith("yields no goal") for reason in grid.left_out):
        raise InputError("none of its planners goes with any of its methods")
    raise InputError(f"no run is left, after leaving out {'; and '.join(grid.left_out)}")


def _stored_identity(
    begun: BegunRun, runs: Sequence[EvalOptions], file: SweepFile, data: SweepData
) -> Identity:
    """Returns a stored run's identity. Data and answers match by digest, so they may have moved."""
    was = identity(begun.manifest.options, begun.manifest.uses_model, file)
    digests = {"dataset": begun.manifest.dataset.sha256}
    if begun.manifest.answers:
        digests["answers"] = begun.manifest.answers.sha256
    for name, digest in digests.items():
        same = [getattr(run, name) for run in runs if data.digest(run, name) == digest]
        if was[name] not in same:
            was[name] = same[0] if same else f"{was[name]} with the hash {digest[:12]}".strip()
    return was


def _refuse_changed_options(
    file: SweepFile, new: Sequence[Identity], extra: Sequence[tuple[Identity, BegunRun]]
) -> None:
    """Raises if a new run differs from a stored one only in options that are not axes."""
    for now in new:
        for was, begun in extra:
            changed = [name for name in now if now[name] != was[name]]
            if not any(map(file.is_axis, changed)):
                diff = (f"{name} was {was[name]!r} and is now {now[name]!r}" for name in changed)
                raise InputError(
                    f"cannot resume {file.out / begun.name} with other options: {'; '.join(diff)}. "
                    "To add runs beside it, give the new value in a list; or choose another out"
                )


def _as_begun(run: EvalOptions, begun: BegunRun, root: Path) -> EvalOptions:
    """Returns the run with its stored options, as resuming compares even those with no effect."""
    stored: dict[str, Any] = {"server_scoring": False} | begun.manifest.options
    fixed = {n: stored[n] for n in vars(run).keys() & stored.keys() if n not in folder.FREE_OPTIONS}
    return replace(run, **fixed, out=str(root / begun.name))


def _remarks(
    file: SweepFile, grid: Grid, runs: Sequence[EvalOptions], extra: Sequence[BegunRun]
) -> list[str]:
    remarks = [f"left out {reason}" for reason in grid.left_out]
    if grid.repeats:
        remarks.append(
            "runs that differ only in options that they do not use are made once, "
            f"which saves {grid.repeats}"
        )
    is_seeded = any(run.limit or (run.uses_model and run.temperature) for run in runs)
    if len({run.seed for run in runs}) > 1 and not is_seeded:
        remarks.append("the seeds have nothing to draw: there is no limit and no temperature")
    if extra:
        names = ", ".join(one.name for one in extra)
        remarks.append(f"{file.out} also holds runs that the file does not list: {names}")
    return remarks
