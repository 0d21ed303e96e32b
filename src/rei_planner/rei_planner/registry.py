"""Planners by name: ours, and those that other packages offer as `rei.planners` entry points."""

from importlib import metadata

from rei_core import InputError, describe
from rei_planner.protocol import Planner
from rei_planner.saycan import SayCan
from rei_planner.symbolic import Symbolic

# `oracle` differs from `symbolic` only in who publishes the goal.
_BUILT_IN: dict[str, type[Planner]] = {"saycan": SayCan, "symbolic": Symbolic, "oracle": Symbolic}


def planner_class(name: str) -> type[Planner]:
    if name in _BUILT_IN:
        return _BUILT_IN[name]
    plug_ins = metadata.entry_points(group="rei.planners")
    if name not in plug_ins.names:
        known = ", ".join([*_BUILT_IN, *sorted(plug_ins.names)])
        raise InputError(f"unknown planner {name!r}; choose from {known}")
    try:
        found = plug_ins[name].load()
    except Exception as error:
        raise InputError(f"cannot load planner {name!r}: {describe(error)}") from error
    if not (isinstance(found, type) and issubclass(found, Planner)):
        raise InputError(f"planner {name!r} is not a subclass of rei_planner.Planner")
    return found
