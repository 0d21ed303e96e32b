"""The skills on offer, and how likely each is to work."""

from rei_core import Action, Scene, SceneObject, Skill, known_types, rules, type_key


def all_skills(scene: Scene) -> list[Skill]:
    """Every skill that makes sense for AI2-THOR's types and the scene's, present or not."""
    things = [*scene.objects, *(SceneObject.of_type(name, name) for name in known_types())]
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
