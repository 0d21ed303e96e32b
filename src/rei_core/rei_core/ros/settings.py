"""Maps a parameter table to ROS parameters: their descriptors, their names and their changes."""

import itertools
import sys
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node

from rei_core import InputError
from rei_core.runtime.parameters.check import Specs, assign, intended_name
from rei_core.runtime.parameters.table import MAX_INTEGER, Parameters, ParameterSpec


def descriptor_of(spec: ParameterSpec) -> Any:
    """Returns the ParameterDescriptor of a parameter, with its description and its range."""
    is_list = isinstance(spec.default, tuple)
    descriptor = ParameterDescriptor(
        description=spec.description, read_only=not spec.changeable, dynamic_typing=is_list
    )
    if is_list:
        descriptor.additional_constraints = "A list of strings, or one string with commas between."
    if spec.within and isinstance(spec.default, float):
        least, most = map(float, spec.within)
        descriptor.floating_point_range = [FloatingPointRange(from_value=least, to_value=most)]
    elif spec.within:
        least, most = (int(max(-MAX_INTEGER, min(bound, MAX_INTEGER))) for bound in spec.within)
        descriptor.integer_range = [IntegerRange(from_value=least, to_value=most)]
    return descriptor


def declared_value(value: Any, given: object) -> Any:
    """Returns the value to declare to ROS. A list that was given as a string stays a string."""
    if not isinstance(value, tuple):
        return value
    # ROS cannot tell the type of an empty list.
    if value and isinstance(given, list):
        return list(value)
    return given if isinstance(given, str) else ", ".join(value)


def check_names(node: Node, specs: Specs, given: Collection[str]) -> None:
    """Checks the parameter files on the command line, and the names of all given values.

    rcl treats a value from `-p` as being under `/**`, and a launch file may give it to every node.
    So an unknown name raises `InputError` only if it is nearly one of the node's own, and otherwise
    gives a warning.
    """
    name = node.get_name()
    known = dict.fromkeys(node.get_parameters_by_prefix(""), ParameterSpec("", "")) | dict(specs)
    for flag, file in itertools.pairwise(sys.argv):
        if flag == "--params-file":
            assign(Path(file), node.get_namespace(), {name: known}, {})
    unknown = [key for key in given if key not in known]
    for key in unknown:
        if meant := intended_name(key, known):
            raise InputError(f"{name} has no parameter {key!r}; the nearest is {meant!r}")
    if unknown:
        node.get_logger().warning(f"ignoring what is no parameter of {name}: {', '.join(unknown)}")


def with_changes(settings: Parameters, values: Mapping[str, object]) -> Parameters:
    """Returns a running node's settings with new values, or raises `InputError` with the reason."""
    specs = settings.specs()
    for name in (name for name in values if not specs[name].changeable):
        changeable = ", ".join(other for other, spec in specs.items() if spec.changeable)
        raise InputError(
            f"{name} is read-only, since the node reads it once, at start: set it in the parameter "
            f"file and restart"
            + (f". These can change while it runs: {changeable}" if changeable else "")
        )
    return replace(settings, **values)
