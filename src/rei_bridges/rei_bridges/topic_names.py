"""Checks names and ids against what ROS 2 allows in the name of a topic."""

import re
from collections.abc import Iterable

from rei_core import InputError

_TOKEN = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")
_MAX_TOPIC_LENGTH = 128
"""This leaves room for a namespace and an id within the limit of the middleware."""
_RULE = "up to 64 letters, digits and underscores, with no digit first"


def is_token(name: str) -> bool:
    """Returns whether the name can stand between two slashes of a topic's name."""
    return _TOKEN.fullmatch(name) is not None


def check_topic(name: str) -> None:
    """Raises `InputError` unless the name is a valid absolute or relative topic name."""
    parts = name.removeprefix("/").split("/")
    if len(name) > _MAX_TOPIC_LENGTH or not all(map(is_token, parts)):
        raise InputError(
            f"{name!r} is not a topic name: it may have {_MAX_TOPIC_LENGTH} characters, "
            f"and each part has {_RULE}"
        )


def check_ids(ids: Iterable[str]) -> None:
    """Raises `InputError` unless each id can be a part of a topic's name."""
    for one in ids:
        if not is_token(one):
            raise InputError(f"the id {one!r} cannot be part of a topic name: it must have {_RULE}")
