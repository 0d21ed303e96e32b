"""Reads REI-Bench, from its split file or else from the authors' prepared files."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from rei_core import Dialogue, InputError, Speaker, Turn
from rei_data.episode import CONTEXTS, LEVELS, Dataset, Task, dialogue_of
from rei_data.formats.json_files import located, read_json
from rei_data.sources.alfred import Trial, read_trial
from rei_data.sources.checkout import Checkout

NOTE = "REI-Bench is by Jiang, Zhou and Yang, on ALFRED by Shridhar et al."

# The data's keys put the context first: 1-2 is standard-mixed.
_KEYS = {
    f"{context}-{level}": f"{row}-{column}"
    for row, context in enumerate(CONTEXTS, start=1)
    for column, level in enumerate(LEVELS, start=1)
}
_LINE = re.compile(r"\s*(Alice|Human|Robot):(.*)")


class _Split(msgspec.Struct):
    valid_seen: list[dict[str, Any]]


class _Reference(msgspec.Struct):
    task: str
    repeat_idx: int = 0


@dataclass(frozen=True)
class _Entry:
    trial: str
    repeat: int
    path: Path
    dialogues: dict[str, Dialogue]


def read_rei_bench(
    checkout: Checkout, robot_turns: bool = False, faults: list[str] | None = None
) -> Dataset:
    """Reads every task of a checkout, with its scene and its nine dialogues.

    Args:
        checkout: The authors' repository.
        robot_turns: Whether to keep the robot's lines, which the authors leave out. Prepared files
            are always read without them.
        faults: If this is given, the error of a bad task or dialogue is appended to it, and that
            part is skipped.
    """
    if checkout.split_file.exists():
        entries = list(_from_split(checkout, robot_turns, faults))
    else:
        entries = list(_from_prepared(checkout, faults))
    if not (entries or faults):
        raise InputError(
            f"{checkout.root} holds no dialogue, neither in "
            f"{checkout.split_file.relative_to(checkout.root)} nor in prepared pp/ann_*.json files"
        )
    trials = {path: read_trial(path) for path in dict.fromkeys(entry.path for entry in entries)}
    rooms = checkout.rooms(list(trials.values()))
    tasks: dict[str, Task] = {}
    for entry in sorted(entries, key=lambda entry: (entry.trial, entry.repeat)):
        # Not the task's folder name, which spells out the goal.
        task_id, trial = f"{entry.trial}/{entry.repeat}", trials[entry.path]
        if task_id in tasks:
            raise InputError(f"{checkout.root}: task {task_id} is given twice")
        with located(entry.path):
            thor_json = msgspec.json.encode(trial.scene).decode()
            scene, goal = rooms.scene(trial), trial.goal
        tasks[task_id] = Task(task_id, entry.trial, scene, goal, entry.dialogues, thor_json)
    return Dataset("REI-Bench", NOTE, tuple(tasks.values()))


def benchmark_trials(checkout: Checkout) -> set[str]:
    """Returns the names of the trials that the benchmark uses. No model may be trained on them."""
    if checkout.split_file.exists():
        return {entry.trial for entry in _from_split(checkout, robot_turns=False)}
    return {entry.trial for entry in _from_prepared(checkout)}


def _from_split(
    checkout: Checkout, robot_turns: bool, faults: list[str] | None = None
) -> Iterator[_Entry]:
    for index, raw in enumerate(read_json(checkout.split_file, _Split).valid_seen):
        place = f"{checkout.split_file}, valid_seen[{index}]"
        trial = ""
        with located(place, faults):
            reference = msgspec.convert(raw, _Reference)
            trial = Path(reference.task).name
            if trial not in checkout.trials:
                raise InputError(f"trial {reference.task} is not under {checkout.alfred}")
        if trial not in checkout.trials:
            continue
        dialogues = {}
        for condition, key in _KEYS.items():
            with located(f"{place} ({trial}), the {condition} dialogue", faults):
                lines = _field(raw, f"memory{key}", str).splitlines()
                dialogues[condition] = _dialogue(lines, robot_turns)
        yield _Entry(trial, reference.repeat_idx, checkout.trials[trial], dialogues)


def _from_prepared(checkout: Checkout, faults: list[str] | None = None) -> Iterator[_Entry]:
    for path in checkout.prepared:
        number = path.stem.removeprefix("ann_")
        annotation = _annotation(read_trial(path), int(number)) if number.isdecimal() else None
        if annotation is None:
            continue
        dialogues = {}
        for condition, key in _KEYS.items():
            with located(f"{path}, the {condition} dialogue", faults):
                earlier = _field(annotation, f"robot_human_memory{key}", list[str])
                request = _field(annotation, f"task_desc{key}", str)
                if not _LINE.match(request):
                    # The authors' script puts the clear instruction where a dialogue is missing.
                    raise InputError(f"`task_desc{key}` is not a line of dialogue")
                dialogues[condition] = _dialogue([*earlier, request], robot_turns=False)
        yield _Entry(path.parents[1].name, int(number), path, dialogues)


def _annotation(trial: Trial, number: int) -> dict[str, Any] | None:
    """Returns the annotation that a prepared file is for, if REI-Bench has added to it."""
    annotations = trial.turk_annotations.anns
    for annotation in annotations[number : number + 1] or annotations[:1]:
        if any(key.startswith("robot_human_memory") for key in annotation):
            return annotation
    return None


def _field(record: dict[str, Any], key: str, shape: Any) -> Any:
    if record.get(key) in (None, ""):
        raise InputError(f"`{key}` is missing")
    with located(f"`{key}`"):
        return msgspec.convert(record[key], shape)


def _dialogue(lines: Iterable[str], robot_turns: bool) -> Dialogue:
    """Reads lines as the authors do. Only those with a speaker count, and the last human one is the
    request.
    """
    turns = [
        Turn(Speaker.ROBOT if match[1] == "Robot" else Speaker.HUMAN, match[2].strip())
        for match in map(_LINE.match, lines)
        if match and match[2].strip() and (robot_turns or match[1] != "Robot")
    ]
    while turns and turns[-1].speaker is Speaker.ROBOT:
        turns.pop()
    return dialogue_of(turns)
