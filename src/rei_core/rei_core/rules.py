"""The rules that decide which object a skill acts on, and whether the skill can succeed.

Simulators enforce these rules and planners read affordances from them, so the two cannot disagree.
"""

from rei_core.domain.names import spoken
from rei_core.domain.scene import Scene, SceneObject
from rei_core.domain.skill import Action, Failure, Skill, SkillResult

CAPABILITY = {
    Action.PICK_UP: "pickupable",
    Action.PUT_DOWN: "pickupable",
    Action.OPEN: "openable",
    Action.CLOSE: "openable",
    Action.TURN_ON: "toggleable",
    Action.TURN_OFF: "toggleable",
    Action.SLICE: "sliceable",
}
"""For each action, the flag of `SceneObject` that must be true for the action to be possible."""

_Refusal = tuple[Failure, str] | None


def instances(scene: Scene, skill: Skill) -> list[SceneObject]:
    """Returns the objects that the skill could act on, with the one that the robot picks first.

    For `put down` these are the objects of the type `scene.place`, on which the held object could
    go. Objects inside a closed receptacle come last, and occupied stove burners just before them.
    `find` and `pick up` then prefer visible objects, and then slices. Distance decides the rest.
    """
    if skill.action is Action.PUT_DOWN:
        # The held object cannot be put on itself, or on something that it carries.
        held = [scene[scene.held]] if scene.held else []
        found = [
            place
            for place in scene.of_type(scene.place)
            if place.id != scene.held and not scene.is_in(place, held)
        ]
    else:
        found = [
            thing for thing in scene.of_type(skill.object_type) if skill.object_id in ("", thing.id)
        ]
    fetching = skill.action in (Action.FIND, Action.PICK_UP)
    return sorted(
        found,
        key=lambda thing: (
            scene.enclosure(thing) is not None,
            thing.base_type == "StoveBurner" and bool(scene.contents(thing)),
            fetching and not thing.visible,
            fetching and not thing.sliced,
            thing.distance,
        ),
    )


def predict_result(scene: Scene, skill: Skill) -> SkillResult:
    """Returns the result that the rules predict for a skill, without changing the scene.

    The result names the object that the skill would act on, and the reason if it would fail.
    """
    thing = next(iter(instances(scene, skill)), None)
    refusal: _Refusal
    if skill.action is Action.PUT_DOWN:
        refusal = _refuse_put(scene, thing)
    elif thing is None:
        refusal = Failure.ABSENT, f"there is no {spoken(skill.object_type)} here"
    elif skill.action is Action.FIND:
        refusal = None
    else:
        refusal = _refuse_reach(scene, skill, thing) or _refuse_state(scene, skill.action, thing)
    failure, message = refusal or (None, "")
    return SkillResult(skill, failure, message, thing.id if thing else "")


def place_after(place: str, result: SkillResult) -> str:
    """Returns the value of `Scene.place` after a skill was tried, given its value before.

    `find` sets the place to the type that it looked for. `open` and `put down` keep the place, and
    every other action clears it. So "find the fridge", "open the fridge", "put down the egg" puts
    the egg in the fridge. Whether the skill succeeded makes no difference.
    """
    if result.skill.action is Action.FIND:
        return result.skill.object_type
    return place if result.skill.action in (Action.OPEN, Action.PUT_DOWN) else ""


def _refuse_put(scene: Scene, place: SceneObject | None) -> _Refusal:
    if not scene.held:
        return Failure.HAND_EMPTY, "the hand is empty"
    if place is None:
        return Failure.NO_PLACE, "no place for it was found first, so it was dropped"
    if not place.receptacle:
        return Failure.IMPOSSIBLE, f"the {spoken(place.type)} holds nothing, so it was dropped"
    if closed := place if place.closed else scene.enclosure(place):
        return Failure.CLOSED, f"the {spoken(closed.type)} is closed, so it was dropped"
    return None


def _refuse_reach(scene: Scene, skill: Skill, thing: SceneObject) -> _Refusal:
    name = spoken(thing.type)
    if skill.action is Action.SLICE and thing.sliced:
        return Failure.ALREADY, f"the {name} is sliced already"
    if not getattr(thing, CAPABILITY[skill.action]):
        return Failure.IMPOSSIBLE, f"it is not possible to {skill}"
    if skill.action is Action.PICK_UP and scene.held:
        return Failure.HAND_FULL, f"the hand holds the {spoken(scene[scene.held].type)}"
    if enclosure := scene.enclosure(thing):
        return Failure.CLOSED, f"the {name} is in the closed {spoken(enclosure.type)}"
    if not thing.visible:
        return Failure.NOT_VISIBLE, f"the {name} is not within reach"
    return None


def _refuse_state(scene: Scene, action: Action, thing: SceneObject) -> _Refusal:
    name = spoken(thing.type)
    already, state = {
        Action.OPEN: (thing.is_open, "open"),
        Action.CLOSE: (not thing.is_open, "closed"),
        Action.TURN_ON: (thing.is_on, "on"),
        Action.TURN_OFF: (not thing.is_on, "off"),
    }.get(action, (False, ""))
    if already:
        return Failure.ALREADY, f"the {name} is {state} already"
    if thing.base_type == "Microwave" and action is Action.OPEN and thing.is_on:
        return Failure.IMPOSSIBLE, "the microwave is running"
    if thing.base_type == "Microwave" and action is Action.TURN_ON and thing.is_open:
        return Failure.IMPOSSIBLE, "the microwave is open"
    if action is Action.SLICE and thing.id == scene.held:
        return Failure.IMPOSSIBLE, f"the {name} is in the hand"
    return None
