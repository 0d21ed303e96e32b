"""Builds a scene from an ALFRED trial.

A trial lists its movable objects but not what holds them, and a layout lists most receptacles but
not their size. The expert plans of all trials in a floor plan fill both gaps: they name receptacles
that the layout lacks, and each pick-up marks a point that lies in a known one.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rei_core import InputError, Point, Pose, Scene, SceneObject, known_types
from rei_data.formats.json_files import located, read_json
from rei_data.sources.alfred import Trial, make_id, parse_id, point_of

NEAR_PICK_UP = 0.6
"""How near to an expert's pick-up an object must be to share its receptacle, in metres."""
HEIGHT_WEIGHT = 3.0
"""How much more it counts that an object is above a pick-up than beside it. Shelves and drawers are
stacked, so a small difference in height often means another receptacle.
"""
DEPTH_WEIGHT = 6.0
"""The same for an object below a pick-up. It is larger, because what lies just under a worktop is
in a drawer.
"""
# AI2-THOR starts with its lamps lit. A trial that needs one off says so.
_LAMPS = {"DeskLamp": True, "FloorLamp": True}
_ON_THE_FLOOR = 0.08
# The skills call the basins "sink" and "bathtub", so the outer parts are left out.
_OUTER_PARTS = ("Sink", "Bathtub")


@dataclass(frozen=True)
class _PickUp:
    """A point at which an expert picked an object up, and the receptacle that it was in."""

    point: Point
    holder: str
    """A fixture's id, or empty for the floor."""


class Rooms:
    """Builds the scenes of some floor plans. Call `learn` for every trial before `scene`."""

    def __init__(self, layouts: Path, names: Iterable[str]) -> None:
        self._fits: set[tuple[str, str]] = set()
        self._plans = {name: _FloorPlan(layouts, name, self._fits) for name in names}

    def learn(self, trial: Trial) -> None:
        """Notes the receptacles and pick-ups that a trial's expert plan reveals."""
        for step in (step.planner_action for step in trial.plan.high_pddl):
            if step.coordinate_object_id and step.coordinate_receptacle_object_id:
                self._fits.add(
                    (step.coordinate_object_id[0], step.coordinate_receptacle_object_id[0])
                )
        if plan := self._plans.get(trial.scene.floor_plan):
            plan.learn(trial)

    def scene(self, trial: Trial) -> Scene:
        """Returns the scene in which a trial starts."""
        return self._plans[trial.scene.floor_plan].scene(trial)


