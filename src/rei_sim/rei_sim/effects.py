"""Heating, cooling and cleaning, which AI2-THOR leaves to its caller."""

import math

from rei_core import Action, Scene, SceneObject


def treated(scene: Scene, action: Action, thing: SceneObject) -> tuple[str, list[SceneObject]]:
    """The flag that a successful action on a thing sets, and the objects that get it."""
    if action is Action.TURN_ON and thing.base_type == "Microwave":
        return "heated", scene.contents(thing)
    if action is Action.CLOSE and thing.base_type == "Fridge":
        return "cooled", scene.contents(thing)
    if action is Action.TURN_ON and thing.base_type == "Faucet":
        basins = scene.of_type("SinkBasin")
        if basin := min(basins, key=lambda basin: _apart(basin, thing), default=None):
            return "cleaned", scene.contents(basin)
    return "", []


def _apart(a: SceneObject, b: SceneObject) -> float:
    return math.dist(a.position, b.position) if a.position and b.position else math.inf
