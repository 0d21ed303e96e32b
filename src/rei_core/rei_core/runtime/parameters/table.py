"""A node's parameters as a typed table, which needs no ROS.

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
"""A list of words or phrases. It may also be given as one string with commas between."""

NOT_NEGATIVE = (0.0, math.inf)
POSITIVE = (0.001, math.inf)
AT_LEAST_ONE = (1, math.inf)
MAX_INTEGER = 2**63 - 1

T = TypeVar("T", bool, int, float, str, Words)

_SEPARATOR = re.compile(r"[,;\n]")
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "a string"}


@dataclass(frozen=True)
class ParameterSpec:
    """One row of a table. Its type is that of its default."""

    default: bool | int | float | str | Words
    description: str
    within: tuple[float, float] | None = None
    """The least and the greatest value of a number."""
    changeable: bool = False
    """It may be set while the node runs."""
    check: Callable[[Any], object] | None = None
    """It is given a value of the right type, and raises `InputError` if that cannot be used."""
    distinctive: bool = False
    """Other programs are unlikely to use this name, so a block that has it was meant for us."""
    phrase_words: int = 1
    """A list given as one string with no comma is a single item if it has at most so many words."""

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
    """Returns a field for a table. `ParameterSpec` explains the arguments."""
    spec = ParameterSpec(default, description, within, changeable, check, distinctive, phrase_words)
    return field(default=default, metadata={"spec": spec})


@dataclass(frozen=True, kw_only=True)
class Parameters:
    """The base of every table. An instance holds valid values, each in its parameter's type."""

    def __post_init__(self) -> None:
        for name, spec in self.specs().items():
            if (value := getattr(self, name)) is not spec.default:
                object.__setattr__(self, name, spec.convert(name, value))

    @classmethod
    def specs(cls) -> dict[str, ParameterSpec]:
        return {one.name: one.metadata["spec"] for one in fields(cls)}


@dataclass(frozen=True, kw_only=True)
class ManagedParameters(Parameters):
    """The base of a lifecycle node's table."""

    live: bool = parameter(
        True, "False in a bench run: no lifecycle services, diagnostics or manners."
    )
    autostart: bool = parameter(True, "Configure and activate at start.")
    discovery_seconds: float = parameter(
        0.5,
        "Seconds to listen at start for the same node on another machine; 4 to be sure.",
        within=(0.0, 600.0),
    )
