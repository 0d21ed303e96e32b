"""Recording every topic, and knowing what has been recorded of the episode in progress."""

import threading
import time
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.qos import QoSProfile
from rclpy.serialization import deserialize_message

from rei_bench.bag import BagWriter
from rei_bench.ros.channels import channel_for
from rei_core.ros import topics
from rei_core.ros.node import ReiNode
from rei_core.ros.topics import Topic

_BACKLOG = 2000


class Recorder:
    """The bench learns of a message only from here, so whatever it has acted on is in the bag."""

    def __init__(self, node: ReiNode, frames: bool) -> None:
        self._lock = threading.Lock()
        self._channels = {
            topic: channel_for(topic)
            for topic in topics.ALL
            if frames or topic is not topics.CAMERA
        }
        self._bag: BagWriter | None = None
        self.follow("")
        for topic in self._channels:
            qos = QoSProfile(
                depth=_BACKLOG, reliability=topic.qos.reliability, durability=topic.qos.durability
            )
            node.hear(replace(topic, qos=qos), partial(self._record, topic), raw=True)

    def open(self, folder: Path) -> None:
        self._bag = BagWriter(folder, self._channels.values())

    def follow(self, conversation: str) -> None:
        """From now on `heard` is about this episode. Late messages of others are only recorded."""
        with self._lock:
            self._conversation = conversation
            self._heard: dict[Topic, list[Any]] = defaultdict(list)

    def heard(self, topic: Topic) -> list[Any]:
        with self._lock:
            return list(self._heard[topic])

    def flush(self) -> None:
        with self._lock:
            if self._bag:
                self._bag.flush()

    def close(self) -> bool:
        """Returns whether there was a bag to close."""
        with self._lock:
            bag, self._bag = self._bag, None
            if bag:
                bag.close()
        return bag is not None

    def _record(self, topic: Topic, data: bytes) -> None:
        message = deserialize_message(data, topic.type)
        with self._lock:
            if self._bag is None:
                return
            self._bag.write(self._channels[topic].topic, time.time_ns(), data)
            if getattr(message, "conversation", self._conversation) == self._conversation:
                self._heard[topic].append(message)
