"""A labelled dialogue, and the marked-up text from which one is made."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from rei_core import Goal, InputError, Speaker, TaskType, Turn
from rei_tocc.grounded.case import AS_SAID, ROLES, UNKNOWN, Case, Expression
from rei_tocc.grounded.words import Span, tidy

_MARK = re.compile(r"\[([^|\]]+)\|(\w)\|([^\]]*)\]|([{}])")
_ROLES = {role[0]: role for role in ROLES}


@dataclass
class Example:
    case: Case
    act: str
    task: TaskType | None = None
    sliced: bool = False
    request: Span | None = None
    expressions: dict[Expression, list[int]] = field(default_factory=dict)
    """Each with the things that it may mean, or with none where that is not known."""
    roles: dict[str, list[int]] = field(default_factory=dict)
    """The same for the roles of the task."""
    fully_marked: bool = True
    """False where the request may have an expression that is not marked."""


def from_markup(
    turns: Sequence[Turn],
    names: Sequence[str],
    act: str,
    task: TaskType | None = None,
    goal: Goal | None = None,
) -> Example:
    """data/README.md describes the marks. A referent that is not in `names` is taken as said."""
    plain, marks = [], []
    for number, turn in enumerate(turns):
        source, text, end = tidy(turn.text), "", 0
        for match in _MARK.finditer(source):
            text += source[end : match.start()]
            marks.append((number, len(text), len(text) + len(match[1] or ""), match))
            text, end = text + (match[1] or ""), match.end()
        text += source[end:]
        if text != tidy(text) or not text or set(text) & set("[]{}|"):
            raise InputError(f"bad marks in {source!r}")
        plain.append(Turn(turn.speaker, text))
    example = Example(Case(plain, names), act, task, bool(goal and goal.sliced))
    words = example.case.transcript.words

    def span(turn: int, start: int, end: int) -> Span:
        inside = [
            i for i, w in enumerate(words) if w.turn == turn and start < w.end and w.start < end
        ]
        if not inside:
            raise InputError(f"marks round nothing in {turns[turn].text!r}")
        return inside[0], inside[-1] + 1

    def referents(text: str) -> list[int]:
        listed = (name.strip() for name in text.split("/") if name)
        return [UNKNOWN if n == "?" else names.index(n) if n in names else AS_SAID for n in listed]

    braces = [(turn, start) for turn, start, _, match in marks if match[4]]
    if len(braces) != 2 * (act == "request") or plain[-1].speaker is not Speaker.HUMAN:
        raise InputError(f"a request, and nothing else, has one pair of braces: {turns[-1].text!r}")
    if braces:
        example.request = span(*braces[0], braces[1][1])
    for number, start, end, match in marks:
        if match[1]:
            example.expressions[Expression(span(number, start, end), _ROLES[match[2]])] = referents(
                match[3]
            )
    for role in task.roles if task else ():
        spoken_for = example.case.speaks_for(role, list(example.expressions))
        found = referents(getattr(goal, role)) if goal else example.expressions.get(spoken_for)
        example.roles[role] = found or [UNKNOWN]
    return example
