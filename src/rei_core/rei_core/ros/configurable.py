"""Declares a node's parameters from its table, and validates changes while it runs."""

from collections.abc import Sequence
from typing import Any, TypeVar

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from rei_core import InputError
from rei_core.ros.settings import check_names, declared_value, descriptor_of, with_changes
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
        """Is called on the executor after these parameters were set, with `settings` updated."""

    def check_parameter_names(self) -> None:
        """Raises `InputError` if a node with a table was given a misspelt parameter name."""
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
        self.add_on_set_parameters_callback(self._validate_changes)
        self.add_post_set_parameters_callback(self._apply_changes)

    def set_parameters_atomically(self, parameter_list: list[Parameter]) -> Any:
        """Sets parameters for the parameter services, with clearer refusals than rclpy's own."""
        for name in (one.name for one in parameter_list if not self.has_parameter(one.name)):
            meant = nearest(name, self.get_parameters_by_prefix(""))
            reason = f"{self.get_name()} has no parameter {name!r}; the nearest is {meant!r}"
            return SetParametersResult(successful=False, reason=reason)
        result = self._validate_changes(parameter_list)
        return super().set_parameters_atomically(parameter_list) if result.successful else result

    def _in_table(self, parameters: list[Parameter]) -> dict[str, Any]:
        return {one.name: one.value for one in parameters if one.name in self.settings.specs()}

    def _widen_integers(self, parameters: list[Parameter]) -> list[Parameter]:
        """Converts integers for float parameters, since rclpy would refuse 30 for 30.0."""
        floats = [n for n, spec in self.settings.specs().items() if type(spec.default) is float]
        return [
            Parameter(one.name, value=float(one.value))
            if one.name in floats and type(one.value) is int
            else one
            for one in parameters
        ]

    def _validate_changes(self, parameters: list[Parameter]) -> Any:
        try:
            if values := self._in_table(parameters):
                with_changes(self.settings, values)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _apply_changes(self, parameters: list[Parameter]) -> None:
        if values := self._in_table(parameters):
            self.settings = with_changes(self.settings, values)
            self.settings_changed(frozenset(values))

    def parameter(self, name: str, default: T, description: str) -> T:
        """Declares a read-only parameter, unless the table has it, and returns its value.

        Raises `InputError` if the value's type is not that of `default`.
        """
        value = self._declare(name, default, description)
        if type(default) is float and type(value) is int:
            value = float(value)
        if type(value) is not type(default):
            raise InputError(f"parameter {name} must be a {type(default).__name__}, not {value!r}")
        return value

    def words(self, name: str, default: Sequence[str], description: str) -> list[str]:
        """Is like `parameter`, for a list of strings or one comma-separated string."""
        value = self._declare(name, ", ".join(default), description) or ""
        items = value.split(",") if isinstance(value, str) else value
        if not (isinstance(items, list) and all(isinstance(item, str) for item in items)):
            raise InputError(f"parameter {name} must be a list of words")
        return [item.strip() for item in items if item.strip()]

    def _declare(self, name: str, default: Any, text: str) -> Any:
        if name in self.settings.specs():
            return self.get_parameter(name).value
        # The caller checks the type, because rclpy would refuse 30 for 30.0 with a traceback.
        descriptor = ParameterDescriptor(description=text, read_only=True, dynamic_typing=True)
        return self.declare_parameter(name, default, descriptor).value
