"""A room and the state of everything in it."""

import dataclasses
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

from rei_core.domain.names import known_types, type_key
from rei_core.errors import InputError

MAX_OBJECTS = 1000
"""The most objects in an episode file's room, and the most object types that a resolver accepts."""


class Point(NamedTuple):
    """A position in metres, in ROS's axes with z up."""

    x: float
    y: float
    z: float

    @classmethod
    def from_unity(cls, x: float, y: float, z: float) -> Self:
        """Converts a position from AI2-THOR's axes, which are left-handed with y up."""
        return cls(z, -x, y)


@dataclass(frozen=True, slots=True)
class Pose:
    """The robot's place on the floor: `x` and `y` in metres, and `yaw` in radians anticlockwise."""

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0

    @classmethod
    def from_unity(cls, x: float, z: float, degrees: float) -> Self:
        """Converts a position and a clockwise heading in degrees from AI2-THOR's axes."""
        return cls(z, -x, -math.radians(degrees))


class Ray(NamedTuple):
    """The line along which someone points. It starts at `origin`, and goes on through `toward`."""

    origin: Point
    toward: Point


@dataclass(frozen=True, slots=True)
class Person:
    """Someone in the room."""

    id: str
    """An id that is unique among the people and the objects of the scene."""
    name: str = ""
    """What the person is called, such as "Mina" or "Dad". It may be empty."""
    position: Point | None = None
    """The position of the head, if it is known."""
    facing: tuple[float, float] | None = None
    """The x and y of the direction that the person faces, if it is known."""


@dataclass(frozen=True, slots=True)
class SceneObject:
    """One object in a room. Only `id` and `type` are required.

    The flags from `pickupable` to `sliceable` say what can be done with the object, and those from
    `is_open` to `sliced` give its current state.
    """

    id: str
    """An id that is unique in the scene."""
    type: str
    """What the object is, such as "Potato" or "pill organiser"."""
    parent: str = ""
    """The id of the object that it is in or on. It is empty if there is none, or it is unknown."""
    position: Point | None = None
    distance: float = 0.0
    """Metres from the robot. Other things being equal, a skill takes the nearest object."""
    visible: bool = False
    """Whether it is in view, near enough to handle, and not inside something closed."""
    pickupable: bool = False
    receptacle: bool = False
    """Whether other objects can be put in or on it."""
    openable: bool = False
    toggleable: bool = False
    sliceable: bool = False
    is_open: bool = False
    is_on: bool = False
    heated: bool = False
    cooled: bool = False
    cleaned: bool = False
    sliced: bool = False
    """Whether it is a slice of an object of its type."""
    attributes: tuple[str, ...] = ()
    """Words with which perception describes it, such as "red" and "empty"."""
    supertype: str = ""
    """Another type that it also has, such as Mug for "red mug", or Faucet for "tap"."""

    @classmethod
    def of_type(cls, object_id: str, object_type: str, **fields: Any) -> Self:
        """Returns an object with the flags that AI2-THOR gives its type, and with `fields` set."""
        flags: dict[str, Any] = dict.fromkeys(known_types().get(object_type, ()), True)
        return cls(object_id, object_type, **(flags | fields))

    @property
    def closed(self) -> bool:
        """Whether it can be opened, and is not open."""
        return self.openable and not self.is_open

    @property
    def base_type(self) -> str:
        """The type that decides how it behaves: `supertype` if it has one, or else `type`."""
        return self.supertype or self.type


OBJECT_FIELDS = tuple(
    field.name
    for field in dataclasses.fields(SceneObject)
    if field.name not in ("position", "attributes", "supertype")
)
"""The fields that are copied unchanged between `SceneObject` and its message."""


@dataclass(frozen=True)
class Scene:
    """A room at one moment."""

    objects: tuple[SceneObject, ...] = ()
    """The objects. They are sorted by type and id, so that their order cannot hint at an answer."""
    held: str = ""
    """The id of the object in the robot's hand, or an empty string."""
    place: str = ""
    """The type of object on which `put down` would put the held object. `find` sets it."""
    robot: Pose = Pose()
    people: tuple[Person, ...] = ()
    robot_located: bool = False
    """Whether `robot` is the robot's real pose, and not just the default."""
    origins: tuple[tuple[str, str], ...] = ()
    """Pairs of ids: each object that was seen to move, and what it was last taken from."""
    alfred: bool = False
    """Whether it is one of ALFRED's rooms, in which goals are judged as ALFRED judges them."""

    def __post_init__(self) -> None:
        ordered = tuple(sorted(self.objects, key=lambda thing: (thing.type, thing.id)))
        object.__setattr__(self, "objects", ordered)

    @classmethod
    def of_names(cls, names: Iterable[str]) -> Self:
        """Returns a scene with one object for each name, which is both its id and its type.

        Names that spell the same type give one object. Raises `InputError` if there are more than
        `MAX_OBJECTS` names.
        """
        things = [SceneObject(name, name) for name in names if type_key(name)]
        if len(things) > MAX_OBJECTS:
            raise InputError(f"there are {len(things)} objects; the limit is {MAX_OBJECTS}")
        return cls(tuple({type_key(thing.type): thing for thing in things}.values()))

    @cached_property
    def _by_id(self) -> dict[str, SceneObject]:
        return {thing.id: thing for thing in self.objects}

    @cached_property
    def _by_type(self) -> dict[str, list[SceneObject]]:
        found: dict[str, list[SceneObject]] = {}
        for thing in self.objects:
            for key in {type_key(thing.type), type_key(thing.base_type)}:
                found.setdefault(key, []).append(thing)
        return found

    def get(self, object_id: str) -> SceneObject | None:
        """Returns the object with this id, or None where `scene[object_id]` would raise."""
        return self._by_id.get(object_id)

    def __getitem__(self, object_id: str) -> SceneObject:
        return self._by_id[object_id]

    @property
    def types(self) -> list[str]:
        """The types of the objects, sorted and without repeats."""
        return list(dict.fromkeys(thing.type for thing in self.objects))

    def of_type(self, name: str) -> list[SceneObject]:
        """Returns the objects whose type or supertype has this name, however it is spelt."""
        return list(self._by_type.get(type_key(name), ()))

    def holders(self, thing: SceneObject) -> Iterator[SceneObject]:
        """Yields the object that `thing` is in or on, then that object's parent, and so on."""
        seen = {thing.id}
        while thing.parent in self._by_id and thing.parent not in seen:
            thing = self._by_id[thing.parent]
            seen.add(thing.id)
            yield thing

    def contents(self, holder: SceneObject) -> list[SceneObject]:
        """Returns every object that is in or on the holder, directly or indirectly."""
        return [thing for thing in self.objects if thing.parent and self.is_in(thing, [holder])]

    def is_in(self, thing: SceneObject, places: Iterable[SceneObject]) -> bool:
        """Returns whether `thing` is in or on any of the places, directly or indirectly."""
        return not {holder.id for holder in self.holders(thing)}.isdisjoint(p.id for p in places)

    def enclosure(self, thing: SceneObject) -> SceneObject | None:
        """Returns the innermost closed object that `thing` is inside, or None."""
        return next((holder for holder in self.holders(thing) if holder.closed), None)
