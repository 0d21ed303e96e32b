"""Finds planners by name: the built-in ones, and those in the entry point group `rei.planners`."""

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
    "oracle": Symbolic,  # The bench gives it the true goal, in place of a resolver's.
}


def planner_class(name: str) -> type[Planner]:
    """Returns the class of a planner, given its name as `--planner` takes it.

    Raises:
        InputError: No planner has this name, or its plug-in cannot be loaded or is no `Planner`.
    """
    return find_class(name, "rei.planners", _BUILT_IN, Planner)
