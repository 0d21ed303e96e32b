"""AI2-THOR 2.1.0 as a `Simulator`."""

import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from rei_core import (
    Action,
    Failure,
    InfrastructureError,
    InputError,
    Scene,
    Skill,
    SkillResult,
    rules,
)
from rei_sim.effects import treatment_by
from rei_sim.protocol import Frame
from rei_sim.thor import motions
from rei_sim.thor.metadata import scene_of
from rei_sim.thor.unity import Unity

_PLAIN_ACTIONS = {
    Action.PICK_UP: "PickupObject",
    Action.CLOSE: "CloseObject",
    Action.TURN_ON: "ToggleObjectOn",
    Action.TURN_OFF: "ToggleObjectOff",
    Action.SLICE: "SliceObject",
}


class ThorSimulator:
    """Executes skills in AI2-THOR, after checking them against the same rules as the embedded one.

    Unity starts at the first `reset`. If it crashes or hangs, the next `reset` starts it again.
    """

    _place: str

    def __init__(self, build: Path, timeout: float) -> None:
        self._build = build
        self._timeout = timeout
        self._current: Unity | None = None
        self._closed = False
        self._clear_episode()

    @property
    def scene(self) -> Scene:
        return self._scene

    @property
    def frame(self) -> Frame | None:
        image = self._unity.event.frame
        if image is None:
            return None
        return Frame(image.shape[0], image.shape[1], image[..., :3].tobytes())

    def reset(self, scene: Scene, thor_json: str = "") -> None:
        if not thor_json:
            raise InputError("this episode has no AI2-THOR scene")
        self._clear_episode()
        if not (self._current and self._current.running):
            self._current = Unity(self._build, self._timeout)
            if self._closed:
                self._current.close()
            self._unity.start()
        self._restore(json.loads(thor_json))
        self._observe()

    def execute(self, skill: Skill) -> SkillResult:
        result = rules.predict_result(self._scene, skill)
        # Stepping back, which open does, may also bring a door into view.
        if result.success or (skill.action, result.failure) == (Action.OPEN, Failure.NOT_VISIBLE):
            result = self._attempt(result)
        if skill.action is Action.PUT_DOWN and not result.success and self._scene.held:
            self._unity.step("DropHandObject", forceAction=True)
        self._place = rules.place_after(self._place, result)
        self._observe()
        if result.success and skill.action in (Action.CLOSE, Action.TURN_ON):
            flag, things = treatment_by(self._scene, skill.action, self._scene[result.object_id])
            for thing in things:
                self._flags[flag].add(thing.id)
            self._observe()
        return result

    def close(self) -> None:
        self._closed = True
        if self._current:
            self._current.close()

    @property
    def _unity(self) -> Unity:
        if not (self._current and self._current.running):
            raise InfrastructureError("Unity is not running")
        return self._current

    def _clear_episode(self) -> None:
        self._scene = Scene()
        self._place = ""
        self._flags: dict[str, set[str]] = defaultdict(set)
        self._put_in: dict[str, str] = {}
        self._cells: list[motions.Cell] = []

    def _restore(self, room: dict[str, Any]) -> None:
        """Sets the room up with the same steps as ALFRED does."""
        unity = self._unity

        def require(action: str, **arguments: Any) -> None:
            if not unity.step(action, **arguments):
                cause = unity.event.metadata["errorMessage"]
                raise InfrastructureError(f"cannot restore {room['floor_plan']}: {action}: {cause}")

        unity.load(room["floor_plan"])
        # Without the object image the client refuses to open and close things.
        require(
            "Initialize",
            gridSize=0.25,
            cameraY=motions.CAMERA_Y,
            renderImage=True,
            renderObjectImage=True,
            makeAgentsVisible=False,
        )
        # ALFRED does not check the other steps' success, so its scenes may restore without it.
        if room["object_toggles"]:
            unity.step("SetObjectToggles", objectToggles=room["object_toggles"])
        if room["dirty_and_empty"]:
            unity.step("SetStateOfAllObjects", StateChange="CanBeDirty", forceAction=True)
            unity.step("SetStateOfAllObjects", StateChange="CanBeFilled", forceAction=False)
        unity.step("SetObjectPoses", objectPoses=room["object_poses"])
        require("GetReachablePositions")
        self._cells = unity.event.metadata["actionReturn"]
        unity.step(**room["init_action"])

    def _attempt(self, predicted: SkillResult) -> SkillResult:
        """Has Unity execute a skill, given the result that the rules predict for it."""
        unity, skill, object_id = self._unity, predicted.skill, predicted.object_id
        if skill.action is Action.FIND:
            worked = motions.approach(unity, object_id, self._cells)
        elif skill.action is Action.OPEN:
            worked = motions.open_(unity, object_id)
        elif skill.action is Action.PUT_DOWN:
            places = [
                place.id for place in rules.instances(self._scene, skill)[:2] if not place.closed
            ]
            object_id = self._put_in[self._scene.held] = motions.put(
                unity, self._scene.held, places
            )
            worked = bool(object_id)
        else:
            worked = unity.step(_PLAIN_ACTIONS[skill.action], objectId=object_id)
        if worked:
            return SkillResult(skill, object_id=object_id)
        if not predicted.success:
            return predicted
        dropped = ", so it was dropped" if skill.action is Action.PUT_DOWN else ""
        return replace(
            predicted, failure=Failure.PHYSICAL, message=f"something was in the way{dropped}"
        )

    def _observe(self) -> None:
        self._scene = scene_of(self._unity.event.metadata, self._flags, self._put_in, self._place)
