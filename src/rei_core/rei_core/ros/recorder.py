"""Records topics to a bag, and keeps the messages of the episodes in progress for the bench."""

import contextlib
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from rclpy.qos import QoSProfile

from rei_core import InfrastructureError
from rei_core.bag import BagWriter
from rei_core.ros.channels import channel_for
from rei_core.ros.lazy import LazyMessage
from rei_core.ros.node import ReiNode
from rei_core.ros.topics import EPISODE_OUTCOME, Topic

_BACKLOG = 2000


@dataclass
class _Episode:
    received: dict[Topic, list[Any]] = field(default_factory=lambda: defaultdict(list))
    unwritten: list[tuple[Topic, int, bytes]] = field(default_factory=list)


class Recorder:
    """Subscribes a node to topics, and writes their messages to a bag.

    The bench learns of messages only through its recorder, so everything that it acts on is in the
    bag. The messages of a followed episode are buffered until its outcome arrives, which keeps each
    episode contiguous in the bag. All other messages are written as they arrive.

    Attributes:
        channels: The bag channel of each topic.
    """

    def __init__(self, node: ReiNode, topics: Iterable[Topic]) -> None:
        self._lock = threading.Lock()
        # Take this before `_lock`. It keeps the bag open while a thread waits for the disk.
        self._disk_lock = threading.Lock()
        self.channels = {topic: channel_for(topic) for topic in topics}
        self._bag: BagWriter | None = None
        self._fault = ""
        self._episodes: dict[str, _Episode] = {}
        self._unflushed = False
        for topic in self.channels:
            qos = QoSProfile(
                depth=_BACKLOG, reliability=topic.qos.reliability, durability=topic.qos.durability
            )
            node.subscribe_in_bulk(replace(topic, qos=qos), partial(self._record, topic))

    def open(self, bag: BagWriter) -> None:
        """Starts to write to this bag. Nothing is written before this call."""
        self._bag = bag

    def follow(self, conversation: str) -> None:
        """Starts to keep an episode's messages, and forgets those of an earlier attempt at it."""
        with self._lock:
            self._episodes.setdefault(conversation, _Episode()).received.clear()

    def unfollow(self, conversation: str) -> None:
        """Writes an episode's buffered messages and forgets it. Later ones are only recorded."""
        with self._lock:
            self._write_out(self._episodes.pop(conversation))

    def received(self, conversation: str, topic: Topic) -> list[Any]:
        """Returns a followed episode's messages on a topic. Do not modify them."""
        with self._lock:
            return list(self._episodes[conversation].received[topic])

    def flush(self) -> None:
        """Waits until what has been written is on the disk.

        Threads that call it together share one wait, and recording goes on meanwhile. Raises
        `InfrastructureError` if any write since `open` has failed.
        """
        with self._disk_lock:
            with self._lock, self._writing():
                bag, self._unflushed = self._bag if self._unflushed else None, False
                if bag:
                    bag.end_chunk()
            try:
                if bag and not self._fault:
                    bag.sync()
            except (OSError, ValueError) as error:  # It is a ValueError if a write has just failed.
                with self._lock:
                    self._stop_writing(error)
        if self._fault:
            raise InfrastructureError(f"cannot write the bag: {self._fault}")

    def close(self) -> bool:
        """Writes any unfinished episodes and closes the bag.

        Returns whether there was a bag, and it was written without an error.
        """
        with self._disk_lock, self._lock, self._writing():
            for episode in self._episodes.values():
                self._write_out(episode)
            if self._bag:
                self._bag.close()
                self._bag = None
                return True
        return False

    def _record(self, topic: Topic, data: bytes) -> None:
        with self._lock:
            episode = None
            if self._episodes:
                message = LazyMessage(data, topic.type)
                # An image has no conversation field, but AI2-THOR runs only one episode at a time.
                named = hasattr(topic.type, "conversation")
                conversation = message.conversation if named else next(iter(self._episodes))
                episode = self._episodes.get(conversation)
            if episode is None:
                self._write(topic, time.time_ns(), data)
                return
            episode.received[topic].append(message)
            episode.unwritten.append((topic, time.time_ns(), data))
            if episode.received[EPISODE_OUTCOME]:
                self._write_out(episode)

    def _write_out(self, episode: _Episode) -> None:
        for record in episode.unwritten:
            self._write(*record)
        episode.unwritten.clear()

    def _write(self, topic: Topic, nanoseconds: int, data: bytes) -> None:
        with self._writing():
            if self._bag:
                self._bag.write(self.channels[topic], nanoseconds, data)
                self._unflushed = True

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._stop_writing(error)

    def _stop_writing(self, error: Exception) -> None:
        """Abandons the bag after a failed write, so that the file is truncated but has no gap."""
        self._fault = self._fault or getattr(error, "strerror", "") or str(error)
        if self._bag:
            self._bag.abandon()
        self._bag = None
