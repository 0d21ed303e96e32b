"""Builds few-shot prompts, with fixed examples or with those most like the request.

data/examples.toml has an entry for each kind of task. An entry has several wordings (`tasks`), each
planner's answer, and sets of objects (`casts`) that fill the slots of both.
"""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from rei_core import Scene, SceneObject, known_types, spoken
from rei_lm import Message, Prompt
from rei_planner.prompting.methods import task_text, wording
from rei_planner.protocol import Request

EXAMPLES_PER_KIND = (1, 3)
"""How many examples are shown of the second most similar kind of task, and of the most similar."""
_TWO_THINGS = "<two things>"
_PLANNERS = ("saycan", "dag", "hpe", "llmp")
_DOOR_HINT = re.compile(r"1\. find the (.+)\n\(it (is in .+)\)\n2\. (.+)\n3\. (.+)")


class Example(NamedTuple):
    """An example task, with what each planner's model should answer."""

    task: str
    answers: dict[str, str]
    """The answers, by the planner's name."""


def planning_prompt(planner: str, request: Request, room: Scene | None) -> Prompt:
    """Returns a planner's prompt under rei's protocol. If `room` is None, no objects are listed.

    What is the same for every task comes first, so that the model's cache of it stays valid. The
    room is listed before the similar examples, because a small model strays from their form if the
    list stands between them and the task.
    """
    return _prompt(planner, request, (_example(0, 0, 0), *most_like(request.text, room)), room)


def fixed_prompt(planner: str, request: Request) -> Prompt:
    """Returns the prompt of the paper's protocol, in which only the last message varies."""
    return _prompt(planner, request, fixed_examples(), None)


def _prompt(
    planner: str, request: Request, examples: Sequence[Example], room: Scene | None
) -> Prompt:
    messages = [Message("system", f"{wording()[planner]}\n\n{request.preface}".strip())]
    for example in examples:
        messages += (
            Message("user", f"Task: {example.task}"),
            Message("assistant", example.answers[planner]),
        )
        if room and len(messages) == 3:
            messages += (
                Message("user", wording()["room"] + ", ".join(map(spoken, room.types))),
                Message("assistant", "Noted."),
            )
    return Prompt((*messages, Message("user", task_text(request))), "", planner)


def executor_prompt(subgoal: str) -> Prompt:
    """Returns the prompt of HPE's executor. Each verb has its own examples and its own cache."""
    verb, messages = subgoal.split()[0], [Message("system", wording()["executor"])]
    for example in _read("executor.toml"):
        for cast in example["casts"] if example["subgoal"].split()[0] == verb else ():
            asked, steps = (example[key].format(*cast) for key in ("subgoal", "steps"))
            messages += Message("user", f"Subgoal: {asked}"), Message("assistant", steps)
    return Prompt((*messages, Message("user", f"Subgoal: {subgoal}")), "", f"hpe.{verb}")


def fixed_executor_prompt(subgoal: str) -> Prompt:
    """Returns HPE's prompt under the paper's protocol, with the same examples for every verb."""
    # Without affordances, only a step that fails tells of a closed door.
    failing = r"1. find the \1\n2. \4\n(failed: the \1 \2)\n3. \3\n4. \4"
    messages = [Message("system", wording()["executor"])]
    for example in _read("executor.toml"):
        for cast in example["casts"][:2]:
            asked, steps = (example[key].format(*cast) for key in ("subgoal", "steps"))
            steps = _DOOR_HINT.sub(failing, steps)
            messages += Message("user", f"Subgoal: {asked}"), Message("assistant", steps)
    return Prompt((*messages, Message("user", f"Subgoal: {subgoal}")), "", "hpe.executor")


@cache
def fixed_examples() -> tuple[Example, ...]:
    """Returns the examples that the paper's protocol shows with every task."""
    kinds = {task: kind for kind in _read("examples.toml") for task in kind["tasks"]}
    return tuple(
        _filled(kinds[one["task"]] if "cast" in one else one, one["task"], one.get("cast", {}))
        for one in _read("paper.toml")
    )


def most_like(text: str, room: Scene | None) -> list[Example]:
    """Returns the examples that are most similar to a request, with the most similar one last.

    Kinds of task are ranked by how many of their cue words the text has. The wordings of a kind are
    ranked by the share of words that they have in common with it.
    """
    wanted, kinds = _terms(text, room), _read("examples.toml")
    # Of kinds that tie, the plainer ones come first in the file.
    ranked = sorted(range(1, len(kinds)), key=lambda n: -len(wanted.intersection(kinds[n]["cues"])))
    examples = []
    for kind, count in zip(ranked[1::-1], EXAMPLES_PER_KIND, strict=True):
        wordings = (set(re.findall(r"\b[a-z]+\b(?!})", t.lower())) for t in kinds[kind]["tasks"])
        overlaps = [len(words & wanted) / len(words | wanted) for words in wordings]
        most_similar = sorted(range(len(overlaps)), key=overlaps.__getitem__)[-count:]
        examples += [_example(kind, task, turn) for turn, task in enumerate(most_similar)]
    return examples


@cache
def _read(name: str) -> list[dict[str, Any]]:
    text = (files("rei_planner") / "data" / name).read_text("utf-8")
    return list(tomllib.loads(text)["example"])


def _example(number: int, task: int, turn: int) -> Example:
    """Returns one wording of one kind of task, filled with one of its sets of objects."""
    kind = _read("examples.toml")[number]
    return _filled(kind, kind["tasks"][task], kind["casts"][turn % len(kind["casts"])])


def _filled(kind: dict[str, Any], task: str, things: dict[str, str]) -> Example:
    symbols = {slot: name.replace(" ", "-") for slot, name in things.items()}
    answers = {p: kind[p].format_map(symbols if p == "llmp" else things) for p in _PLANNERS}
    return Example(task.format_map(things), answers)


def _terms(text: str, room: Scene | None) -> set[str]:
    """Returns the words of a text without the names of objects, which say nothing of the task.

    A name stays if it is used as a verb, as in "microwave the egg", and so do those of lamps.
    `_TWO_THINGS` is added if the text names several movable objects.
    """
    things = room.objects if room else [SceneObject.of_type(name, name) for name in known_types()]
    movable = {spoken(t.type): t.pickupable for t in things if "lamp" not in spoken(t.type).split()}
    names = "|".join(map(re.escape, sorted(movable, key=len, reverse=True))) or "(?!)"
    noun, text = re.compile(rf"\b({names})\b(?! (?:a|an|the|it)\b)"), text.lower()
    terms = set(re.findall(r"[a-z]+", noun.sub(" ", text)))
    if len({name for name in noun.findall(text) if movable[name]}) > 1:
        terms.add(_TWO_THINGS)
    return terms
