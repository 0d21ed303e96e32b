"""Few-shot prompts, with a fixed set of examples or with those most like the request."""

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

SHOWN = (1, 3)
"""How many examples of the second likest kind of task are shown, and then of the likest."""
_TWO_THINGS = "<two things>"
_PLANNERS = ("saycan", "dag", "hpe", "llmp")
_DOOR_HINT = re.compile(r"1\. find the (.+)\n\(it (is in .+)\)\n2\. (.+)\n3\. (.+)")


class Example(NamedTuple):
    task: str
    answers: dict[str, str]
    """By planner."""


def planning_prompt(planner: str, request: Request, room: Scene | None) -> Prompt:
    """What is the same for every task comes first, so that its cache lasts.

    The room is listed before the examples, since a small model strays if it stands between them
    and the task. Without a room, none is listed.
    """
    return _prompt(planner, request, (_cast(0, 0, 0), *most_like(request.text, room)), room)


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
    """For HPE. Each verb has examples of its own, and so a cache of its own."""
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
    """Kinds rank by how many of their cues the text has, and a kind's wordings by shared words."""
    wanted, kinds = _terms(text, room), _read("examples.toml")
    # Of kinds that tie, the plainer ones come first in the file.
    ranked = sorted(range(1, len(kinds)), key=lambda n: -len(wanted.intersection(kinds[n]["cues"])))
    examples = []
    for kind, count in zip(ranked[1::-1], SHOWN, strict=True):
        wordings = (set(re.findall(r"\b[a-z]+\b(?!})", t.lower())) for t in kinds[kind]["tasks"])
        shares = [len(words & wanted) / len(words | wanted) for words in wordings]
        likest = sorted(range(len(shares)), key=shares.__getitem__)[-count:]
        examples += [_cast(kind, task, turn) for turn, task in enumerate(likest)]
    return examples


@cache
def _read(name: str) -> list[dict[str, Any]]:
    text = (files("rei_planner") / "data" / name).read_text("utf-8")
    return list(tomllib.loads(text)["example"])


def _cast(number: int, task: int, turn: int) -> Example:
    kind = _read("examples.toml")[number]
    return _filled(kind, kind["tasks"][task], kind["casts"][turn % len(kind["casts"])])


def _filled(kind: dict[str, Any], task: str, things: dict[str, str]) -> Example:
    symbols = {slot: name.replace(" ", "-") for slot, name in things.items()}
    answers = {p: kind[p].format_map(symbols if p == "llmp" else things) for p in _PLANNERS}
    return Example(task.format_map(things), answers)


def _terms(text: str, room: Scene | None) -> set[str]:
    """The text's words but for the names of things, unless one is a verb: "microwave the egg"."""
    things = room.objects if room else [SceneObject.of_type(name, name) for name in known_types()]
    movable = {spoken(t.type): t.pickupable for t in things if "lamp" not in spoken(t.type).split()}
    names = "|".join(map(re.escape, sorted(movable, key=len, reverse=True))) or "(?!)"
    noun, text = re.compile(rf"\b({names})\b(?! (?:a|an|the|it)\b)"), text.lower()
    terms = set(re.findall(r"[a-z]+", noun.sub(" ", text)))
    if len({name for name in noun.findall(text) if movable[name]}) > 1:
        terms.add(_TWO_THINGS)
    return terms
