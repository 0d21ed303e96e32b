"""Defines options once, as the fields of a dataclass, for both a command and a launch file."""

import re
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from typing import Any, Self

from rei_core.errors import InputError

_NAMESPACE = re.compile(r"(/[A-Za-z_]\w*)*", re.ASCII)
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def option(default: Any, text: str, choices: tuple[str, ...] = (), metavar: str = "") -> Any:
    """Returns a field for an `Options` class.

    Args:
        default: The default value, whose type is the option's type.
        text: The help text.
        choices: The allowed values, if they are limited.
        metavar: What the help shows in place of the value. By default it lists the choices.
    """
    metavar = metavar or "|".join(choices)
    return field(default=default, metadata={"help": text, "choices": choices, "metavar": metavar})


@dataclass(frozen=True)
class Options:
    """The base of a frozen dataclass whose fields come from `option`.

    Each field is a bool, an int, a float or a string, so that it can also be a ROS parameter. A
    value that is not among its field's choices raises `InputError`.
    """

    def __post_init__(self) -> None:
        for one in fields(self):
            choices, value = one.metadata["choices"], getattr(self, one.name)
            if choices and value not in choices:
                raise InputError(f"unknown {one.name} {value!r}; choose from {', '.join(choices)}")

    @classmethod
    def parsed(cls, values: Mapping[str, str]) -> dict[str, Any]:
        """Converts strings to their options' types. Raises `InputError` for a bad name or value."""
        known = {one.name: one for one in fields(cls)}
        for name in values.keys() - known.keys():
            raise InputError(f"unknown option {name!r}; choose from {', '.join(known)}")
        return {name: _parse(known[name], text) for name, text in values.items()}

    @classmethod
    def from_text(cls, values: Mapping[str, str]) -> Self:
        """Builds the options from the strings of a command line or of launch arguments."""
        return cls(**cls.parsed(values))


def help_text(one: Field[Any]) -> str:
    """Returns an option's help, followed by its default unless that is empty, zero or false."""
    default = f" Default: {'on' if one.default is True else one.default}." if one.default else ""
    return f"{one.metadata['help']}{default}"


def checked_namespace(name: str) -> str:
    """Returns a namespace with a leading slash and no trailing one, or raises `InputError`.

    The root is returned as "/", and an empty name stays empty.
    """
    namespace = f"/{name.strip('/')}".rstrip("/")
    if not _NAMESPACE.fullmatch(namespace):
        raise InputError(f"namespace must look like /lab/robot1, not {name!r}")
    return namespace or name[:1]


def _parse(one: Field[Any], text: str) -> Any:
    kind: Any = type(one.default)
    try:
        if kind is bool:
            return _TRUTH[text.strip().lower()]
        return text.strip().lower() if one.metadata["choices"] else kind(text)
    except (KeyError, ValueError):
        wanted = {bool: "true or false", int: "a whole number", float: "a number"}[kind]
        raise InputError(f"{one.name} must be {wanted}, not {text!r}") from None
