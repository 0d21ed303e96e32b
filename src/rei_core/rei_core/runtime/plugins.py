"""Finds the classes, commands and checks that installed packages register as entry points."""

from collections.abc import Mapping
from importlib import import_module, metadata
from typing import TypeVar

from rei_core.errors import InputError, describe

T = TypeVar("T")


def names_in(group: str, built_in: Mapping[str, object]) -> list[str]:
    """Returns the names of the built-in classes, followed by those of the group's entry points."""
    return list(dict.fromkeys([*built_in, *sorted(metadata.entry_points(group=group).names)]))


def find_class(name: str, group: str, built_in: Mapping[str, type[T]], base: type[T]) -> type[T]:
    """Returns the built-in class or the plug-in that has this name.

    Args:
        name: The name that the user gave.
        group: The entry-point group of the plug-ins, such as "rei.planners".
        built_in: rei's own classes by name. They take precedence over plug-ins.
        base: The class that a plug-in must inherit from.

    Raises:
        InputError: The name is unknown, or its plug-in fails to load or has the wrong base class.
    """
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


def installed_entry_points(group: str, name: str | None = None) -> list[metadata.EntryPoint]:
    """Returns a group's entry points sorted by name, or only the one that has this name.

    One distribution may list the entry points of several packages, so those whose package is not
    installed are left out.
    """
    found: dict[str, metadata.EntryPoint] = {}
    for entry in metadata.entry_points(group=group):
        if name in (None, entry.name) and _can_import(entry.module.partition(".")[0]):
            found.setdefault(entry.name, entry)
    return [found[key] for key in sorted(found)]


def _can_import(package: str) -> bool:
    try:
        import_module(package)
    except ImportError as error:
        # A broken package counts as installed, so that loading its entry point reports the error.
        return error.name not in (None, package)
    except Exception:
        return True
    return True
