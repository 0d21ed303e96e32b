"""A node's parameters: declaring them from its table, and judging changes while it runs."""

from collections.abc import Sequence
from typing import Any, TypeVar

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from rei_core import InputError
from rei_core.ros.settings import changed, check_names, declared_value, descriptor_of
from rei_core.runtime.parameters.table import Parameters
from rei_core.text.spelling import nearest

T = TypeVar("T")


class ConfigurableNode(Node):
    """A node whose parameters have descriptors and ranges, and are never silently ignored."""

    settings: Parameters
    """The current values of the node's table. A subclass annotates it with the table's class."""

    def __init__(self, name: str, table: type[Parameters]) -> None:
        super().__init__(name)
        self._declare_table(table)

    def settings_changed(self, names: frozenset[str]) -> None:
        """Called on the executor after these parameters were set. `settings` has the new values."""

    def check_parameter_names(self) -> None:
        """Raises if a node with a table was given a parameter that it would silently ignore."""
        if specs := self.settings.specs():
            check_names(self, specs, self._parameter_overrides)

    def _declare_table(self, table: type[Parameters]) -> None:
        specs, overrides = table.specs(), self._parameter_overrides
        given = {name: overrides[name].value for name in specs if name in overrides}
        self.settings = table(**given)
        for name, spec in specs.items():
            value = declared_value(getattr(self.settings, name), given.get(name))
            self.declare_parameter(name, value, descriptor_of(spec), ignore_override=True)
        self.add_pre_set_parameters_callback(self._widen_integers)
        self.add_on_set_parameters_callback(self._judge)
        self.add_post_set_parameters_callback(self._take_up)

    def set_parameters_atomically(self, parameter_list: list[Parameter]) -> Any:
        """The parameter services call this. It gives fuller reasons than rclpy's own checks do."""
        for name in (one.name for one in parameter_list if not self.has_parameter(one.name)):
            meant = nearest(name, self.get_parameters_by_prefix(""))
            reason = f"{self.get_name()} has no parameter {name!r}; the nearest is {meant!r}"
            return SetParametersResult(successful=False, reason=reason)
        verdict = self._judge(parameter_list)
        return super().set_parameters_atomically(parameter_list) if verdict.successful else verdict

    def _in_table(self, parameters: list[Parameter]) -> dict[str, Any]:
        return {one.name: one.value for one in parameters if one.name in self.settings.specs()}

    def _widen_integers(self, parameters: list[Parameter]) -> list[Parameter]:
        """rclpy would refuse 30 for 30.0."""
        floats = [n for n, spec in self.settings.specs().items() if type(spec.default) is float]
        return [
            Parameter(one.name, value=float(one.value))
            if one.name in floats and type(one.value) is int
            else one
            for one in parameters
        ]

    def _judge(self, parameters: list[Parameter]) -> Any:
        try:
            if values := self._in_table(parameters):
                changed(self.settings, values)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _take_up(self, parameters: list[Parameter]) -> None:
        if values := self._in_table(parameters):
            self.settings = changed(self.settings, values)
            self.settings_changed(frozenset(values))

    def parameter(self, name: str, default: T, description: str) -> T:
        value = self._declare(name, default, description)
        if type(default) is float and type(value) is int:
            value = float(value)
        if type(value) is not type(default):
            raise InputError(f"parameter {name} must be a {type(default).__name__}, not {value!r}")
        return value

    def words(self, name: str, default: Sequence[str], description: str) -> list[str]:
        """A parameter that is a list of strings, or one string with commas between."""
        value = self._declare(name, ", ".join(default), description) or ""
        items = value.split(",") if isinstance(value, str) else value
        if not (isinstance(items, list) and all(isinstance(item, str) for item in items)):
            raise InputError(f"parameter {name} must be a list of words")
        return [item.strip() for item in items if item.strip()]

    def _declare(self, name: str, default: Any, text: str) -> Any:
        if name in self.settings.specs():
            return self.get_parameter(name).value
        # Typed here and not by rclpy, which refuses 30 for 30.0 with a traceback.
        descriptor = ParameterDescriptor(description=text, read_only=True, dynamic_typing=True)
        return self.declare_parameter(name, default, descriptor).value
