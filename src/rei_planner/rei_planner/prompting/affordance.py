"""The skills that a model is offered, and SayCan's affordance function for them."""

from collections.abc import Iterable

from rei_core import Action, Scene, SceneObject, Skill, known_types, rules, type_key


def things_on_offer(scene: Scene, use_affordances: bool) -> list[SceneObject]:
    """Returns the objects that a model may name, sorted by type.

    They are those of the scene. Without affordances, one of each of AI2-THOR's types is added.
    """
    others = () if use_affordances else (SceneObject.of_type(name, name) for name in known_types())
    return sorted([*scene.objects, *others], key=lambda thing: thing.type)


def skills_on_offer(scene: Scene, use_affordances: bool) -> dict[Skill | None, float]:
    """Returns each skill whose affordance is above 0, with that value.

    Without affordances, every skill is offered with the value 1.
    """
    skills = skills_for(things_on_offer(scene, use_affordances))
    return {s: p for s in skills if (p := affordance(scene, s) if use_affordances else 1.0)}


def skills_for(things: Iterable[SceneObject]) -> list[Skill]:
    """Returns every skill that applies to one of these objects, sorted by action and type."""
    skills = {
        (action.value, type_key(thing.type)): Skill(action, thing.type)
        for thing in things
        for action in Action
        if action is Action.FIND or getattr(thing, rules.CAPABILITY[action])
    }
    return [skills[key] for key in sorted(skills)]


def affordance(scene: Scene, skill: Skill) -> float:
    """Returns 1 if a skill would work in this scene, and otherwise 0.

    As in SayCan, a skill that would change nothing gets 0, such as finding the place at which the
    robot already stands.
    """
    result = rules.predict_result(scene, skill)
    if not result.success:
        return 0.0
    if skill.action is Action.FIND:
        there = type_key(scene.place) == type_key(skill.object_type)
        return float(not there and result.object_id != scene.held)
    if skill.action is Action.PUT_DOWN:
        return float(type_key(scene[scene.held].type) == type_key(skill.object_type))
    return 1.0
