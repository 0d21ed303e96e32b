"""The pages of the Python names. mkdocstrings expands each `::: name` from the docstrings."""

import re
import tomllib

from reference_pages import ROOT

_INTERNAL_INTRODUCTION = """# Between rei's packages

rei's packages offer these modules to one another. They are
[not public](../architecture.md#what-is-public), so any release may change them."""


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
    return pages


def internal_page() -> str:
    return "\n\n".join([_INTERNAL_INTRODUCTION, *(f"::: {name}" for name in internal_modules())])
