"""The parts of ALFRED's `traj_data.json` that rei reads, under ALFRED's own field names."""

from pathlib import Path
from typing import Any

import msgspec

from rei_core import Goal, InputError, Point, TaskType
from rei_data.formats.json_files import read_json


class Position(msgspec.Struct):
    """A vector in Unity's axes, in which y is up."""

    x: float
    y: float
    z: float

    @property
    def point(self) -> Point:
        """The same position in ROS's axes."""
        return Point.from_unity(self.x, self.y, self.z)


class ObjectPose(msgspec.Struct, rename="camel"):
    """Where one movable object starts."""

    object_name: str
    position: Position
    rotation: Position

    @property
    def type(self) -> str:
        """The object's type, such as `Mug` for the name `Mug_1a2b3c4d`."""
        return self.object_name.partition("_")[0]


class Toggle(msgspec.Struct, rename="camel"):
    """Whether the objects of one type start switched on."""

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
"""How an expert plan locates an object: its type, and then x, x, z, z, y and y, each times 4."""


class PlannerAction(msgspec.Struct, rename="camel"):
    """What one high-level step of the expert plan does, such as `PickupObject`."""

    action: str
    object_id: str = ""
    coordinate_object_id: Located | None = None
    coordinate_receptacle_object_id: Located | None = None


class HighAction(msgspec.Struct):
    """One high-level step of the expert plan."""

    planner_action: PlannerAction


class ApiAction(msgspec.Struct, rename="camel"):
    """A command that was sent to AI2-THOR."""

    action: str
    object_id: str = ""


class LowAction(msgspec.Struct):
    """One low-level step of the expert plan, with the index of its high-level step."""

    api_action: ApiAction
    high_idx: int


class Plan(msgspec.Struct):
    """The expert's demonstration, at both levels."""

    high_pddl: list[HighAction]
    low_actions: list[LowAction] = []


class Parameters(msgspec.Struct):
    """The object types of the goal. `mrecep_target` is the movable container."""

    object_target: str
    parent_target: str = ""
    mrecep_target: str = ""
    toggle_target: str = ""
    object_sliced: bool = False


class Annotations(msgspec.Struct):
    """The descriptions of the task that ALFRED's crowd workers wrote."""

    anns: list[dict[str, Any]] = []


class Trial(msgspec.Struct):
    """One ALFRED demonstration.

    `task_type` and `pddl_params` give its goal, `scene` its room, `plan` the expert's steps, and
    `turk_annotations` the instructions that crowd workers wrote for it.
    """

    task_type: TaskType
    pddl_params: Parameters
    scene: Room
    plan: Plan
    turk_annotations: Annotations = msgspec.field(default_factory=Annotations)

    @property
    def goal(self) -> Goal:
        """The trial's goal in rei's terms."""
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
    """Reads a trial from a `traj_data.json`, or from one of REI-Bench's `ann_<n>.json` files.

    Raises:
        InputError: The file cannot be read, or is not a trial.
    """
    return read_json(path, Trial)


def point_of(located: Located) -> Point:
    """Returns the position that an expert plan gives, in ROS's axes."""
    x, _, z, _, y, _ = (number / 4 for number in located[1])
    return Point.from_unity(x, y, z)


def parse_id(object_id: str) -> tuple[str, Point]:
    """Returns the type and the position, in ROS's axes, that an AI2-THOR object id spells out.

    The type of a basin comes last in its id: `Sink|-01.90|+00.97|-01.50|SinkBasin` is a
    `SinkBasin`.

    Raises:
        InputError: The text is not such an id.
    """
    try:
        object_type, x, y, z, *part = object_id.split("|")
        point = Point.from_unity(float(x), float(y), float(z))
    except ValueError:
        raise InputError(f"{object_id!r} is no AI2-THOR object id") from None
    return part[0] if part and part[0].endswith("Basin") else object_type, point


def make_id(object_type: str, point: Point) -> str:
    """Returns an id in AI2-THOR's form, `Type|x|y|z`, for a point in ROS's axes."""
    return "|".join([object_type, *(f"{n:+06.2f}" for n in (-point.y, point.z, point.x))])
