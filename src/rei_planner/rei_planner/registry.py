"""Planners by name: ours, and those that other packages offer as `rei.planners` entry points."""

from rei_core.runtime import find_class
from rei_planner.planners.dag import DagPlan
from rei_planner.planners.hpe import Hpe
from rei_planner.planners.llmp import LlmP
from rei_planner.planners.saycan import SayCan
from rei_planner.planners.symbolic import Symbolic
from rei_planner.protocol import Planner

_BUILT_IN: dict[str, type[Planner]] = {
    "saycan": SayCan,
    "dag": DagPlan,
    "hpe": Hpe,
    "llmp": LlmP,
    "symbolic": Symbolic,
    "oracle": Symbolic,  # It differs only in who publishes the goal.
}


def planner_class(name: str) -> type[Planner]:
    return find_class(name, "rei.planners", _BUILT_IN, Planner)
