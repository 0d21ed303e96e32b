"""Imports the message packages that only a bridge needs."""

from importlib import import_module
from types import ModuleType

from rei_core import InputError


def message_types(node: str, *packages: str) -> list[ModuleType]:
    """Returns each package's `msg` module, or raises InputError that says what to install."""
    modules, missing = [], []
    for package in packages:
        try:
            modules.append(import_module(f"{package}.msg"))
        except ImportError:
            missing.append(package)
    if missing:
        debs = " ".join(f"ros-jazzy-{package.replace('_', '-')}" for package in missing)
        raise InputError(
            f"the {node} bridge needs {' and '.join(missing)}: "
            f"run `sudo apt install {debs}`, or build from source in your workspace"
        )
    return modules
