"""Reads people's instructions for ALFRED's training trials, except for the benchmark's tasks."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from rei_core import Goal, InputError, known_types
from rei_data.formats import read_json
from rei_data.sources import Checkout, Trial, benchmark_trials, read_trial


@dataclass(frozen=True)
class Step:
    """One step of a trial as a person worded it, with the action in ALFRED's expert plan."""

    text: str
    action: str
    thing: str
    """The object type that was picked up or that something was put on. Empty for other actions."""


@dataclass(frozen=True)
class Task:
    """One trial's goal, the object types in its room, and all the text that people wrote for it."""

    folder: str
    goal: Goal
    types: tuple[str, ...]
    instructions: tuple[str, ...]
    steps: tuple[Step, ...]


def read_tasks(checkout: Checkout, excluded: Collection[str] = ()) -> list[Task]:
    """Reads the trials of ALFRED's train split that may be trained on.

    All trials in a folder share a goal and a room. A folder is therefore left out entirely if it
    has one of the benchmark's trials, or a trial named in `excluded`.
    """
    checkout.check()
    held_back = benchmark_trials(checkout).union(excluded)
    folders = {_folder(path) for name, path in checkout.trials.items() if name in held_back}
    tasks = [
        _task(checkout, path)
        for path in checkout.trials.values()
        if path.parents[2].name == "train" and _folder(path) not in folders
    ]
    if not tasks:
        raise InputError(f"{checkout.alfred} has no training trial outside the benchmark's tasks")
    return tasks


def _folder(path: Path) -> str:
    return path.parents[2 if path.parent.name == "pp" else 1].name


def _task(checkout: Checkout, path: Path) -> Task:
    trial = read_trial(path)
    layout = read_json(checkout.layouts / f"{trial.scene.floor_plan}-objects.json", list[str])
    fixed = {name for name in layout if "pickupable" not in known_types().get(name, {"pickupable"})}
    types = tuple(sorted(fixed | {pose.type for pose in trial.scene.object_poses}))
    texts = tuple(str(one.get("task_desc", "")) for one in trial.turk_annotations.anns)
    return Task(_folder(path), trial.goal, types, texts, tuple(_steps(trial)))


def _steps(trial: Trial) -> Iterator[Step]:
    for annotation in trial.turk_annotations.anns:
        for text, step in zip(annotation.get("high_descs", ()), trial.plan.high_pddl, strict=False):
            done = step.planner_action
            located = {
                "PickupObject": done.coordinate_object_id,
                "PutObject": done.coordinate_receptacle_object_id,
            }.get(done.action)
            yield Step(text, done.action, located[0] if located else "")