class _FloorPlan:
    """The fixtures of one floor plan, and the pick-ups that experts have made in it."""

    def __init__(self, layouts: Path, name: str, fits: set[tuple[str, str]]) -> None:
        self._fits = fits
        """The pairs of an object type and a receptacle type that occur in any expert plan."""
        types = read_json(layouts / f"{name}-objects.json", list[str])
        self._types = sorted(set(types).difference(_OUTER_PARTS))
        self._fixtures: dict[str, SceneObject] = {}
        self._pick_ups: dict[_PickUp, None] = {}
        path = layouts / f"{name}-openable.json"
        object_ids = read_json(path, dict[str, Any])
        with located(path):
            for object_id in object_ids:
                self._fixture(*parse_id(object_id))

    def learn(self, trial: Trial) -> None:
        for action in (step.api_action for step in trial.plan.low_actions):
            if action.action in ("OpenObject", "ToggleObjectOn"):
                self._fixture(*parse_id(action.object_id))
        moved = set()
        for step in (step.planner_action for step in trial.plan.high_pddl):
            holder = ""
            if place := step.coordinate_receptacle_object_id:
                holder = self._fixture(place[0], point_of(place))
            whole = "|".join(step.object_id.split("|")[:4])
            if step.action == "PickupObject" and step.coordinate_object_id and whole not in moved:
                moved.add(whole)
                self._pick_ups[_PickUp(point_of(step.coordinate_object_id), holder)] = None

    def scene(self, trial: Trial) -> Scene:
        things = dict(self._fixtures)
        for pose in trial.scene.object_poses:
            point = pose.position.point
            object_id = make_id(pose.type, point)
            while object_id in things:
                object_id += "'"
            parent = self._holder(pose.type, point)
            things[object_id] = SceneObject.of_type(
                object_id, pose.type, position=point, parent=parent
            )
        placed = {thing.type for thing in things.values()}
        for name in self._types:
            if name not in placed and "pickupable" not in known_types().get(name, ()):
                things.update((thing.id, thing) for thing in self._unplaced(name))
        lit = _LAMPS | {t.object_type: t.is_on for t in trial.scene.object_toggles}
        objects = (replace(o, is_on=True) if lit.get(o.type) else o for o in things.values())
        return Scene(tuple(objects), robot=_start_pose(trial.scene.init_action), alfred=True)

    def _fixture(self, object_type: str, point: Point) -> str:
        """Returns the id of the fixture at a point, and adds the fixture if it is new.

        A movable receptacle, such as a bowl, is no fixture, and gives an empty id.
        """
        if "pickupable" in known_types().get(object_type, ()):
            return ""
        object_id = make_id(object_type, point)
        if object_id in self._fixtures:
            return object_id
        # A basin's id gives the position of the sink or bathtub, and expert plans give its own.
        tolerance = 1.0 if object_type.endswith("Basin") else 0.03
        distance, known = self._nearest(point, lambda fixture: fixture.type == object_type)
        if distance < tolerance:
            return known
        self._fixtures[object_id] = SceneObject.of_type(object_id, object_type, position=point)
        return object_id

    def _holder(self, object_type: str, point: Point) -> str:
        """Returns the id of the fixture that most likely holds an object, or "" for the floor."""
        nearest = min(
            self._pick_ups, key=lambda seen: _weighted_distance(seen.point, point), default=None
        )
        if nearest and _weighted_distance(nearest.point, point) <= NEAR_PICK_UP:
            return nearest.holder
        distance, holder = self._nearest(
            point, lambda place: (object_type, place.type) in self._fits
        )
        # A cabinet's or a safe's bottom may be as low as the floor.
        in_furniture = distance <= NEAR_PICK_UP and self._fixtures[holder].openable
        return holder if point.z >= _ON_THE_FLOOR or in_furniture else ""

    def _nearest(self, point: Point, wanted: Callable[[SceneObject], bool]) -> tuple[float, str]:
        fixtures = filter(wanted, self._fixtures.values())
        found = ((math.dist(o.position, point), o.id) for o in fixtures if o.position)
        return min(found, default=(math.inf, ""))

    def _unplaced(self, object_type: str) -> list[SceneObject]:
        """Returns objects for a type that the layout lists with no position.

        A faucet is put at each sink, and a stove knob at each burner. Any other type gets one
        object with no position.
        """
        anchor = {"Faucet": "SinkBasin", "StoveKnob": "StoveBurner"}.get(object_type)
        points = [o.position for o in self._fixtures.values() if o.type == anchor and o.position]
        return [
            SceneObject.of_type(make_id(object_type, point), object_type, position=point)
            for point in points
        ] or [SceneObject.of_type(object_type, object_type)]


def _weighted_distance(pick_up: Point, point: Point) -> float:
    weight = DEPTH_WEIGHT if point.z < pick_up.z else HEIGHT_WEIGHT
    return math.hypot(pick_up.x - point.x, pick_up.y - point.y, weight * (pick_up.z - point.z))


def _start_pose(action: dict[str, Any]) -> Pose:
    try:
        return Pose.from_unity(float(action["x"]), float(action["z"]), float(action["rotation"]))
    except (KeyError, TypeError, ValueError):
        raise InputError("`init_action` needs the numbers x, z and rotation") from None
