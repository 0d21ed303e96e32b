"""The skills on offer, and how likely each is to work."""

from collections.abc import Iterable

from rei_core import Action, Scene, SceneObject, Skill, known_types, rules, type_key


def things_on_offer(scene: Scene, grounded: bool) -> list[SceneObject]:
    """What a model may name: the scene's things, and if not `grounded` all of AI2-THOR's too."""
    others = () if grounded else (SceneObject.of_type(name, name) for name in known_types())
    return sorted([*scene.objects, *others], key=lambda thing: thing.type)


def skills_on_offer(scene: Scene, grounded: bool) -> dict[Skill | None, float]:
    """Each skill that has any chance, with that chance. If not `grounded`, all have 1."""
    skills = skills_for(things_on_offer(scene, grounded))
    return {s: p for s in skills if (p := affordance(scene, s) if grounded else 1.0)}


def skills_for(things: Iterable[SceneObject]) -> list[Skill]:
    """Returns every skill that makes sense for one of these things, sorted by action and type."""
    skills = {
        (action.value, type_key(thing.type)): Skill(action, thing.type)
        for thing in things
        for action in Action
        if action is Action.FIND or getattr(thing, rules.CAPABILITY[action])
    }
    return [skills[key] for key in sorted(skills)]


def affordance(scene: Scene, skill: Skill) -> float:
    """The chance that a skill works now. As in SayCan, one that would change nothing gets 0."""
    result = rules.foresee(scene, skill)
    if not result.success:
        return 0.0
    if skill.action is Action.FIND:
        there = type_key(scene.place) == type_key(skill.object_type)
        return float(not there and result.object_id != scene.held)
    if skill.action is Action.PUT_DOWN:
        return float(type_key(scene[scene.held].type) == type_key(skill.object_type))
    return 1.0
