"""Executes skills as Unity's actions, with retries where its physics gets in the way."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from rei_sim.thor.unity import Unity

CAMERA_Y = 0.75
TELEPORT_TRIES = 20
_CLOSE_ENOUGH = 1.0
_FRONTS = {"Fridge": 90.0, "Microwave": 0.0}
"""The angle between the object's own rotation and a view of its door, modulo 180 degrees."""
_FRONT_TOLERANCE = 20.0
# These are the moves to make before each retry. Each starts where the one before left the robot, so
# together they search around the starting point.
_NUDGES_TO_PUT = (
    (),
    ("LookUp",) * 2,
    ("LookDown",) * 4,
    ("LookUp", "LookUp", "MoveBack"),
    ("MoveAhead", *("MoveRight",) * 4),
    ("MoveLeft",) * 8,
    ("MoveRight",) * 4,
)
_LOOK_DEGREES = {"LookUp": -15.0, "LookDown": 15.0}
_NUDGES_TO_OPEN = ((), ("MoveBack",), ("MoveBack", "MoveRight"), ("MoveLeft",) * 2)

Cell = dict[str, float]


def approach(unity: Unity, object_id: str, cells: Sequence[Cell]) -> bool:
    """Teleports to the nearest reachable cell that works, facing the object. Returns success."""
    thing = unity.event.get_object(object_id)
    if thing["visible"] and thing["distance"] < _CLOSE_ENOUGH:
        return True
    height = unity.event.metadata["agent"]["position"]["y"]
    for cell in _cells_to_try(thing, cells):
        rise = thing["position"]["y"] - (height + CAMERA_Y)
        # Not quite straight at it, so that what is around it stays in view.
        pitch = -0.9 * math.degrees(math.atan2(rise, _floor_distance(cell, thing)))
        pose = {"x": cell["x"], "y": height, "z": cell["z"], "horizon": pitch}
        if unity.step("TeleportFull", rotation=_bearing(cell, thing), **pose):
            return True
    return False


def open_(unity: Unity, object_id: str) -> bool:
    """Opens an object, and returns success. It moves and retries, as a door can hit the robot."""
    return any(
        unity.step("OpenObject", objectId=object_id) for _ in _nudged(unity, _NUDGES_TO_OPEN)
    )


def put(unity: Unity, held: str, places: Sequence[str]) -> str:
    """Puts the held object in the first place that takes it. Returns that place's id, or ""."""
    for place in places:
        for nudge in _nudged(unity, _NUDGES_TO_PUT):
            if nudge == len(_NUDGES_TO_PUT) - 1:
                unity.step("RotateHand", x=40)
            if unity.step("PutObject", objectId=held, receptacleObjectId=place, forceAction=True):
                return place
    return ""


def _nudged(unity: Unity, nudges: Sequence[Sequence[str]]) -> Iterator[int]:
    """Makes each group of moves in turn, and yields its index so that the caller can retry."""
    for index, moves in enumerate(nudges):
        for move in moves:
            if move in _LOOK_DEGREES:
                _tilt(unity, _LOOK_DEGREES[move])
            else:
                unity.step(move)
        yield index


def _tilt(unity: Unity, degrees: float) -> None:
    """Looks down by an angle as ALFRED does, by teleporting. Unity's own looks snap to 30°."""
    agent = unity.event.metadata["agent"]
    horizon, rotation = round(agent["cameraHorizon"] + degrees, 3), round(agent["rotation"]["y"], 4)
    unity.step("TeleportFull", rotation=rotation, horizon=horizon, **agent["position"])


def _cells_to_try(thing: dict[str, Any], cells: Sequence[Cell]) -> list[Cell]:
    nearest = sorted(cells, key=lambda cell: _floor_distance(cell, thing))[:TELEPORT_TRIES]
    if (front := _FRONTS.get(thing["objectType"])) is None:
        return nearest

    def off_front(cell: Cell) -> bool:
        angle = _bearing(cell, thing) - thing["rotation"]["y"] - front
        return bool(abs(math.remainder(angle, 180)) >= _FRONT_TOLERANCE)

    half = TELEPORT_TRIES // 2
    return sorted(nearest[:half], key=off_front) + nearest[half:]


def _floor_distance(cell: Cell, thing: dict[str, Any]) -> float:
    return math.hypot(thing["position"]["x"] - cell["x"], thing["position"]["z"] - cell["z"])


def _bearing(cell: Cell, thing: dict[str, Any]) -> float:
    """Returns the direction from a cell to an object, in degrees clockwise from Unity's z axis."""
    at = thing["position"]
    return math.degrees(math.atan2(at["x"] - cell["x"], at["z"] - cell["z"])) % 360
