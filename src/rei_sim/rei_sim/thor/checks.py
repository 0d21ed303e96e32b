"""Checks whether AI2-THOR can start on this machine, and says how to fix what prevents it."""

import os
import shutil
import subprocess
from importlib import metadata
from pathlib import Path

from rei_core import InputError

_INSTALL = "run pip install '.[thor]' in rei's folder"
_PINS = {
    "ai2thor": ("2.1.0", "ALFRED's scenes restore on no other version"),
    "werkzeug": ("2.0.3", "later versions hang at the first reset"),
    "flask": ("2.0.3", "later versions need a later Werkzeug"),
}
_DOWNLOAD = "from ai2thor.controller import Controller; Controller().download_binary()"
_DISPLAY = "start an X server with GLX and set DISPLAY to it"


def checked_build(build: str = "") -> Path:
    """Returns the path of the Unity program to run, after checking all that AI2-THOR needs.

    It never downloads anything.

    Args:
        build: The path of the program. If it is empty, AI2-THOR's default is used.

    Raises:
        InputError: A package is missing or has the wrong version, there is no usable display, or
            the program is missing. The message lists every such problem, with its fix.
    """
    faults = [fault for package in _PINS if (fault := _package_fault(package))]
    path = None
    if build or not faults:
        path = Path(build).expanduser().absolute() if build else _default_build()
    faults += filter(None, [_display_fault(), _build_fault(path, bool(build)) if path else ""])
    if faults or path is None:
        raise InputError("AI2-THOR cannot start:" + "".join(f"\n  - {fault}" for fault in faults))
    return path


def _package_fault(package: str) -> str:
    wanted, reason = _PINS[package]
    try:
        found = metadata.version(package)
    except metadata.PackageNotFoundError:
        return f"{package} is not installed; {_INSTALL}"
    if found == wanted:
        return ""
    return f"{package} is {found}, not {wanted}, and {reason}; pip install {package}=={wanted}"


def _display_fault() -> str:
    if not (display := os.environ.get("DISPLAY")):
        return f"DISPLAY is not set; {_DISPLAY}"
    if not shutil.which("xdpyinfo"):
        return ""
    try:
        answer = subprocess.run(
            ["xdpyinfo"], capture_output=True, text=True, timeout=10, check=True
        )
    except subprocess.SubprocessError:
        return f"no X server answers on display {display}; {_DISPLAY}"
    return "" if "GLX" in answer.stdout else f"display {display} has no GLX; {_DISPLAY}"


def _default_build() -> Path:
    from ai2thor.controller import Controller

    return Path(Controller().executable_path())


def _build_fault(path: Path, given: bool) -> str:
    if path.is_file():
        return "" if os.access(path, os.X_OK) else f"{path} is not executable; chmod +x it"
    if given:
        return f"the Unity build {path} is not a file; give --thor-build the program itself"
    return (
        f'there is no Unity build at {path}; fetch it with python -c "{_DOWNLOAD}", '
        "or name one with --thor-build"
    )
