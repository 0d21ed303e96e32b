"""Writes a rosbag2 in MCAP storage. Unlike rosbags' own writer, it can flush."""

import contextlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml

from rei_core.bag.layout import METADATA_FILE, STORAGE_FILE, Channel
from rei_core.bag.libraries import late_import
from rei_core.files import atomic_write


class BagWriter:
    """Writes a bag that stays readable if the process is killed.

    A new writer fills a temporary file. That file becomes the folder's bag at the end of the
    `draft` block, and later messages are appended to it:

        writer = BagWriter(folder)
        with writer.draft():
            ...  # Write what the bag must have from the start, if anything.
        writer.write(channel, nanoseconds, data)
        writer.close()

    Args:
        folder: The bag's folder, which is created if needed.
        channels: Channels that the bag lists even if they get no message.
    """

    def __init__(self, folder: Path, channels: Iterable[Channel] = ()) -> None:
        with late_import():
            from mcap.writer import Writer
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._draft = folder / f"{STORAGE_FILE}.part"
        self._file = self._draft.open("wb")
        self._mcap = Writer(self._file)
        self._mcap.start(profile="ros2", library="rei")
        self._channels: list[Channel] = []
        self._ids: dict[str, int] = {}
        self._counts: Counter[str] = Counter()
        self._first = self.latest = 0
        for channel in channels:
            self._register(channel)

    @contextlib.contextmanager
    def draft(self) -> Iterator[None]:
        """Replaces the folder's bag with what has been written when the block ends.

        If the block raises, the old bag stays as it was. This does not use `atomic_write`, because
        the file is opened before the block, and keeps growing after it is moved into place.
        """
        try:
            yield
            self.flush()
        except BaseException:
            self.abandon()
            self._draft.unlink()
            raise
        (self._folder / METADATA_FILE).unlink(missing_ok=True)
        self._draft.replace(self._folder / STORAGE_FILE)

    def write(self, channel: Channel, nanoseconds: int, data: bytes) -> None:
        """Adds a message. Its time is increased if necessary, to be after the previous one's."""
        if channel.topic not in self._ids:
            self._register(channel)
        # A clock that is set back must not reorder the messages.
        self.latest = max(nanoseconds, self.latest + 1)
        self._first = self._first or self.latest
        self._mcap.add_message(self._ids[channel.topic], self.latest, data, self.latest)
        self._counts[channel.topic] += 1

    def end_chunk(self) -> None:
        """Passes the buffered messages to the operating system, without waiting for the disk."""
        self._mcap.flush()

    def flush(self) -> None:
        """Waits until everything written so far is on the disk."""
        self.end_chunk()
        self.sync()

    def sync(self) -> None:
        """Waits until the ended chunks are on the disk. Other threads may write meanwhile."""
        os.fsync(self._file.fileno())

    def abandon(self) -> None:
        """Closes the file without finishing it, as if the process had been killed."""
        with contextlib.suppress(OSError):
            self._file.close()

    def close(self) -> None:
        """Finishes the storage file and writes the metadata file, which only a closed bag has."""
        information = self._information()
        with self._file:
            self._mcap.add_metadata("rosbag2", {"serialized_metadata": yaml.safe_dump(information)})
            self._mcap.finish()
            self._file.flush()
            os.fsync(self._file.fileno())
        with atomic_write(self._folder / METADATA_FILE) as draft:
            draft.write_text(yaml.safe_dump({"rosbag2_bagfile_information": information}), "utf-8")

    def _register(self, channel: Channel) -> None:
        schema = self._mcap.register_schema(channel.type, "ros2msg", channel.definition.encode())
        metadata = {"offered_qos_profiles": channel.qos, "topic_type_hash": channel.type_hash}
        self._ids[channel.topic] = self._mcap.register_channel(
            channel.topic, "cdr", schema, metadata
        )
        self._channels.append(channel)

    def _information(self) -> dict[str, Any]:
        def extent() -> dict[str, Any]:
            return {
                "starting_time": {"nanoseconds_since_epoch": self._first},
                "duration": {"nanoseconds": self.latest - self._first},
                "message_count": self._counts.total(),
            }

        topics = [
            {
                "topic_metadata": {
                    "name": channel.topic,
                    "type": channel.type,
                    "serialization_format": "cdr",
                    "offered_qos_profiles": yaml.safe_load(channel.qos),
                    "type_description_hash": channel.type_hash,
                },
                "message_count": self._counts[channel.topic],
            }
            for channel in self._channels
        ]
        return {
            "version": 9,
            "storage_identifier": "mcap",
            **extent(),
            "topics_with_message_count": topics,
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [STORAGE_FILE],
            "files": [{"path": STORAGE_FILE, **extent()}],
            "custom_data": None,
            "ros_distro": "jazzy",
        }
