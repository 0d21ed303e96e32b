"""Locates the files in a checkout of the REI-Bench authors' repository."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rei_core import InputError
from rei_data.formats.json_files import located
from rei_data.sources.alfred import Trial, read_trial
from rei_data.sources.floor_plan import Rooms


@dataclass(frozen=True)
class Checkout:
    """A folder that is laid out like the REI-Bench repository, with ALFRED's trials in it."""

    root: Path
    """The top folder of the repository."""

    @property
    def split_file(self) -> Path:
        """The file that lists the benchmark's tasks with their dialogues."""
        return self.root / "data/rei_bench/splits/rei_bench.json"

    @property
    def alfred(self) -> Path:
        """The folder of ALFRED's trials."""
        return self.root / "data/raw/alfred/json_2.1.0"

    @property
    def layouts(self) -> Path:
        """The folder of ALFRED's floor plans."""
        return self.root / "alfred/gen/layouts"

    def check(self) -> None:
        """Raises `InputError` if the folder of the trials or that of the layouts is missing."""
        for folder, content in ((self.alfred, "ALFRED's trials"), (self.layouts, "the layouts")):
            if not folder.is_dir():
                raise InputError(
                    f"{self.root} is not a complete REI-Bench checkout: "
                    f"{content} belong in {folder.relative_to(self.root)}"
                )

    @cached_property
    def prepared(self) -> list[Path]:
        """The authors' `<task>/<trial>/pp/ann_<n>.json` files."""
        return sorted(self.alfred.glob("*/*/pp/ann_*.json"))

    @cached_property
    def trials(self) -> dict[str, Path]:
        """The file of each trial, by its name. It is ALFRED's own, or else a prepared one."""
        found = {path.parents[1].name: path for path in self.prepared}
        for pattern in ("*/*/traj_data.json", "*/*/*/traj_data.json"):
            for path in self.alfred.glob(pattern):
                # ALFRED's test splits have neither a task folder nor an expert plan.
                if not path.parents[1].name.startswith("tests_"):
                    found[path.parent.name] = path
        return dict(sorted(found.items()))

    def rooms(self, trials: list[Trial], read: Mapping[str, Trial] | None = None) -> Rooms:
        """Returns the floor plans of these trials, completed from every trial in the checkout.

        Args:
            trials: The trials whose scenes will be asked for.
            read: Trials that the caller has read already, by name, so that they are not read again.
        """
        rooms = Rooms(self.layouts, sorted({trial.scene.floor_plan for trial in trials}))
        for name, path in self.trials.items():
            trial = (read or {}).get(name) or read_trial(path)
            with located(path):
                rooms.learn(trial)
        return rooms

    def fingerprint(self) -> list[tuple[str, int, int]]:
        """Returns the path, size and modification time of each file that a reader uses."""
        paths = {self.split_file, *self.prepared, *self.trials.values(), *self.layouts.iterdir()}
        stats = ((os.fspath(path), path.stat()) for path in paths if path.exists())
        return sorted((name, stat.st_size, stat.st_mtime_ns) for name, stat in stats)
