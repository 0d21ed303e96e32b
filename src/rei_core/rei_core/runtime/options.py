"""Options that a command line and a launch file share, as the fields of a dataclass."""

import re
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from typing import Any, Self

from rei_core.errors import InputError

_NAMESPACE = re.compile(r"(/[A-Za-z_]\w*)*", re.ASCII)
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def option(default: Any, text: str, choices: tuple[str, ...] = (), metavar: str = "") -> Any:
    metavar = metavar or "|".join(choices)
    return field(default=default, metadata={"help": text, "choices": choices, "metavar": metavar})


@dataclass(frozen=True)
class Options:
    """Each value has a type that a ROS parameter can have. A bad one raises `InputError`."""

    def __post_init__(self) -> None:
        for one in fields(self):
            choices, value = one.metadata["choices"], getattr(self, one.name)
            if choices and value not in choices:
                raise InputError(f"unknown {one.name} {value!r}; choose from {', '.join(choices)}")

    @classmethod
    def parsed(cls, values: Mapping[str, str]) -> dict[str, Any]:
        known = {one.name: one for one in fields(cls)}
        for name in values.keys() - known.keys():
            raise InputError(f"unknown option {name!r}; choose from {', '.join(known)}")
        return {name: _parse(known[name], text) for name, text in values.items()}

    @classmethod
    def from_text(cls, values: Mapping[str, str]) -> Self:
        """From the strings of a command line or of launch arguments."""
        return cls(**cls.parsed(values))


def described(one: Field[Any]) -> str:
    default = f" Default: {'on' if one.default is True else one.default}." if one.default else ""
    return f"{one.metadata['help']}{default}"


def checked_namespace(name: str) -> str:
    """Returns it with a leading slash. The root is "/", and an empty name stays empty."""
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
