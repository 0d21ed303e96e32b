"""How well an instruction caught what was meant, whatever came of the plan."""

from collections.abc import Sequence

from rei_core import Action, Instruction, Skill, type_key
from rei_core.mentions import names_thing
from rei_data import Link, Task


def names(instruction: Instruction, thing: str, task: Task) -> bool:
    """By its name or a synonym. "Butter knife" does not name a knife, if the room has both."""
    others = [name for name in task.scene.types if name != thing]
    return names_thing(instruction.text, thing, others, exclusive=not task.scene.alfred)


def links_right(instruction: Instruction, links: Sequence[Link], task: Task) -> int:
    """A method that gives no references is taken at its word."""
    found = {(one.role, type_key(one.referent)) for one in instruction.references}
    return sum(
        (link.role, type_key(link.referent)) in found
        if found
        else names(instruction, link.referent, task)
        for link in links
    )


def taken_for_target(instruction: Instruction, plan: Sequence[Skill], task: Task) -> str:
    if instruction.goal:
        return instruction.goal.target
    taken = [skill.object_type for skill in plan if skill.action is Action.PICK_UP]
    return task.goal.target if task.goal.target in taken else next(iter(taken), "")
