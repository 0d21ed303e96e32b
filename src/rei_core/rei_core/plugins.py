"""Classes by name: rei's own, and those that other packages offer as entry points."""

from collections.abc import Mapping
from importlib import metadata
from typing import TypeVar

from rei_core.errors import InputError, describe

T = TypeVar("T")


def names_in(group: str, built_in: Mapping[str, object]) -> list[str]:
    return list(dict.fromkeys([*built_in, *sorted(metadata.entry_points(group=group).names)]))


def find_class(name: str, group: str, built_in: Mapping[str, type[T]], base: type[T]) -> type[T]:
    if name in built_in:
        return built_in[name]
    kind = base.__name__.lower()
    if name not in (known := names_in(group, built_in)):
        raise InputError(f"unknown {kind} {name!r}; choose from {', '.join(known)}")
    try:
        found = metadata.entry_points(group=group)[name].load()
    except Exception as error:
        raise InputError(f"cannot load {kind} {name!r}: {describe(error)}") from error
    if not (isinstance(found, type) and issubclass(found, base)):
        package = base.__module__.partition(".")[0]
        raise InputError(f"{kind} {name!r} is not a subclass of {package}.{base.__name__}")
    return found
