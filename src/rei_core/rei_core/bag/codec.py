"""Converts between a bag's bytes and messages, with no ROS."""

import contextlib
from functools import lru_cache
from typing import Any

from rei_core.bag.definitions import installed_type
from rei_core.bag.layout import Channel, StoredMessage
from rei_core.bag.libraries import late_import


class Codec:
    """Decodes and encodes the messages of a bag, as rosbags' message objects.

    It parses a type's definition only when it first decodes a message of that type. So a bad
    definition does no harm if its messages are never decoded.
    """

    def __init__(self) -> None:
        self._typestores: dict[str, Any] = {}

    def decode(self, stored: StoredMessage) -> Any:
        """Returns the message that the stored bytes hold."""
        name = stored.channel.type
        if name not in self._typestores:
            self._typestores[name] = _typestore_for(stored.channel)
        return self._typestores[name].deserialize_cdr(stored.data, name)

    def encode(self, message: Any) -> bytes:
        """Returns a message's bytes. `decode` must have been given a message of the same type."""
        name = message.__msgtype__
        return bytes(self._typestores[name].serialize_cdr(message, name))


@lru_cache(maxsize=64)
def _typestore_for(channel: Channel) -> Any:
    """Uses the bag's own definition, or the installed one if the bag's is absent or unreadable."""
    with late_import():
        from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore

    def typestore(definition: str) -> Any:
        store = get_typestore(Stores.EMPTY)
        store.register(get_types_from_msg(definition, channel.type))
        store.get_msgdef(channel.type)  # This fails if a type that it uses is missing.
        return store

    if channel.definition.strip():
        with contextlib.suppress(TypesysError, KeyError):
            return typestore(channel.definition)
    return typestore(installed_type(channel.type)[0])
