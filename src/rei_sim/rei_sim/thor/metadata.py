"""Converts AI2-THOR's metadata to a `Scene`."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from rei_core import Point, Pose, Scene, SceneObject, known_types

Record = dict[str, Any]


def scene_of(
    metadata: Record, flags: Mapping[str, set[str]], put_in: Mapping[str, str], place: str
) -> Scene:
    """Returns the scene that Unity reports, with the state that Unity does not track.

    Args:
        metadata: The metadata of Unity's last event.
        flags: The ids of the objects that are heated, cooled and cleaned, by flag.
        put_in: For each object that the robot has put down, the id of the receptacle.
        place: The value for `Scene.place`.
    """
    ids = {record["objectId"] for record in metadata["objects"]}
    records = [
        record
        for record in metadata["objects"]
        # Unity still lists an object that has been sliced, though it is invisible. It also lists a
        # sink or bathtub beside its basin, and skills mean the basin.
        if not record.get("isSliced") or _is_slice(record)
        if f"{record['objectId']}|{record['objectType']}Basin" not in ids
    ]
    holders = defaultdict(list)
    for record in records:
        for content in record.get("receptacleObjectIds") or ():
            holders[content].append(record)
    held = next((item["objectId"] for item in metadata["inventoryObjects"]), "")
    objects = []
    for record in records:
        object_id = record["objectId"]
        parent = "" if object_id == held else _parent(record, holders[object_id], put_in)
        treatments = {flag: object_id in members for flag, members in flags.items()}
        objects.append(_object(record, parent, treatments))
    at, turned = metadata["agent"]["position"], metadata["agent"]["rotation"]
    robot = Pose.from_unity(at["x"], at["z"], turned["y"])
    return Scene(tuple(objects), held, place, robot, alfred=True)


def _is_slice(record: Record) -> bool:
    return bool(record["objectType"].endswith(("Sliced", "Cracked")))


def _has_door(record: Record) -> bool:
    """Returns whether an object counts as openable.

    A toilet does not. Its lid opens, but shuts nothing in and stops nothing being put on top.
    """
    shuts_in = "openable" in known_types().get(record["objectType"], ["openable"])
    return bool(record["openable"] and (shuts_in or not record["receptacle"]))


def _object(record: Record, parent: str, treatments: dict[str, Any]) -> SceneObject:
    return SceneObject(
        record["objectId"],
        record["objectType"].removesuffix("Sliced").removesuffix("Cracked"),
        parent,
        Point.from_unity(*(float(record["position"][axis]) for axis in "xyz")),
        float(record["distance"]),
        visible=record["visible"],
        pickupable=record["pickupable"],
        receptacle=record["receptacle"],
        openable=_has_door(record),
        toggleable=record["toggleable"],
        sliceable=record["sliceable"],
        is_open=record["isOpen"],
        is_on=record["isToggled"],
        sliced=_is_slice(record),
        **treatments,
    )


def _parent(record: Record, holders: list[Record], put_in: Mapping[str, str]) -> str:
    """Returns the id of the innermost receptacle that holds an object, or an empty string.

    Unity lists an object in every receptacle whose bounding box it touches.
    """

    def rank(holder: Record) -> tuple[bool, ...]:
        return (
            put_in.get(record["objectId"]) == holder["objectId"],
            holder["pickupable"],
            _has_door(holder),
            holder["objectType"].endswith("Basin"),
        )

    def plausible(holder: Record) -> bool:
        # A bowl and the plate under it list each other.
        mutual = holder["objectId"] in (record.get("receptacleObjectIds") or ())
        return not mutual or holder["position"]["y"] < record["position"]["y"]

    best = max(filter(plausible, holders), key=rank, default=None)
    return best["objectId"] if best else ""
