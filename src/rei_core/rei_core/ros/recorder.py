"""Recording topics, and knowing what has been recorded of the episode in progress."""

import contextlib
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from rclpy.qos import QoSProfile
from rclpy.serialization import deserialize_message

from rei_core import InfrastructureError
from rei_core.bag import BagWriter
from rei_core.ros.channels import channel_for
from rei_core.ros.node import ReiNode
from rei_core.ros.topics import Topic

_BACKLOG = 2000


class Recorder:
    """The bench learns of a message only from here, so whatever it has acted on is in the bag."""

    def __init__(self, node: ReiNode, topics: Iterable[Topic]) -> None:
        self._lock = threading.Lock()
        self.channels = {topic: channel_for(topic) for topic in topics}
        self._bag: BagWriter | None = None
        self._fault = ""
        self.follow(None)
        for topic in self.channels:
            qos = QoSProfile(
                depth=_BACKLOG, reliability=topic.qos.reliability, durability=topic.qos.durability
            )
            node.hear(replace(topic, qos=qos), partial(self._record, topic), raw=True)

    def open(self, bag: BagWriter) -> None:
        self._bag = bag

    def follow(self, conversation: str | None) -> None:
        """From now on `heard` is about this episode. Late messages of others are only recorded."""
        with self._lock:
            self._conversation = conversation
            self._heard: dict[Topic, list[Any]] = defaultdict(list)

    def heard(self, topic: Topic) -> list[Any]:
        with self._lock:
            return list(self._heard[topic])

    def flush(self) -> None:
        """Raises if anything since `open` could not be written."""
        with self._lock, self._writing():
            if self._bag:
                self._bag.flush()
        if self._fault:
            raise InfrastructureError(f"cannot write the bag: {self._fault}")

    def close(self) -> bool:
        """Returns whether there was a bag, and it is whole."""
        with self._lock, self._writing():
            if self._bag:
                self._bag.close()
                self._bag = None
                return True
        return False

    def _record(self, topic: Topic, data: bytes) -> None:
        with self._lock:
            with self._writing():
                if self._bag:
                    self._bag.write(self.channels[topic], time.time_ns(), data)
            if self._conversation is not None:
                message = deserialize_message(data, topic.type)
                if getattr(message, "conversation", self._conversation) == self._conversation:
                    self._heard[topic].append(message)

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        """After a failed write nothing more is written, so the file only breaks off."""
        try:
            yield
        except OSError as error:
            self._fault = error.strerror or str(error)
            if self._bag:
                self._bag.abandon()
            self._bag = None
