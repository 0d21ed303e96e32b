"""rosbag2's two storage formats. Each reader passes over channels that do not hold CDR."""

import contextlib
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from rei_core.bag.layout import Channel, Stored
from rei_core.bag.libraries import late_import

Wanted = Callable[[Channel], bool]

_CDR = "cdr"
_MSG_DEFINITION = "ros2msg"


def read_mcap(path: Path, wanted: Wanted) -> Iterator[Stored]:
    with late_import():
        from mcap import records
    schemas: dict[int, records.Schema] = {}
    channels: dict[int, Channel] = {}
    for record in _flushed_records(path):
        if isinstance(record, records.Message):
            if channel := channels.get(record.channel_id):
                yield Stored(channel, record.log_time, record.data)
        elif isinstance(record, records.Schema):
            schemas[record.id] = record
        elif isinstance(record, records.Channel) and record.message_encoding == _CDR:
            if not (schema := schemas.get(record.schema_id)):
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


def _flushed_records(path: Path) -> Iterator[Any]:
    with late_import():
        from mcap.stream_reader import StreamReader
    # The file may break off anywhere, and each part of the parser fails in a way of its own.
    with path.open("rb") as file:
        size = path.stat().st_size
        try:
            yield from StreamReader(file, validate_crcs=True).records
        except Exception:
            if file.tell() < size:
                raise


def read_sqlite(path: Path, wanted: Wanted) -> Iterator[Stored]:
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
            yield Stored(channels[key], nanoseconds, data)


def _sqlite_channels(database: sqlite3.Connection) -> Iterator[tuple[int, Channel]]:
    """Older releases of rosbag2 have fewer columns, and no table of definitions."""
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
