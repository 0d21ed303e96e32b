"""The embedded simulator: AI2-THOR's rules without its physics. It is deterministic."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from statistics import fmean
from typing import Any

from rei_core import Action, Point, Pose, Scene, SceneObject, Skill, SkillResult, rules
from rei_sim.effects import treatment_by

REACH = 1.5
"""How far the robot can see and handle objects, in metres."""
HALF_VIEW = math.radians(45)
"""Half of the robot's horizontal field of view, in radians."""
STAND_OFF = 0.6
"""How far in front of an object the robot stands, in metres."""
SLICES = 6
"""The number of pieces into which an object is sliced."""

_UNKNOWN_DISTANCE = 100.0
"""The distance of an object whose position is unknown, until it is found."""
_STATE_CHANGES = {
    Action.OPEN: {"is_open": True},
    Action.CLOSE: {"is_open": False},
    Action.TURN_ON: {"is_on": True},
    Action.TURN_OFF: {"is_on": False},
}


class EmbeddedSimulator:
    """A `Simulator` in pure Python, with no camera. Call `reset` to give it a room.

    Objects are points, in a tree of what holds what. Distances are measured from the object that
    was last found. Whatever holds that object is at distance 0, so "open the cabinet" opens the one
    that the apple is in, wherever its hinge may be.
    """

    def __init__(self) -> None:
        self.reset(Scene())

    @property
    def scene(self) -> Scene:
        return self._scene

    @property
    def frame(self) -> None:
        return None

    def reset(self, scene: Scene, thor_json: str = "") -> None:
        self._scene = scene
        self._focus: Point | None = Point(scene.robot.x, scene.robot.y, 1.0)
        self._within_reach: set[str] = set()
        points = [thing.position for thing in scene.objects if thing.position] or [self._focus]
        self._centre = fmean(p.x for p in points), fmean(p.y for p in points)
        self._update_visibility()

    def execute(self, skill: Skill) -> SkillResult:
        result = rules.predict_result(self._scene, skill)
        if result.success:
            self._apply(skill.action, self._scene[result.object_id])
        elif skill.action is Action.PUT_DOWN and self._scene.held:
            self._release("", Point(self._focus.x, self._focus.y, 0.0) if self._focus else None)
        self._scene = replace(self._scene, place=rules.place_after(self._scene.place, result))
        self._update_visibility()
        return result

    def close(self) -> None:
        pass

    def _apply(self, action: Action, thing: SceneObject) -> None:
        if action is Action.FIND:
            self._approach(thing)
        elif action is Action.PICK_UP:
            self._update([thing], parent="")
            self._scene = replace(self._scene, held=thing.id)
        elif action is Action.PUT_DOWN:
            self._release(thing.id, thing.position)
        elif action is Action.SLICE:
            self._slice(thing)
        else:
            self._update([thing], **_STATE_CHANGES[action])
            flag, things = treatment_by(self._scene, action, thing)
            if things:
                self._update(things, **{flag: True})

    def _approach(self, thing: SceneObject) -> None:
        scene = self._scene
        holders = list(scene.holders(thing))
        if scene.held in {thing.id, *(holder.id for holder in holders)}:
            return
        self._focus = thing.position
        self._within_reach = {other.id for other in (thing, *holders)}
        if thing.position is None:
            # With no geometry to go by, a faucet is at the sink and contents are within reach.
            pair = ("Faucet", "SinkBasin")
            beside = (
                [o for o in scene.objects if o.base_type in pair] if thing.base_type in pair else []
            )
            self._within_reach |= {other.id for other in (*scene.contents(thing), *beside)}
            return
        # Furniture lines the walls, so the robot comes from the middle of the room.
        x, y, _ = thing.position
        yaw = math.atan2(y - self._centre[1], x - self._centre[0])
        robot = Pose(x - STAND_OFF * math.cos(yaw), y - STAND_OFF * math.sin(yaw), yaw)
        self._scene = replace(scene, robot=robot)

    def _release(self, parent: str, position: Point | None) -> None:
        held = self._scene[self._scene.held]
        moved = [held, *self._scene.contents(held)]
        self._update([held], parent=parent)
        self._update(moved, position=position)
        self._within_reach |= {thing.id for thing in moved}
        self._scene = replace(self._scene, held="")

    def _slice(self, whole: SceneObject) -> None:
        # ALFRED keeps flags by object id, so slices start without any.
        piece = replace(
            whole, sliced=True, sliceable=False, heated=False, cooled=False, cleaned=False
        )
        pieces = [replace(piece, id=f"{whole.id}|{whole.type}Sliced_{n}") for n in range(SLICES)]
        if whole.id in self._within_reach:
            self._within_reach |= {piece.id for piece in pieces}
        others = (thing for thing in self._scene.objects if thing.id != whole.id)
        self._scene = replace(self._scene, objects=(*others, *pieces))

    def _update(self, things: Iterable[SceneObject], **changes: Any) -> None:
        ids = {thing.id for thing in things}
        objects = (replace(o, **changes) if o.id in ids else o for o in self._scene.objects)
        self._scene = replace(self._scene, objects=tuple(objects))

    def _update_visibility(self) -> None:
        """Brings every object's distance and visibility up to date."""
        scene = self._scene
        close = set(self._within_reach)
        if scene.held:
            close |= {scene.held, *(thing.id for thing in scene.contents(scene[scene.held]))}
        objects = []
        for thing in scene.objects:
            if thing.id in close:
                distance, in_view = 0.0, True
            elif thing.position is None or self._focus is None:
                distance, in_view = _UNKNOWN_DISTANCE, False
            else:
                # Never 0, so that the object that was found, and its holders, come first.
                distance = max(round(math.dist(thing.position, self._focus), 3), 0.001)
                in_view = _in_view(scene.robot, thing.position)
            visible = in_view and scene.enclosure(thing) is None
            changed = (distance, visible) != (thing.distance, thing.visible)
            objects.append(_with_view(thing, distance, visible) if changed else thing)
        self._scene = replace(scene, objects=tuple(objects))


@lru_cache(maxsize=8192)
def _with_view(thing: SceneObject, distance: float, visible: bool) -> SceneObject:
    """Returns the object with this distance and visibility.

    It is cached, because a task is played once in each condition, so the same values recur.
    """
    return replace(thing, distance=distance, visible=visible)


def _in_view(robot: Pose, point: Point) -> bool:
    dx, dy = point.x - robot.x, point.y - robot.y
    bearing = math.remainder(math.atan2(dy, dx) - robot.yaw, math.tau)
    return math.hypot(dx, dy) <= REACH and abs(bearing) <= HALF_VIEW
