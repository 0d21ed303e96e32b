"""The parts of ALFRED's `traj_data.json` that rei reads."""

from pathlib import Path
from typing import Any

import msgspec

from rei_core import Goal, InputError, Point, TaskType
from rei_data.formats.json_files import read_json


class Position(msgspec.Struct):
    x: float
    y: float
    z: float

    @property
    def point(self) -> Point:
        return Point.from_unity(self.x, self.y, self.z)


class ObjectPose(msgspec.Struct, rename="camel"):
    object_name: str
    position: Position
    rotation: Position

    @property
    def type(self) -> str:
        return self.object_name.partition("_")[0]


class Toggle(msgspec.Struct, rename="camel"):
    object_type: str
    is_on: bool


class Room(msgspec.Struct):
    """Everything that AI2-THOR needs to restore a trial's scene."""

    floor_plan: str
    object_poses: list[ObjectPose]
    object_toggles: list[Toggle]
    dirty_and_empty: bool
    init_action: dict[str, Any]


Located = tuple[str, tuple[float, float, float, float, float, float]]
"""A type, and four times its x, x, z, z, y and y."""


class PlannerAction(msgspec.Struct, rename="camel"):
    action: str
    object_id: str = ""
    coordinate_object_id: Located | None = None
    coordinate_receptacle_object_id: Located | None = None


class HighAction(msgspec.Struct):
    planner_action: PlannerAction


class ApiAction(msgspec.Struct, rename="camel"):
    action: str
    object_id: str = ""


class LowAction(msgspec.Struct):
    api_action: ApiAction
    high_idx: int


class Plan(msgspec.Struct):
    high_pddl: list[HighAction]
    low_actions: list[LowAction] = []


class Parameters(msgspec.Struct):
    object_target: str
    parent_target: str = ""
    mrecep_target: str = ""
    toggle_target: str = ""
    object_sliced: bool = False


class Annotations(msgspec.Struct):
    anns: list[dict[str, Any]] = []


class Trial(msgspec.Struct):
    task_type: TaskType
    pddl_params: Parameters
    scene: Room
    plan: Plan
    turk_annotations: Annotations = msgspec.field(default_factory=Annotations)

    @property
    def goal(self) -> Goal:
        wanted = self.pddl_params
        return Goal(
            self.task_type,
            wanted.object_target,
            wanted.parent_target,
            wanted.mrecep_target,
            wanted.toggle_target,
            wanted.object_sliced,
        )


def read_trial(path: Path) -> Trial:
    return read_json(path, Trial)


def point_of(located: Located) -> Point:
    x, _, z, _, y, _ = (number / 4 for number in located[1])
    return Point.from_unity(x, y, z)


def parse_id(object_id: str) -> tuple[str, Point]:
    """The type and position in an id such as `Sink|-01.90|+00.97|-01.50|SinkBasin`."""
    try:
        object_type, x, y, z, *part = object_id.split("|")
        point = Point.from_unity(float(x), float(y), float(z))
    except ValueError:
        raise InputError(f"{object_id!r} is no AI2-THOR object id") from None
    return part[0] if part and part[0].endswith("Basin") else object_type, point


def make_id(object_type: str, point: Point) -> str:
    return "|".join([object_type, *(f"{n:+06.2f}" for n in (-point.y, point.z, point.x))])
