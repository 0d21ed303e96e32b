"""A room and the state of everything in it."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

from rei_core.domain.names import known_types, type_key
from rei_core.errors import InputError

MAX_OBJECTS = 1000
"""The most objects in a room of an episode file, and the most kinds that a resolver takes."""


class Point(NamedTuple):
    """In metres, with z up."""

    x: float
    y: float
    z: float

    @classmethod
    def from_unity(cls, x: float, y: float, z: float) -> Self:
        """From AI2-THOR's axes, which are left-handed with y up."""
        return cls(z, -x, y)


@dataclass(frozen=True, slots=True)
class Pose:
    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0

    @classmethod
    def from_unity(cls, x: float, z: float, degrees: float) -> Self:
        return cls(z, -x, -math.radians(degrees))


class Ray(NamedTuple):
    """A direction in which someone points: from one point through another, at any distance."""

    origin: Point
    toward: Point


@dataclass(frozen=True, slots=True)
class Person:
    """Someone in the room. Person.msg explains the fields."""

    id: str
    name: str = ""
    position: Point | None = None
    facing: tuple[float, float] | None = None


@dataclass(frozen=True, slots=True)
class SceneObject:
    """One thing in a room. SceneObject.msg explains the fields."""

    id: str
    type: str
    parent: str = ""
    position: Point | None = None
    distance: float = 0.0
    visible: bool = False
    pickupable: bool = False
    receptacle: bool = False
    openable: bool = False
    toggleable: bool = False
    sliceable: bool = False
    is_open: bool = False
    is_on: bool = False
    heated: bool = False
    cooled: bool = False
    cleaned: bool = False
    sliced: bool = False
    attributes: tuple[str, ...] = ()
    """What perception says of it, such as "red" and "empty"."""
    supertype: str = ""
    """The type that it also is: Mug for a mug called "red mug", and Faucet for a tap."""

    @classmethod
    def of_type(cls, object_id: str, object_type: str, **fields: Any) -> Self:
        """An object that can do what AI2-THOR's objects of that type can, unless told otherwise."""
        flags: dict[str, Any] = dict.fromkeys(known_types().get(object_type, ()), True)
        return cls(object_id, object_type, **(flags | fields))

    @property
    def closed(self) -> bool:
        return self.openable and not self.is_open

    @property
    def base_type(self) -> str:
        """The type that decides how it works."""
        return self.supertype or self.type


@dataclass(frozen=True)
class Scene:
    """A room at one moment. Objects are sorted by type and id, so their order tells nothing."""

    objects: tuple[SceneObject, ...] = ()
    held: str = ""
    """The id of the object in the hand."""
    place: str = ""
    """The type on which `put down` would put it."""
    robot: Pose = Pose()
    people: tuple[Person, ...] = ()
    robot_located: bool = False
    """Whether a resolver may take `robot` for the robot's real pose."""
    origins: tuple[tuple[str, str], ...] = ()
    """For each thing that has been seen to move, its id and that of what it was last taken from."""
    alfred: bool = False
    """Whether it is one of ALFRED's rooms, in which goals are judged as ALFRED judges them."""

    def __post_init__(self) -> None:
        ordered = tuple(sorted(self.objects, key=lambda thing: (thing.type, thing.id)))
        object.__setattr__(self, "objects", ordered)

    @classmethod
    def of_names(cls, names: Iterable[str]) -> Self:
        """A room of which only the things' names are known. Each name is its thing's id."""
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
        """The object with this id, if there is one."""
        return self._by_id.get(object_id)

    def __getitem__(self, object_id: str) -> SceneObject:
        return self._by_id[object_id]

    @property
    def types(self) -> list[str]:
        return list(dict.fromkeys(thing.type for thing in self.objects))

    def of_type(self, name: str) -> list[SceneObject]:
        """The instances of a type, however its name is spelt, and those whose supertype it is."""
        return list(self._by_type.get(type_key(name), ()))

    def holders(self, thing: SceneObject) -> Iterator[SceneObject]:
        """What the thing is in or on, what that is in or on, and so on outwards."""
        seen = {thing.id}
        while thing.parent in self._by_id and thing.parent not in seen:
            thing = self._by_id[thing.parent]
            seen.add(thing.id)
            yield thing

    def contents(self, holder: SceneObject) -> list[SceneObject]:
        """Everything in or on the holder, however deep."""
        return [thing for thing in self.objects if thing.parent and self.is_in(thing, [holder])]

    def is_in(self, thing: SceneObject, places: Iterable[SceneObject]) -> bool:
        return not {holder.id for holder in self.holders(thing)}.isdisjoint(p.id for p in places)

    def enclosure(self, thing: SceneObject) -> SceneObject | None:
        """The closed receptacle that shuts the thing in, if any."""
        return next((holder for holder in self.holders(thing) if holder.closed), None)
