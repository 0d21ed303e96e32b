"""What dialogues are generated from: ALFRED's trials, a YAML file, or an episode file's tasks."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from rei_core import InputError, TaskType, canonical_type, known_types, type_key
from rei_core.yaml_file import Block, key_of, read_yaml
from rei_data import records
from rei_data.alfred import read_trial
from rei_data.benchmark import benchmark_trials
from rei_data.checkout import Checkout
from rei_data.episode import Task, evenly
from rei_data.episode_file import read_episode_file
from rei_data.files import located

_FLAGS = (
    "pickupable",
    "receptacle",
    "openable",
    "toggleable",
    "sliceable",
    "is_open",
    "is_on",
    "sliced",
)
_TRUTH = {"yes": "true", "on": "true", "no": "false", "off": "false"}
_IMPLIED = {
    "target": ("pickupable",),
    "destination": ("receptacle",),
    "container": ("pickupable", "receptacle"),
    "lamp": ("toggleable",),
}


@dataclass(frozen=True)
class Seed:
    task: Task
    """It has no dialogues yet."""
    instructions: tuple[str, ...] = ()
    """Clear wordings of the task, if there are any."""
    descriptions: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Vague ways to refer to the room's things, by type."""


@dataclass(frozen=True)
class Seeds:
    name: str
    credit: str
    drawn: Iterator[Seed]
    """A task of each type in turn."""


def is_seed_file(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


def read_seeds(path: Path, seed: int = 0, faults: list[str] | None = None) -> Seeds:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if path.is_dir():
        credit = "The rooms and tasks are ALFRED's (Shridhar et al. and their crowd workers)."
        return Seeds("ALFRED", credit, _from_alfred(Checkout(path), seed))
    if is_seed_file(path):
        (name, found), credit = _from_yaml(path, faults), ""
    else:
        dataset = read_episode_file(path, need_episodes=False)
        name, credit = dataset.name, ""
        found = [Seed(replace(task, dialogues={}, links={})) for task in dataset.tasks]
    return Seeds(
        name, credit, iter(evenly(found, lambda s: (s.task.goal.task_type, s.task.id), seed))
    )


def _from_alfred(checkout: Checkout, seed: int) -> Iterator[Seed]:
    """The trials of REI-Bench's six types that the benchmark itself does not use."""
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
            # As the file will have it, so that it is this very scene that is tried.
            scene = records.scene_of(records.room_of(name, rooms.scene(trial), thor_json))
            task = Task(name, name, scene, trial.goal, {}, thor_json)
        said = (str(one.get("task_desc", "")) for one in trial.turk_annotations.anns)
        yield Seed(task, tuple(filter(str.strip, said)))


def _from_yaml(path: Path, faults: list[str] | None) -> tuple[str, list[Seed]]:
    top = read_yaml(path)
    with located(f"{path}, line {getattr(top, 'line', 1)}"):
        fit = isinstance(top, Block) and isinstance(top.get("rooms"), Block)
        if not (fit and isinstance(top.get("tasks"), list) and top["tasks"]):
            raise InputError(
                "a seed file has `rooms`, each with a list of things, and a list of `tasks`"
            )
        for key in top.keys() - {"name", "rooms", "tasks"}:
            raise InputError(f"unknown key `{key}`; the keys are name, rooms and tasks")
    seeds: dict[str, Seed] = {}
    for number, entry in enumerate(top["tasks"], start=1):
        task = _block(entry, top.line, "task")
        with located(f"{path}, line {task.line}", faults):
            given = _fields(task)
            only = next(iter(top["rooms"])) if len(top["rooms"]) == 1 else ""
            name, room = (
                str(given.pop("id", f"task-{number}")),
                key_of(str(given.pop("room", only))),
            )
            if room not in top["rooms"]:
                raise InputError(f"`room` must be one of {', '.join(top['rooms'])}")
            if name.casefold() in seeds:
                raise InputError(f"task {name!r} is given twice")
            said = msgspec.convert(given.pop("instruction", ""), records.Text)
            given["task_type"] = str(given.pop("type", given.get("task_type", "place"))).lower()
            goal = msgspec.convert(given, records.GoalRecord, strict=False)
            things, described = _things(top, room)
            scene = records.scene_of(msgspec.convert({"id": room, "objects": things}, records.Room))
            made = Task(name, name, scene, records.goal_of(goal, scene), {})
            seeds[name.casefold()] = Seed(made, (said,) if said else (), described)
    return str(top.get("name") or path.stem), list(seeds.values())


def _things(top: Block, room: str) -> tuple[list[records.Thing], dict[str, tuple[str, ...]]]:
    """A thing that AI2-THOR lacks can do whatever the file has it do."""
    listed = top["rooms"][room]
    if not isinstance(listed, list):
        raise InputError(f"room {room} must be a list of things")
    blocks = [_block(entry, top["rooms"].line, "type") for entry in listed]
    implied = {(type_key(str(block.get("in", ""))), "receptacle") for block in blocks}
    for task in (task for task in top["tasks"] if isinstance(task, Block)):
        implied |= {(type_key(str(task.get(r, ""))), f) for r in _IMPLIED for f in _IMPLIED[r]}
        if _fields(task).get("sliced") == "true":
            implied.add((type_key(str(task.get("target", ""))), "sliceable"))
    things, described = [], {}
    listed_names = {type_key(str(block.get("name") or block.get("type"))) for block in blocks}
    for block in blocks:
        with located(f"room {room}, line {block.line}"):
            given = _fields(block)
            vague = given.pop("descriptions", [])
            vague = msgspec.convert(
                vague.split(",") if isinstance(vague, str) else vague, list[records.Text]
            )
            thing = msgspec.convert(given, records.Thing, strict=False)
            if thing.parent and type_key(thing.parent) not in listed_names:
                raise InputError(
                    f"{thing.type} is in {thing.parent!r}, which the room does not have"
                )
        names = {type_key(thing.type), type_key(thing.name or thing.type)}
        flags = {flag for name, flag in implied if name in names}
        if thing.parent and "receptacle" not in flags:
            flags.add("pickupable")
        for flag in flags if canonical_type(thing.type) not in known_types() else ():
            setattr(thing, flag, getattr(thing, flag) is not False)
        things.append(thing)
        described[canonical_type(thing.type)] = tuple(filter(None, map(str.strip, vague)))
    # What holds a thing may be listed after it.
    holders = {type_key(thing.parent) for thing in things}
    things.sort(
        key=lambda t: bool(t.parent) + (type_key(t.name or t.type) not in holders) * bool(t.parent)
    )
    return things, described


def _block(entry: Any, line: int, key: str) -> Block:
    """A bare name stands for a mapping with only this key."""
    if isinstance(entry, Block):
        return entry
    block = Block({key: entry})
    block.line = line
    return block


def _fields(block: Block) -> dict[str, Any]:
    given = {key: value for key, value in block.items() if value != ""}
    flags = {key: str(given[key]).lower() for key in _FLAGS if key in given}
    return given | {key: _TRUTH.get(text, text) for key, text in flags.items()}
