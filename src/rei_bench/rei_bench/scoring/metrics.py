"""Measures how well an instruction captured the request, whether or not the plan succeeded."""

from collections.abc import Sequence

from rei_core import Action, Dialogue, Instruction, Scene, Skill, Speaker, Turn, type_key
from rei_core.mentions import Transcript, find_mentions, names_thing
from rei_data import Episode, Link, Task

DIALOGUE_NAMES_TARGET = "dialogue_names_target"


def names(instruction: Instruction, thing: str, task: Task) -> bool:
    """Returns whether an instruction names an object type in the task's room."""
    return names_in_scene(instruction.text, thing, task.scene)


def names_in_scene(text: str, thing: str, scene: Scene) -> bool:
    """Returns whether a text names an object type, by its name or a synonym.

    For example, "butter knife" does not name the Knife in a room that also has a ButterKnife.
    """
    others = [name for name in scene.types if name != thing]
    return names_thing(text, thing, others, exclusive=not scene.alfred)


def names_anything(text: str, scene: Scene) -> bool:
    """Returns whether a text has a word, however vague, for any object in the room."""
    return bool(find_mentions(Transcript([Turn(Speaker.HUMAN, text)]), scene.types))


def dialogue_names(dialogue: Dialogue, thing: str, scene: Scene) -> bool:
    """Returns whether any turn of a dialogue, the request included, names an object type."""
    turns = (*dialogue.context, dialogue.pending)
    return any(names_in_scene(turn.text, thing, scene) for turn in turns)


def dialogue_extras(episode: Episode) -> dict[str, str]:
    """Returns whether the dialogue names the target, as extras, so reports need not search it."""
    named = dialogue_names(episode.dialogue, episode.task.goal.target, episode.task.scene)
    return {DIALOGUE_NAMES_TARGET: str(named).lower()}


def count_correct_links(instruction: Instruction, links: Sequence[Link], task: Task) -> int:
    """Returns how many of the request's referring expressions got the right referent.

    If the instruction lists no references, a referent is right if the instruction's text names it.
    """
    found = {(one.role, type_key(one.referent)) for one in instruction.references}
    return sum(
        (link.role, type_key(link.referent)) in found
        if found
        else names(instruction, link.referent, task)
        for link in links
    )


def taken_for_target(instruction: Instruction, plan: Sequence[Skill], task: Task) -> str:
    """Returns the type that the method took for the target, by its goal or else its pick-ups."""
    if instruction.goal:
        return instruction.goal.target
    taken = [skill.object_type for skill in plan if skill.action is Action.PICK_UP]
    return task.goal.target if task.goal.target in taken else next(iter(taken), "")
