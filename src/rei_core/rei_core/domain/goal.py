"""Household tasks, expressed as conditions on a scene."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from rei_core.domain.names import written
from rei_core.domain.scene import Scene, SceneObject
from rei_core.errors import InputError


class TaskType(StrEnum):
    """The seven kinds of household task. The values are ALFRED's names for them."""

    PLACE = "pick_and_place_simple"
    """Put the target in or on the destination."""
    STACK = "pick_and_place_with_movable_recep"
    """Put the target in a container, and the container in or on the destination."""
    HEAT = "pick_heat_then_place_in_recep"
    """Heat the target, and place it."""
    COOL = "pick_cool_then_place_in_recep"
    """Cool the target, and place it."""
    CLEAN = "pick_clean_then_place_in_recep"
    """Clean the target, and place it."""
    EXAMINE = "look_at_obj_in_light"
    """Hold the target near a lamp that is on."""
    PLACE_TWO = "pick_two_obj_and_place"
    """Put two objects of the target's type in or on the same destination."""

    @property
    def roles(self) -> tuple[str, ...]:
        """The fields of `Goal` that a task of this type fills."""
        if self is TaskType.EXAMINE:
            return ("target", "lamp")
        if self is TaskType.STACK:
            return ("target", "container", "destination")
        return ("target", "destination")

    @property
    def flag(self) -> str | None:
        """The flag of `SceneObject` that must be true of the target, such as "heated", or None."""
        flags = {TaskType.HEAT: "heated", TaskType.COOL: "cooled", TaskType.CLEAN: "cleaned"}
        return flags.get(self)


@dataclass(frozen=True, slots=True)
class Goal:
    """A household task. It names object types, so any objects of those types can satisfy it.

    Raises:
        InputError: A field that the task type needs is empty, or one that it does not use is set.
    """

    task_type: TaskType
    target: str
    """The type of the object that the task is about."""
    destination: str = ""
    """Where the target must end up. It is empty for `EXAMINE`."""
    container: str = ""
    """What the target is carried in. It is set only for `STACK`."""
    lamp: str = ""
    """The light to turn on. It is set only for `EXAMINE`."""
    sliced: bool = False
    """Whether a slice of the target is wanted."""

    def __post_init__(self) -> None:
        for role in ("target", "destination", "container", "lamp"):
            needed = role in self.task_type.roles
            if needed != bool(getattr(self, role)):
                verb = "needs a" if needed else "takes no"
                raise InputError(f"a goal of type {self.task_type} {verb} {role}")

    @property
    def sentence(self) -> str:
        """The task as a clear instruction."""
        name = written(self.target)
        target = f"a slice of {name}" if self.sliced else f"the {name}"
        place = f"the {written(self.destination)}"
        container = f"the {written(self.container)}"
        return {
            TaskType.PLACE: f"Take {target} to {place}.",
            TaskType.STACK: f"Put {target} in {container} and take {container} to {place}.",
            TaskType.HEAT: f"Heat {target} and take it to {place}.",
            TaskType.COOL: f"Chill {target} and take it to {place}.",
            TaskType.CLEAN: f"Rinse {target} and take it to {place}.",
            TaskType.EXAMINE: f"Examine {target} by the light of the {written(self.lamp)}.",
            TaskType.PLACE_TWO: f"Take {target} and a second one to {place}.",
        }[self.task_type]

    def holds(self, scene: Scene) -> bool:
        """Returns whether some objects in the scene satisfy the goal."""
        flag = self.task_type.flag
        targets = [
            thing
            for thing in _matching(scene, self.target)
            if thing.pickupable
            and (thing.sliced or not self.sliced)
            and (flag is None or getattr(thing, flag))
        ]
        if self.task_type is TaskType.EXAMINE:
            lit = any(lamp.is_on and lamp.visible for lamp in _matching(scene, self.lamp))
            return lit and any(thing.id == scene.held for thing in targets)

        places = [place for place in _matching(scene, self.destination) if place.receptacle]
        if self.task_type is TaskType.STACK:
            return any(
                scene.is_in(container, places)
                and any(scene.is_in(thing, [container]) for thing in targets)
                for container in _matching(scene, self.container)
            )
        counts = Counter(holder.id for thing in targets for holder in scene.holders(thing))
        needed = 2 if self.task_type is TaskType.PLACE_TWO else 1
        return any(counts[place.id] >= needed for place in places)


def _matching(scene: Scene, name: str) -> list[SceneObject]:
    if scene.alfred:
        # ALFRED matches types by substring, so a Pencil satisfies a goal about a Pen. rei does
        # the same in ALFRED's rooms, so that its scores are comparable.
        return [thing for thing in scene.objects if name in thing.type]
    return scene.of_type(name)
