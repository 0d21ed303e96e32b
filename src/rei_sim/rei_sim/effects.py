"""The rules for heating, cooling and cleaning, which AI2-THOR leaves to its caller."""

import math

from rei_core import Action, Scene, SceneObject


def treatment_by(scene: Scene, action: Action, thing: SceneObject) -> tuple[str, list[SceneObject]]:
    """Returns the flag that a successful action on an object sets, and the objects that get it.

    Turning a microwave on heats its contents, closing a fridge cools its contents, and turning a
    faucet on cleans what is in the nearest sink. Any other action gives an empty flag and no
    objects.
    """
    if action is Action.TURN_ON and thing.base_type == "Microwave":
        return "heated", scene.contents(thing)
    if action is Action.CLOSE and thing.base_type == "Fridge":
        return "cooled", scene.contents(thing)
    if action is Action.TURN_ON and thing.base_type == "Faucet":
        basins = scene.of_type("SinkBasin")
        if basin := min(basins, key=lambda basin: _distance(basin, thing), default=None):
            return "cleaned", scene.contents(basin)
    return "", []


def _distance(a: SceneObject, b: SceneObject) -> float:
    return math.dist(a.position, b.position) if a.position and b.position else math.inf
