"""The embedded simulator: AI2-THOR's rules without its physics. It is deterministic."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from statistics import fmean
from typing import Any

from rei_core import Action, Point, Pose, Scene, SceneObject, Skill, SkillResult, rules
from rei_sim.effects import treated

REACH = 1.5
"""How far the robot sees and handles things, in metres."""
HALF_VIEW = math.radians(45)
STAND_OFF = 0.6
"""How far in front of a thing the robot stands, in metres."""
SLICES = 6

_FAR = 100.0
"""The distance of a thing whose position is unknown, until it is found."""
_SWITCHES = {
    Action.OPEN: {"is_open": True},
    Action.CLOSE: {"is_open": False},
    Action.TURN_ON: {"is_on": True},
    Action.TURN_OFF: {"is_on": False},
}


class EmbeddedSimulator:
    """Objects are points in a tree of what holds what.

    Distances count from the thing that was last found. What holds that thing is at distance 0, so
    that "open the cabinet" opens the one that the apple is in, wherever its hinge may be.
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
        self._spot: Point | None = Point(scene.robot.x, scene.robot.y, 1.0)
        self._at_hand: set[str] = set()
        points = [thing.position for thing in scene.objects if thing.position] or [self._spot]
        self._centre = fmean(p.x for p in points), fmean(p.y for p in points)
        self._look()

    def execute(self, skill: Skill) -> SkillResult:
        result = rules.foresee(self._scene, skill)
        if result.success:
            self._apply(skill.action, self._scene[result.object_id])
        elif skill.action is Action.PUT_DOWN and self._scene.held:
            self._release("", Point(self._spot.x, self._spot.y, 0.0) if self._spot else None)
        self._scene = replace(self._scene, place=rules.place_after(self._scene.place, result))
        self._look()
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
            self._update([thing], **_SWITCHES[action])
            flag, things = treated(self._scene, action, thing)
            if things:
                self._update(things, **{flag: True})

    def _approach(self, thing: SceneObject) -> None:
        scene = self._scene
        holders = list(scene.holders(thing))
        if scene.held in {thing.id, *(holder.id for holder in holders)}:
            return
        self._spot = thing.position
        self._at_hand = {other.id for other in (thing, *holders)}
        if thing.position is None:
            # With no geometry to go by, a faucet is at the sink and contents are within reach.
            pair = ("Faucet", "SinkBasin")
            beside = (
                [o for o in scene.objects if o.base_type in pair] if thing.base_type in pair else []
            )
            self._at_hand |= {other.id for other in (*scene.contents(thing), *beside)}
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
        self._at_hand |= {thing.id for thing in moved}
        self._scene = replace(self._scene, held="")

    def _slice(self, whole: SceneObject) -> None:
        # ALFRED keeps flags by object id, so slices start without any.
        piece = replace(
            whole, sliced=True, sliceable=False, heated=False, cooled=False, cleaned=False
        )
        pieces = [replace(piece, id=f"{whole.id}|{whole.type}Sliced_{n}") for n in range(SLICES)]
        if whole.id in self._at_hand:
            self._at_hand |= {piece.id for piece in pieces}
        others = (thing for thing in self._scene.objects if thing.id != whole.id)
        self._scene = replace(self._scene, objects=(*others, *pieces))

    def _update(self, things: Iterable[SceneObject], **changes: Any) -> None:
        ids = {thing.id for thing in things}
        objects = (replace(o, **changes) if o.id in ids else o for o in self._scene.objects)
        self._scene = replace(self._scene, objects=tuple(objects))

    def _look(self) -> None:
        """Bring every object's distance and visibility up to date."""
        scene = self._scene
        close = set(self._at_hand)
        if scene.held:
            close |= {scene.held, *(thing.id for thing in scene.contents(scene[scene.held]))}
        objects = []
        for thing in scene.objects:
            if thing.id in close:
                distance, in_view = 0.0, True
            elif thing.position is None or self._spot is None:
                distance, in_view = _FAR, False
            else:
                # Never 0, so that what is at hand comes first.
                distance = max(round(math.dist(thing.position, self._spot), 3), 0.001)
                in_view = _in_view(scene.robot, thing.position)
            visible = in_view and scene.enclosure(thing) is None
            changed = (distance, visible) != (thing.distance, thing.visible)
            objects.append(_seen(thing, distance, visible) if changed else thing)
        self._scene = replace(scene, objects=tuple(objects))


@lru_cache(maxsize=8192)
def _seen(thing: SceneObject, distance: float, visible: bool) -> SceneObject:
    """A task is played once in each condition, so the robot stands in the same places again."""
    return replace(thing, distance=distance, visible=visible)


def _in_view(robot: Pose, point: Point) -> bool:
    dx, dy = point.x - robot.x, point.y - robot.y
    bearing = math.remainder(math.atan2(dy, dx) - robot.yaw, math.tau)
    return math.hypot(dx, dy) <= REACH and abs(bearing) <= HALF_VIEW
