"""Finds the definitions of the message types that are installed on this machine."""

import json
import os
import sys
from pathlib import Path

from rei_core import InputError


def installed_type(name: str) -> tuple[str, str]:
    """Returns the definition of a type such as `std_msgs/msg/String`, and its hash.

    The definitions of the types that it uses are appended, in rosbag2's format. Raises `InputError`
    if the type is not installed.
    """
    # rosidl installs this beside each .msg file. It lists the type and all those that it uses.
    described = json.loads(_source(name, "json"))["type_hashes"]
    hashes = {entry["type_name"]: entry["hash_string"] for entry in described}
    definition = _source(name, "msg") + "".join(
        f"\n{'=' * 80}\nMSG: {used.replace('/msg/', '/')}\n{_source(used, 'msg')}"
        for used in hashes
        if used != name
    )
    return definition, hashes[name]


def _source(name: str, suffix: str) -> str:
    # ROS from pip wheels has no setup script, and its prefix is the venv.
    prefixes = [*os.getenv("AMENT_PREFIX_PATH", "").split(os.pathsep), sys.prefix]
    for prefix in filter(None, prefixes):
        if (path := Path(prefix, "share", f"{name}.{suffix}")).is_file():
            return path.read_text("utf-8")
    raise InputError(f"the definition of {name} is not installed; source the workspace that has it")
