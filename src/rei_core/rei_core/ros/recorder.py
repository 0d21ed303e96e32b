"""Recording topics, and knowing what has been recorded of the episodes in progress."""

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
    heard: dict[Topic, list[Any]] = field(default_factory=lambda: defaultdict(list))
    unwritten: list[tuple[Topic, int, bytes]] = field(default_factory=list)


class Recorder:
    """The bench learns of a message only from here, so whatever it has acted on is in the bag.

    The messages of an episode that is followed are held back until its outcome comes, so that
    each episode is in one piece in the bag. All others are written as they come.
    """

    def __init__(self, node: ReiNode, topics: Iterable[Topic]) -> None:
        self._lock = threading.Lock()
        # It is taken before the other, and keeps the bag open while a thread waits for the disk.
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
            node.hear_in_bulk(replace(topic, qos=qos), partial(self._record, topic))

    def open(self, bag: BagWriter) -> None:
        self._bag = bag

    def follow(self, conversation: str) -> None:
        """Begins an attempt at an episode. `heard` has nothing of an earlier attempt."""
        with self._lock:
            self._episodes.setdefault(conversation, _Episode()).heard.clear()

    def unfollow(self, conversation: str) -> None:
        """Forgets an episode. Any late messages of it are only recorded."""
        with self._lock:
            self._write_out(self._episodes.pop(conversation))

    def heard(self, conversation: str, topic: Topic) -> list[Any]:
        """Returns the messages of an episode that is followed. They are only to be read."""
        with self._lock:
            return list(self._episodes[conversation].heard[topic])

    def flush(self) -> None:
        """Raises if anything since `open` could not be written.

        Threads that call it together share one wait for the disk, and recording goes on meanwhile.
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
                    self._give_up(error)
        if self._fault:
            raise InfrastructureError(f"cannot write the bag: {self._fault}")

    def close(self) -> bool:
        """Returns whether there was a bag, and it is whole. Unfinished episodes come last in it."""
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
                # A camera frame names no conversation, and its simulator plays only one.
                named = hasattr(topic.type, "conversation")
                conversation = message.conversation if named else next(iter(self._episodes))
                episode = self._episodes.get(conversation)
            if episode is None:
                self._write(topic, time.time_ns(), data)
                return
            episode.heard[topic].append(message)
            episode.unwritten.append((topic, time.time_ns(), data))
            if episode.heard[EPISODE_OUTCOME]:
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
            self._give_up(error)

    def _give_up(self, error: Exception) -> None:
        """After a failed write nothing more is written, so the file only breaks off."""
        self._fault = self._fault or getattr(error, "strerror", "") or str(error)
        if self._bag:
            self._bag.abandon()
        self._bag = None
