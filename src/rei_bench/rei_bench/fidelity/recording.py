"""Parses episodes that ReAcTree recorded in real AI2-THOR, without using any simulator."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import msgspec

from rei_core import Action, known_types

_COMMAND = re.compile(rf"(go to|{'|'.join(Action)}) (\w+) \((\d+)\)")
_PUT_ON = re.compile(r"You put .* on (\w+) \((\d+)\)")
_SUCCESS = re.compile(r"You (?!are currently|put down failed)")
_BASINS = {"Sink": "SinkBasin", "Bathtub": "BathtubBasin"}

Outcome = Literal["success", "rule", "physical"]


class Recording(msgspec.Struct):
    """One recorded episode. `steps` holds each command with the simulator's reply."""

    trial: str
    success: bool
    steps: list[tuple[str, str]]


class Name(NamedTuple):
    """An object as the recording names it, such as "Drawer (7)"."""

    type: str
    number: int


@dataclass(frozen=True)
class Step:
    """One recorded action on an object, and whether it worked or why it failed."""

    action: Action
    thing: Name
    at: Name | None
    """Where the robot had last gone or, after a successful `put down`, where the object went."""
    outcome: Outcome


def steps_of(recording: Recording) -> Iterator[Step]:
    """Yields the steps that act on an object, leaving out navigation.

    A failure is "rule" if the replies so far explain it, as with a pick-up while the hand is full.
    Any other failure is "physical".
    """
    at = held = None
    opened: set[Name] = set()
    for command, reply in recording.steps:
        if not (match := _COMMAND.fullmatch(command)):
            continue
        thing = _name(match[2], match[3])
        if match[1] == "go to":
            at = thing
            continue
        action, place = Action(match[1]), at
        outcome: Outcome = "success"
        if not _SUCCESS.match(reply):
            shut = at is not None and _starts_closed(at.type) and at not in opened
            by_rule = {
                Action.PICK_UP: held is not None,
                Action.PUT_DOWN: held is None or shut,
                Action.TURN_ON: "already" in reply
                or (thing.type == "Microwave" and thing in opened),
                Action.TURN_OFF: "already" in reply,
                Action.SLICE: held == thing,
                # Unity sometimes calls a drawer closed that it has just opened. That is no rule.
                Action.OPEN: thing in opened,
                Action.CLOSE: "already" in reply and thing not in opened,
            }
            outcome = "rule" if by_rule[action] else "physical"
        elif action is Action.PICK_UP:
            held = thing
        elif action is Action.OPEN:
            opened.add(thing)
        elif action is Action.CLOSE:
            opened.discard(thing)
        elif put := _PUT_ON.match(reply):
            place = _name(put[1], put[2])
        if action is Action.PUT_DOWN:
            held = None
        yield Step(action, thing, place, outcome)


def _name(object_type: str, number: str) -> Name:
    return Name(_BASINS.get(object_type, object_type), int(number))


def _starts_closed(object_type: str) -> bool:
    flags = known_types().get(object_type, frozenset())
    return {"openable", "receptacle"} <= flags and "is_open" not in flags
