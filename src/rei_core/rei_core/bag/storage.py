"""Reads rosbag2's two storage formats, MCAP and SQLite. Channels that are not CDR are skipped."""

import contextlib
import io
import sqlite3
import struct
from collections.abc import Callable, Iterator
from pathlib import Path

from rei_core.bag.layout import Channel, StoredMessage
from rei_core.bag.libraries import late_import
from rei_core.bag.mcap_file import CHANNEL, MESSAGE, SCHEMA, Damage, read_records

ChannelFilter = Callable[[Channel], bool]

_CDR = "cdr"
_MSG_DEFINITION = "ros2msg"
_MESSAGE_HEAD = struct.Struct("<H4xQ8x")
"""An MCAP message's channel and time."""


def read_mcap(path: Path, wanted: ChannelFilter) -> Iterator[StoredMessage | Damage]:
    """Yields the wanted messages of an .mcap file, and its damaged ranges, in the file's order."""
    with late_import():
        from mcap import records
        from mcap.data_stream import ReadDataStream
    schemas: dict[int, records.Schema] = {}
    channels: dict[int, Channel] = {}
    for found in read_records(path):
        if isinstance(found, Damage):
            yield found
            continue
        opcode, body = found
        if opcode == MESSAGE:
            key, nanoseconds = _MESSAGE_HEAD.unpack_from(body)
            if channel := channels.get(key):
                yield StoredMessage(channel, nanoseconds, body[_MESSAGE_HEAD.size :])
        elif opcode == SCHEMA:
            described = records.Schema.read(ReadDataStream(io.BytesIO(body)))
            schemas[described.id] = described
        elif opcode == CHANNEL:
            record = records.Channel.read(ReadDataStream(io.BytesIO(body)))
            if record.message_encoding != _CDR or not (schema := schemas.get(record.schema_id)):
                continue
            channel = Channel(
                record.topic,
                schema.name,
                schema.data.decode(errors="replace") if schema.encoding == _MSG_DEFINITION else "",
                record.metadata.get("topic_type_hash", ""),
                record.metadata.get("offered_qos_profiles", ""),
            )
            if wanted(channel):
                channels[record.id] = channel


def read_sqlite(path: Path, wanted: ChannelFilter) -> Iterator[StoredMessage]:
    """Yields the wanted messages of a .db3 file, in order of time."""
    # An immutable database is read without writing beside it, but also without its write-ahead
    # log, which is where a killed recorder may have left its latest messages.
    access = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    address = f"{path.resolve().as_uri()}?{access}"
    with contextlib.closing(sqlite3.connect(address, uri=True)) as database:
        database.text_factory = lambda data: data.decode(errors="replace")
        database.row_factory = sqlite3.Row
        channels = {key: one for key, one in _sqlite_channels(database) if wanted(one)}
        query = (
            "SELECT topic_id, timestamp, data FROM messages "
            f"WHERE topic_id IN ({','.join('?' * len(channels))}) ORDER BY timestamp, id"
        )
        for key, nanoseconds, data in database.execute(query, list(channels)):
            yield StoredMessage(channels[key], nanoseconds, data)


def _sqlite_channels(database: sqlite3.Connection) -> Iterator[tuple[int, Channel]]:
    """Yields each CDR channel with its id. Older bags lack some columns, and the definitions."""
    definitions = {}
    if database.execute("PRAGMA table_info(message_definitions)").fetchall():
        query = (
            "SELECT topic_type, encoded_message_definition FROM message_definitions "
            "WHERE encoding = ?"
        )
        definitions = dict(database.execute(query, [_MSG_DEFINITION]))
    for row in map(dict, database.execute("SELECT * FROM topics")):
        if row["serialization_format"] == _CDR:
            channel = Channel(
                row["name"],
                row["type"],
                definitions.get(row["type"], ""),
                row.get("type_description_hash", ""),
                row.get("offered_qos_profiles", ""),
            )
            yield row["id"], channel
