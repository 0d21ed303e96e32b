"""Household tasks as conditions on a scene."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from rei_core.domain.names import written
from rei_core.domain.scene import Scene, SceneObject
from rei_core.errors import InputError


class TaskType(StrEnum):
    PLACE = "pick_and_place_simple"
    STACK = "pick_and_place_with_movable_recep"
    HEAT = "pick_heat_then_place_in_recep"
    COOL = "pick_cool_then_place_in_recep"
    CLEAN = "pick_clean_then_place_in_recep"
    EXAMINE = "look_at_obj_in_light"
    PLACE_TWO = "pick_two_obj_and_place"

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
        """The field of `SceneObject` that the target must have set."""
        flags = {TaskType.HEAT: "heated", TaskType.COOL: "cooled", TaskType.CLEAN: "cleaned"}
        return flags.get(self)


@dataclass(frozen=True, slots=True)
class Goal:
    """A task, with things named by type. TaskGoal.msg explains the fields."""

    task_type: TaskType
    target: str
    destination: str = ""
    container: str = ""
    lamp: str = ""
    sliced: bool = False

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
        """Whether any instances in the scene meet the goal."""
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
        # ALFRED matches by substring, so Pen accepts a Pencil. Kept so that scores compare.
        return [thing for thing in scene.objects if name in thing.type]
    return scene.of_type(name)
