"""What packages offer as entry points: classes by name, commands and checks."""

from collections.abc import Mapping
from importlib import import_module, metadata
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


def installed_entry_points(group: str, name: str | None = None) -> list[metadata.EntryPoint]:
    """Returns a group's entry points in order of name, or only the one that has this name.

    One distribution may list several packages, so an entry counts only if its package is there.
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
        # A package that is there and broken is for whoever loads the entry to report.
        return error.name not in (None, package)
    except Exception:
        return True
    return True
