"""Reads the generator's seeds from ALFRED's trials, a YAML file, or an episode file."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from rei_core import InputError, TaskType
from rei_data.episode import Seed as Seed
from rei_data.episode import Task, evenly
from rei_data.formats import records
from rei_data.formats.episode_file import read_episode_file
from rei_data.formats.json_files import located
from rei_data.formats.seed_file import read_seed_file
from rei_data.sources.alfred import read_trial
from rei_data.sources.checkout import Checkout
from rei_data.sources.rei_bench import benchmark_trials


@dataclass(frozen=True)
class Seeds:
    """The seeds of one source, with the name and the credit that the generated file carries."""

    name: str
    credit: str
    drawn: Iterator[Seed]
    """The seeds in a shuffled order, with one of each task type in turn."""


def is_seed_file(path: Path) -> bool:
    """Returns whether a path has the suffix of a YAML file."""
    return path.suffix.lower() in (".yaml", ".yml")


def read_seeds(path: Path, seed: int = 0, faults: list[str] | None = None) -> Seeds:
    """Opens a REI-Bench checkout, a YAML seed file or an episode file as a source of seeds.

    `seed` is the random seed of their order. `faults` is passed on to `read_seed_file`.
    """
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if path.is_dir():
        credit = "The rooms and tasks are ALFRED's (Shridhar et al. and their crowd workers)."
        return Seeds("ALFRED", credit, _from_alfred(Checkout(path), seed))
    if is_seed_file(path):
        (name, found), credit = read_seed_file(path, faults), ""
    else:
        dataset = read_episode_file(path, need_episodes=False)
        name, credit = dataset.name, ""
        found = [Seed(replace(task, dialogues={}, links={})) for task in dataset.tasks]
    return Seeds(
        name, credit, iter(evenly(found, lambda s: (s.task.goal.task_type, s.task.id), seed))
    )


def _from_alfred(checkout: Checkout, seed: int) -> Iterator[Seed]:
    """Yields the trials of REI-Bench's six task types that the benchmark itself does not use."""
    checkout.check()
    used = benchmark_trials(checkout)
    trials = {name: read_trial(path) for name, path in checkout.trials.items()}
    rooms = checkout.rooms(list(trials.values()), trials)
    names = [
        n for n, t in trials.items() if n not in used and t.task_type is not TaskType.PLACE_TWO
    ]
    for name in evenly(names, lambda name: (trials[name].task_type, name), seed):
        trial = trials[name]
        with located(checkout.trials[name]):
            thor_json = msgspec.json.encode(trial.scene).decode()
            # The scene is converted to a record and back, so that the planner tries exactly the
            # scene that a reader of the generated file will get.
            scene = records.scene_of(records.room_of(name, rooms.scene(trial), thor_json))
            task = Task(name, name, scene, trial.goal, {}, thor_json)
        instructions = (str(one.get("task_desc", "")) for one in trial.turk_annotations.anns)
        yield Seed(task, tuple(filter(str.strip, instructions)))
