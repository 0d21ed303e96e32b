"""A node beside a live assistant, as a robot's own would be."""

import contextlib
import os
import subprocess
import threading
import uuid
from collections import defaultdict
from pathlib import Path

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import String

from harness import REI, children_of, wait_for
from rei_core.ros import topics
from rei_interfaces.msg import Utterance

_TYPED = (
    topics.RESOLVED_INSTRUCTION,
    topics.CLARIFICATION,
    topics.CANCEL,
    topics.ALERT,
    topics.REPLY,
)
_RECEIVED = (
    *_TYPED,
    *map(topics.plain_text_topic, _TYPED),
    topics.RESOLUTION,
    topics.DIALOGUE_CONTEXT,
    topics.REQUESTS,
)
_SENT = (
    topics.SPEECH,
    topics.ROBOT_SPEECH,
    topics.UTTERANCE,
    topics.SKILL_RESULT,
    topics.PLAN_RESULT,
    topics.SCENE,
    topics.PEOPLE,
    topics.POINTING,
)


def _deep(topic):
    """The test's own ends must lose nothing in a flood."""
    return topics.for_bursts(topic) if topic.qos is topics.EVENT else topic


class AssistantClient:
    def __init__(self, namespace):
        self.context = rclpy.Context()
        self.context.init()
        self.namespace, self.received, self.diagnostics = namespace, defaultdict(list), {}
        self.node = node = rclpy.create_node("robot", namespace=namespace, context=self.context)
        self.ends = [self.subscribe(_deep(topic), self.received[topic.name]) for topic in _RECEIVED]
        self.send = {t.name: node.create_publisher(t.type, t.name, _deep(t).qos) for t in _SENT}
        node.create_subscription(DiagnosticArray, "/diagnostics", self._note, 10)
        self._executor = SingleThreadedExecutor(context=self.context)
        self._executor.add_node(node)
        self._thread = threading.Thread(target=self._executor.spin)
        self._thread.start()

    def close(self):
        self._executor.shutdown()
        self._thread.join()
        self.node.destroy_node()
        self.context.shutdown()

    def subscribe(self, topic, into):
        return self.node.create_subscription(
            topic.type, topic.name, lambda m: into.append(m), topic.qos
        )

    def _note(self, array):
        for status in array.status:
            if status.name.startswith(f"{self.namespace}/"):
                self.diagnostics[status.name.rpartition("/")[2]] = status

    def values(self, name):
        return {v.key: v.value for v in getattr(self.diagnostics.get(name), "values", ())}

    def await_state(self, state="active"):
        """A second report of it, by when the two nodes have found each other too."""
        for _ in range(2):
            self.diagnostics.clear()
            wait_for(lambda: all(self.values(n).get("state") == state for n in ("memory", "tocc")))
        wait_for(lambda: all(end.get_publisher_count() for end in self.ends))
        wait_for(lambda: all(end.get_subscription_count() for end in self.send.values()))

    def call(self, kind, name, **fields):
        client = self.node.create_client(kind, name)
        assert client.wait_for_service(30)
        reply = client.call_async(kind.Request(**fields))
        wait_for(reply.done)
        return reply.result()

    def clear(self):
        for messages in self.received.values():
            messages.clear()

    def speak(self, text, topic="speech"):
        self.send[topic].publish(String(data=text))

    def say(self, text, wait=True, **fields):
        """Returns the turn's Resolution."""
        turn = Utterance(text=text, **{"id": uuid.uuid4().hex} | fields)
        self.send["utterance"].publish(turn)
        if wait:
            return wait_for(
                lambda: [r for r in self.received["resolution"] if r.turn_id == turn.id]
            )[0]
        return turn

    def texts(self, topic, count):
        """What came on a /text topic, once there are so many."""
        wait_for(
            lambda: (
                len(self.received[f"{topic}/text"]) >= count and len(self.received[topic]) >= count
            )
        )
        return [message.data for message in self.received[f"{topic}/text"]]

    def pid(self, module):
        commands = {
            pid: Path(f"/proc/{pid}/cmdline").read_text() for pid in children_of(self.process.pid)
        }
        return next(pid for pid, command in commands.items() if module in command)


@contextlib.contextmanager
def serving(log, *arguments):
    """`rei serve` in a namespace of its own. The caller waits for it to be ready."""
    listener = AssistantClient(f"/test_{uuid.uuid4().hex[:8]}")
    command = [REI, "serve", "--namespace", listener.namespace, *map(str, arguments)]
    with (
        log.open("w") as file,
        subprocess.Popen(command, stdout=file, stderr=file, env=os.environ) as process,
    ):
        listener.process, listener.log = process, log
        try:
            yield listener
        finally:
            process.terminate()
            listener.close()
