"""Reads a run's bag with rosbags, from the definitions that it carries."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mcap import records
from mcap.stream_reader import StreamReader
from rosbags.highlevel import AnyReader

from rei_bench.bag.writer import METADATA_FILE, NAMESPACE, STORAGE_FILE, BagWriter, Channel
from rei_core import InputError, describe


def read_topics(run: Path | str, *names: str) -> Iterator[tuple[str, Any]]:
    """The messages of a run on these topics, or on all, each with its topic's name, in order.

    `run` is a run's folder or the bag in it. A run that was killed, or is still going, reads too.
    """
    folder = _bag_folder(Path(run).expanduser())
    try:
        with contextlib.ExitStack() as stack:
            whole = folder
            if not (folder / METADATA_FILE).exists():
                whole = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "bag"
                _salvage(folder / STORAGE_FILE, whole)
            reader = stack.enter_context(AnyReader([whole]))
            by_id = {c.id: c.topic.removeprefix(f"{NAMESPACE}/") for c in reader.connections}
            wanted = [c for c in reader.connections if not names or by_id[c.id] in names]
            for connection, _, data in reader.messages(wanted) if wanted else ():
                yield by_id[connection.id], reader.deserialize(data, connection.msgtype)
    except Exception as error:
        raise InputError(f"cannot read the bag in {folder}: {describe(error)}") from error


def _bag_folder(run: Path) -> Path:
    for folder in (run / "bag", run):
        if (folder / METADATA_FILE).is_file() or (folder / STORAGE_FILE).is_file():
            return folder
    raise InputError(f"{run} holds no bag" if run.exists() else f"the run {run} does not exist")


def _salvage(unfinished: Path, folder: Path) -> None:
    """Copies all that was flushed into a whole bag. rosbags cannot read a file with no index."""
    schemas: dict[int, records.Schema] = {}
    channels: dict[int, Channel] = {}
    writer = None
    for record in _flushed_records(unfinished):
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
            writer = writer or BagWriter(folder, channels.values())
            writer.write(channels[record.channel_id].topic, record.log_time, record.data)
    if writer is None:
        raise InputError("the run ended before it had written anything")
    writer.close()


def _flushed_records(path: Path) -> Iterator[records.McapRecord]:
    # The file may break off anywhere, and each part of the parser fails in a way of its own.
    with path.open("rb") as file:
        try:
            yield from StreamReader(file, validate_crcs=True).records
        except Exception:
            if file.read(1):
                raise
