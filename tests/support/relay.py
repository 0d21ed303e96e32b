"""A node that repeats one topic late, under the name late/<topic>."""

import time
from dataclasses import replace

from rei_core.ros import ReiNode, run_node, topics


class Relay(ReiNode):
    def __init__(self):
        super().__init__("relay")
        name = self.parameter("topic", "", "The topic to delay.")
        topic = next(topic for topic in topics.ALL if topic.name == name)
        self.late = self.advertise(replace(topic, name=f"late/{name}"))
        self.subscribe(
            topic, lambda message: self.work(self.repeat, message, time.monotonic() + 0.3)
        )

    def repeat(self, message, due):
        time.sleep(max(due - time.monotonic(), 0))
        self.late.publish(message)


if __name__ == "__main__":
    run_node(Relay)
