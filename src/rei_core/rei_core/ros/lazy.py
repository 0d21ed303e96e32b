"""Delays deserialising a message until a field after its first few is read."""

import struct
from functools import cache, cached_property
from typing import Any

from rclpy.serialization import deserialize_message

_HEADER_BYTES = 4
_BYTE_ORDERS = {b"\x00\x00": ">", b"\x00\x01": "<"}
"""The byte order of plain CDR, by the first two bytes of a message."""
_LAYOUTS = {
    "builtin_interfaces/Time": ("uint32", "uint32"),
    "std_msgs/Header": ("uint32", "uint32", "string"),
}


class LazyMessage:
    """Wraps a serialised message, and offers its fields as attributes.

    The leading strings and revision numbers are read straight from the bytes, and any other field
    deserialises the whole message. Most subscribers want only the conversation and the revision of
    most scenes, and building a Scene's Python objects takes a hundred times as long as reading
    those.
    """

    def __init__(self, data: bytes, message_type: Any) -> None:
        self._data, self._type = data, message_type
        vars(self).update(_leading_values(data, message_type))

    @cached_property
    def whole(self) -> Any:
        """The fully deserialised message."""
        return deserialize_message(self._data, self._type)

    def __getattr__(self, name: str) -> Any:
        if not hasattr(self._type, name):
            raise AttributeError(name)
        return getattr(self.whole, name)


def _leading_values(data: bytes, message_type: Any) -> dict[str, str | int]:
    """Returns the strings and revisions that come before the first field of any other kind."""
    if not (order := _BYTE_ORDERS.get(data[:2])):
        return {}
    values: dict[str, str | int] = {}
    at = _HEADER_BYTES
    for name, kind in _leading_fields(message_type):
        code, size = ("Q", 8) if kind == "uint64" else ("I", 4)
        at += -(at - _HEADER_BYTES) % size
        (value,) = struct.unpack_from(order + code, data, at)
        at += size
        if kind == "string":
            # The number is the string's length, which counts its closing null.
            text, at = data[at : at + value], at + value
            value = text[:-1].decode(errors="replace")
        if name:
            values[name] = value
    return values


@cache
def _leading_fields(message_type: Any) -> tuple[tuple[str, str], ...]:
    """Returns the leading fields' names and types. The parts of a stamp or header are unnamed."""
    fields = []
    for name, kind in message_type.get_fields_and_field_types().items():
        if kind in _LAYOUTS:
            fields += [("", part) for part in _LAYOUTS[kind]]
        elif kind in ("string", "uint64"):
            fields.append((name, kind))
        else:
            break
    return tuple(fields)
