"""The pages of the Python names. mkdocstrings expands each `::: name` from the docstrings."""

import inspect
import pkgutil
import re
import tomllib
from collections.abc import Iterator
from typing import Any, get_args, get_type_hints

from reference_pages import ROOT

_INTERNAL_INTRODUCTION = """# Between rei's packages

rei's packages offer these modules to one another. They are
[not public](../architecture.md#what-is-public), so any release may change them."""
_NESTED_HEADING = """

## Nested records

These are the types of some fields above. Read their fields, but do not import them by name."""
_NESTED_OPTIONS = """
    options:
      heading_level: 3
      show_root_full_path: false"""


def public_names() -> list[str]:
    """Returns the modules and the single names that the architecture page declares public."""
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    section = page.partition("\n## What is public\n")[2].partition("\n#")[0]
    return list(dict.fromkeys(re.findall(r"`(rei_(?!interfaces)[\w.]+)`", section)))


def internal_modules() -> list[str]:
    """Returns the further modules that import-linter lets one package import from another."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"]
    allowed = [line for one in settings["contracts"] for line in one.get("ignored_imports", [])]
    return [line.removeprefix("** -> ") for line in allowed if line.startswith("** -> ")]


def public_pages() -> dict[str, str]:
    """Returns a page for each package that has public names."""
    pages: dict[str, str] = {}
    for name in public_names():
        package = name.partition(".")[0]
        pages[package] = pages.get(package, f"# {package}") + f"\n\n::: {name}"
    for record in _nested_records():
        package = record.__module__.partition(".")[0]
        if _NESTED_HEADING not in pages[package]:
            pages[package] += _NESTED_HEADING
        pages[package] += f"\n\n::: {record.__module__}.{record.__name__}{_NESTED_OPTIONS}"
    return pages


def _nested_records() -> list[type]:
    """Returns rei's classes that are not public by name, but are the types of public fields."""
    values = []
    for named in map(pkgutil.resolve_name, public_names()):
        is_module = inspect.ismodule(named)
        values += [getattr(named, name) for name in named.__all__] if is_module else [named]
    classes = list(filter(inspect.isclass, values))
    public = len(classes)
    # The list grows during the loop, because a nested record has fields of its own.
    for record in classes:
        for hint in get_type_hints(record).values():
            classes += [one for one in dict.fromkeys(_classes_in(hint)) if one not in classes]
    return classes[public:]


def _classes_in(hint: Any) -> Iterator[type]:
    if inspect.isclass(hint) and hint.__module__.startswith("rei_"):
        yield hint
    for argument in get_args(hint):
        yield from _classes_in(argument)


def internal_page() -> str:
    return "\n\n".join([_INTERNAL_INTRODUCTION, *(f"::: {name}" for name in internal_modules())])
