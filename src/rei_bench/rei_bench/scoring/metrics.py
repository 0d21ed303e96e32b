"""How well an instruction caught what was meant, whatever came of the plan."""

from collections.abc import Sequence

from rei_core import Action, Dialogue, Instruction, Scene, Skill, Speaker, Turn, type_key
from rei_core.mentions import Transcript, find_mentions, names_thing
from rei_data import Episode, Link, Task

DIALOGUE_NAMES_TARGET = "dialogue_names_target"


def names(instruction: Instruction, thing: str, task: Task) -> bool:
    """By its name or a synonym. "Butter knife" does not name a knife, if the room has both."""
    return names_in_scene(instruction.text, thing, task.scene)


def names_in_scene(text: str, thing: str, scene: Scene) -> bool:
    others = [name for name in scene.types if name != thing]
    return names_thing(text, thing, others, exclusive=not scene.alfred)


def names_anything(text: str, scene: Scene) -> bool:
    """Returns whether a text has a word, however vague, for any thing in the room."""
    return bool(find_mentions(Transcript([Turn(Speaker.HUMAN, text)]), scene.types))


def dialogue_names(dialogue: Dialogue, thing: str, scene: Scene) -> bool:
    """Returns whether any turn of a dialogue, the request included, names a thing."""
    turns = (*dialogue.context, dialogue.pending)
    return any(names_in_scene(turn.text, thing, scene) for turn in turns)


def dialogue_extras(episode: Episode) -> dict[str, str]:
    """Returns the extras of an outcome that spare each report a search of the dialogue."""
    named = dialogue_names(episode.dialogue, episode.task.goal.target, episode.task.scene)
    return {DIALOGUE_NAMES_TARGET: str(named).lower()}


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
