"""Planners by name: ours, and those that other packages offer as `rei.planners` entry points."""

from rei_core.plugins import find_class
from rei_planner.dag import DagPlan
from rei_planner.hpe import Hpe
from rei_planner.llmp import LlmP
from rei_planner.protocol import Planner
from rei_planner.saycan import SayCan
from rei_planner.symbolic import Symbolic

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
