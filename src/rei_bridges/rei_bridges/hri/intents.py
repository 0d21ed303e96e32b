"""Converts the assistant's requests to ROS4HRI intents."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from rei_core import ActionRequest

UNKNOWN_AGENT = "__unknown_agent__"
DEFERRED = "rei_deferred"
"""A custom intent that wraps a conditional request, since no standard intent has a condition."""

_DEFAULT_PRIORITY, _HIGHEST_PRIORITY = 128, 255

_Step = tuple[str, dict[str, str]]
"""The name of an intent, and its thematic roles, such as "object" and "recipient"."""


class Standard(StrEnum):
    """The intents of hri_actions_msgs that the bridge uses."""

    BRING_OBJECT = "__intent_bring_object__"
    GRAB_OBJECT = "__intent_grab_object__"
    MOVE_TO = "__intent_move_to__"
    PLACE_OBJECT = "__intent_place_object__"
    RAW_USER_INPUT = "__raw_user_input__"
    START_ACTIVITY = "__intent_start_activity__"
    STOP_ACTIVITY = "__intent_stop_activity__"


# Each action has its intent, the role of its target, and the role of its destination.
_ROLES = {
    "go": (Standard.MOVE_TO, "", "goal"),
    "pick_up": (Standard.GRAB_OBJECT, "object", ""),
    "bring": (Standard.BRING_OBJECT, "object", "recipient"),
    "put": (Standard.PLACE_OBJECT, "object", "recipient"),
}
_ACTIVITIES = frozenset("find open close switch_on switch_off clean heat cool cut discard".split())


@dataclass(frozen=True)
class Intent:
    """The fields of an hri_actions_msgs/Intent, with `data` not yet encoded as JSON."""

    name: str
    data: dict[str, Any]
    source: str = UNKNOWN_AGENT
    confidence: float = 1.0
    priority: int = _DEFAULT_PRIORITY


def stop_intent(instruction_id: str, reason: str) -> Intent:
    """Returns the standard intent to stop. It has no `object`, so it stops any activity."""
    data = {"other_data": {"instruction_id": instruction_id, "reason": reason}}
    return Intent(Standard.STOP_ACTIVITY, data, priority=_HIGHEST_PRIORITY)


def intents_for(
    requests: Sequence[ActionRequest], instruction_id: str, person: str, confidence: float
) -> list[Intent]:
    """Returns an intent for each target of each request, in the order in which to do them."""
    source, condition, intents = person or UNKNOWN_AGENT, "", []
    confidence = confidence if 0 <= confidence <= 1 else 1.0
    for request in requests:
        # A request that follows a conditional one inherits its condition.
        condition = request.condition.strip() or condition
        details = {"instruction_id": instruction_id, "text": request.text}
        extra = {"source": request.source, "count": request.count, "missing": request.missing}
        other = {"other_data": details | {key: value for key, value in extra.items() if value}}
        for name, roles in _steps(request):
            if condition:
                later = {"condition": condition, "then": {"intent": name, "data": roles}}
                intents.append(Intent(DEFERRED, later | other, source, confidence))
            else:
                intents.append(Intent(name, roles | other, source, confidence))
    return intents


def _steps(request: ActionRequest) -> list[_Step]:
    """Returns a request's intents. One that fits no standard intent is passed on as raw text."""
    as_words: list[_Step] = [(Standard.RAW_USER_INPUT, {"input": request.text})]
    if request.action in _ROLES:
        name, target_role, destination_role = _ROLES[request.action]
        fixed = {}
    elif request.action in _ACTIVITIES:
        name, target_role, destination_role = Standard.START_ACTIVITY, "target", ""
        fixed = {"object": request.action}
    else:
        return as_words
    targets, destinations = request.target, request.destination
    if request.action == "bring" and not destinations:
        # The recipient may not be the speaker: "give it to Tom" has no id if Tom is not tracked.
        destinations = (UNKNOWN_AGENT,)
    lacks_target = bool(target_role and not targets)
    lacks_destination = bool(destination_role and not destinations)
    # `missing` does not say which role each name had, so only a single name can be assigned, to a
    # single empty role.
    empty_roles = lacks_target + lacks_destination
    if empty_roles != len(request.missing) or empty_roles > 1 or len(destinations) > 1:
        return as_words
    targets = request.missing if lacks_target else targets
    destinations = request.missing if lacks_destination else destinations
    place = {destination_role or "goal": destinations[0]} if destinations else {}
    things = [{target_role: target} for target in targets] if target_role else [{}]
    return [(name, fixed | thing | place) for thing in things]
