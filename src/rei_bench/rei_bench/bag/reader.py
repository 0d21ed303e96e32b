"""Reads bags with rosbags, from the definitions that they carry."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from mcap import records
from mcap.stream_reader import StreamReader
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from rei_bench.bag.writer import METADATA_FILE, NAMESPACE, STORAGE_FILE, Channel
from rei_core import InputError, describe


class Stored(NamedTuple):
    channel: Channel
    nanoseconds: int
    data: bytes


class Codec:
    """Between stored bytes and messages, with no ROS."""

    def __init__(self) -> None:
        self._store = get_typestore(Stores.EMPTY)

    def decode(self, stored: Stored) -> Any:
        name = stored.channel.type
        if name not in self._store.types:
            self._store.register(get_types_from_msg(stored.channel.definition, name))
        return self._store.deserialize_cdr(stored.data, name)

    def encode(self, message: Any) -> bytes:
        """One that came from `decode`."""
        return bytes(self._store.serialize_cdr(message, message.__msgtype__))


def read_topics(run: Path | str, *names: str) -> Iterator[tuple[str, Any]]:
    """The messages of a run on these topics, or on all, each with its topic's name, in order.

    `run` is a run's folder or the bag in it. A run that was killed, or is still going, reads too.
    """
    wanted = {f"{NAMESPACE}/{name}" for name in names}
    for topic, message in read_bag(run, lambda topic: not names or topic in wanted):
        yield topic.removeprefix(f"{NAMESPACE}/"), message


def read_bag(path: Path | str, wanted: Callable[[str], bool]) -> Iterator[tuple[str, Any]]:
    """The same for any rosbag2, with topics by their full names."""
    folder = _bag_folder(Path(path).expanduser())
    with _reading(folder):
        if not (folder / METADATA_FILE).exists():
            # rosbags cannot open a file that has no index.
            codec = Codec()
            for stored in read_stored(folder):
                if wanted(stored.channel.topic):
                    yield stored.channel.topic, codec.decode(stored)
            return
        with AnyReader([folder]) as reader:
            connections = [c for c in reader.connections if wanted(c.topic)]
            for connection, _, data in reader.messages(connections) if connections else ():
                yield connection.topic, reader.deserialize(data, connection.msgtype)


def read_stored(folder: Path) -> Iterator[Stored]:
    """All that was flushed to a bag of ours, whether or not it was closed."""
    schemas: dict[int, records.Schema] = {}
    channels: dict[int, Channel] = {}
    with _reading(folder):
        for record in _flushed_records(folder / STORAGE_FILE):
            if isinstance(record, records.Schema):
                schemas[record.id] = record
            elif isinstance(record, records.Channel):
                schema, metadata = schemas[record.schema_id], record.metadata
                channels[record.id] = Channel(
                    record.topic,
                    schema.name,
                    schema.data.decode(),
                    metadata["topic_type_hash"],
                    metadata["offered_qos_profiles"],
                )
            elif isinstance(record, records.Message):
                yield Stored(channels[record.channel_id], record.log_time, record.data)


@contextlib.contextmanager
def _reading(folder: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"cannot read the bag in {folder}: {describe(error)}") from error


def _bag_folder(run: Path) -> Path:
    for folder in (run / "bag", run):
        if (folder / METADATA_FILE).is_file() or (folder / STORAGE_FILE).is_file():
            return folder
    raise InputError(f"{run} holds no bag" if run.exists() else f"the run {run} does not exist")


def _flushed_records(path: Path) -> Iterator[records.McapRecord]:
    # The file may break off anywhere, and each part of the parser fails in a way of its own.
    with path.open("rb") as file:
        size = path.stat().st_size
        try:
            yield from StreamReader(file, validate_crcs=True).records
        except Exception:
            if file.tell() < size:
                raise
