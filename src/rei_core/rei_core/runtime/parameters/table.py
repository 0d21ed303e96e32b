"""Defines a node's parameters as a typed table, which needs no ROS.

A table is a frozen dataclass whose fields come from `parameter`. The node declares its ROS
parameters from the table, and a parameter file is checked against it before the node starts.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar, cast

from rei_core.errors import InputError

Words = tuple[str, ...]
"""A list of words or phrases. A user may also give it as one comma-separated string."""

NOT_NEGATIVE = (0.0, math.inf)
"""A range for `parameter` that allows 0 and above."""
POSITIVE = (0.001, math.inf)
"""A range for `parameter` that allows 0.001 and above."""
AT_LEAST_ONE = (1, math.inf)
"""A range for `parameter` that allows 1 and above."""
MAX_INTEGER = 2**63 - 1

T = TypeVar("T", bool, int, float, str, Words)

_SEPARATOR = re.compile(r"[,;\n]")
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "a string"}


@dataclass(frozen=True)
class ParameterSpec:
    """The definition of one parameter. `parameter` explains the fields."""

    default: bool | int | float | str | Words
    description: str
    within: tuple[float, float] | None = None
    changeable: bool = False
    check: Callable[[Any], object] | None = None
    distinctive: bool = False
    phrase_words: int = 1

    def convert(self, name: str, value: object) -> Any:
        """Returns the value in the parameter's own type, or raises `InputError`."""
        kind = type(self.default)
        if kind is tuple:
            value = self._words(name, value)
        elif kind is float and type(value) is int and abs(value) <= MAX_INTEGER:
            value = float(value)
        elif kind is int and type(value) is float and value.is_integer():
            value = int(value)
        if type(value) is not kind:
            raise InputError(f"{name} must be {_KINDS[kind]}, not {value!r}")
        if type(value) is int and abs(value) > MAX_INTEGER:
            raise InputError(f"{name} is too large for a ROS parameter")
        if self.within and not self.within[0] <= cast(float, value) <= self.within[1]:
            least, most = self.within
            wanted = f"at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
            raise InputError(f"{name} must be {wanted}, not {value}")
        if self.check:
            self.check(value)
        return value

    def _words(self, name: str, value: object) -> Words:
        if isinstance(value, str):
            text = value.strip()
            if text.startswith("[") and text.endswith("]"):
                value = [item.strip(" '\"") for item in text[1:-1].split(",")]
            elif not _SEPARATOR.search(text) and len(text.split()) > self.phrase_words:
                raise InputError(
                    f"{name} has spaces and no commas: write [{', '.join(text.split())}] "
                    f"for several, or [{text}] for one"
                )
            else:
                value = [text]
        if not (isinstance(value, list | tuple) and all(isinstance(one, str) for one in value)):
            raise InputError(f"{name} must be a list of words, not {value!r}")
        items = (item.strip() for one in value for item in _SEPARATOR.split(one))
        return tuple(filter(None, items))


def parameter(
    default: T,
    description: str,
    *,
    within: tuple[float, float] | None = None,
    changeable: bool = False,
    check: Callable[[Any], object] | None = None,
    distinctive: bool = False,
    phrase_words: int = 1,
) -> T:
    """Returns a field for a `Parameters` class.

    Args:
        default: The default value, whose type is the parameter's type.
        description: The text that `ros2 param describe` shows.
        within: The least and the greatest allowed value of a number.
        changeable: Whether the parameter may be set while the node runs.
        check: Is given a value of the right type, and raises `InputError` if it cannot be used.
        distinctive: Whether other programs are unlikely to use this name. That helps to recognise a
            block of a parameter file that was meant for this node, but has the wrong node name.
        phrase_words: For a list that is given as one string without commas, the most words that
            count as one item. With more, such as "mug plate bowl", the user is asked for commas.
    """
    spec = ParameterSpec(default, description, within, changeable, check, distinctive, phrase_words)
    return field(default=default, metadata={"spec": spec})


@dataclass(frozen=True, kw_only=True)
class Parameters:
    """The base of a node's parameter table: a frozen dataclass with fields from `parameter`.

    Creating an instance converts each value to its parameter's type, and raises `InputError` if one
    is invalid.
    """

    def __post_init__(self) -> None:
        for name, spec in self.specs().items():
            if (value := getattr(self, name)) is not spec.default:
                object.__setattr__(self, name, spec.convert(name, value))

    @classmethod
    def specs(cls) -> dict[str, ParameterSpec]:
        """Returns the definition of each parameter, by name."""
        return {one.name: one.metadata["spec"] for one in fields(cls)}


@dataclass(frozen=True, kw_only=True)
class ManagedParameters(Parameters):
    """The parameters that every `ManagedNode` has, and the base of such a node's table."""

    live: bool = parameter(
        True, "False in a bench run: no lifecycle services, diagnostics or dialogue policy."
    )
    autostart: bool = parameter(True, "Configure and activate at start.")
    discovery_seconds: float = parameter(
        0.5,
        "Seconds to listen at start for the same node on another machine; 4 to be sure.",
        within=(0.0, 600.0),
    )
