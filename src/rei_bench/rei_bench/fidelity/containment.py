"""Checks which objects start enclosed against ALFWorld's facts, which rei's scenes do not use."""

import math
from collections.abc import Mapping

import msgspec

from rei_bench.fidelity.metric import Metric
from rei_core import Scene, SceneObject
from rei_data.sources import parse_id

_SAME_OBJECT_METRES = 0.1
"""Two positions this close are the same object, which settles a little after it is placed."""


class Facts(msgspec.Struct):
    """ALFWorld's start state of one trial. `inside` maps an object to its receptacles."""

    objects: list[str]
    inside: dict[str, list[str]]
    openable: list[str]
    opened: list[str]


def measure(facts: Mapping[str, Facts], scenes: Mapping[str, Scene]) -> list[Metric]:
    """Returns how often the scenes agree with the facts. Both are keyed by trial."""
    agree = Metric('objects whose "starts enclosed" agrees with ALFWorld', 0.95)
    found = Metric("- of those enclosed there, enclosed here")
    strict = Metric("- agreement if only what ALFWorld flags as openable encloses")
    for trial, known in facts.items():
        scene = scenes[trial]
        listed = [(*parse_id(object_id), object_id) for object_id in known.objects]
        for thing in scene.objects:
            if not thing.pickupable or thing.position is None:
                continue
            case = f"{trial} {thing.id}"
            candidates = (
                (math.dist(at, thing.position), i) for t, at, i in listed if t == thing.type
            )
            distance, nearest = min(candidates, default=(math.inf, ""))
            if distance > _SAME_OBJECT_METRES:
                agree.count(False, f"{case}, which ALFWorld does not list")
                continue
            holders = set(known.inside.get(nearest, ())).difference(known.opened)
            # ALFWorld's own flag is missing from about a fifth of its cabinets and drawers.
            there = any(SceneObject.of_type(i, parse_id(i)[0]).closed for i in holders)
            here = scene.enclosure(thing) is not None
            agree.count(here == there, case)
            strict.count(here == bool(holders.intersection(known.openable)), case)
            if there:
                found.count(here, case)
    return [agree, found, strict]
