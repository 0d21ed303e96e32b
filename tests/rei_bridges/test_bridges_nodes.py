"""The bridges over DDS, with the real message definitions where those are installed."""

import contextlib
import json
import math
import subprocess
import sys
import threading
import uuid
from dataclasses import asdict

import pytest
import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import String

from harness import REI, ROOT, wait_for
from rei_bridges.hri.intents import DEFERRED, UNKNOWN_AGENT, Standard
from rei_bridges.parameters import PARAMETERS
from rei_core import ActionRequest, messages
from rei_core.ros import topics
from rei_interfaces import msg


def real(package):
    reason = f"needs {package}, which has no wheel: install it with ROS, or build it"
    return pytest.importorskip(f"{package}.msg", reason=reason)


class Stack:
    """The rest of a robot, in a namespace of its own."""

    def __init__(self, exits):
        self.namespace, self._exits = f"/test_{uuid.uuid4().hex[:8]}", exits
        context = rclpy.Context()
        context.init()
        exits.callback(context.shutdown)
        self.node = rclpy.create_node("stack", namespace=self.namespace, context=context)
        exits.callback(self.node.destroy_node)
        self._arrays = self.subscribe(topics.Topic("/diagnostics", DiagnosticArray, 10))
        executor = SingleThreadedExecutor(context=context)
        executor.add_node(self.node)
        thread = threading.Thread(target=executor.spin)
        thread.start()
        exits.callback(thread.join)
        exits.callback(executor.shutdown)

    def run(self, *command):
        process = self._exits.enter_context(subprocess.Popen(list(map(str, command))))
        self._exits.callback(process.terminate)
        return process

    def start(self, bridge, **parameters):
        settings = [part for name in parameters for part in ("-p", f"{name}:={parameters[name]}")]
        self.run(sys.executable, "-m", f"rei_bridges.ros.{bridge}_node", *self.inside, *settings)
        wait_for(lambda: self.values(bridge).get("state") == "active")

    @property
    def inside(self):
        return "--ros-args", "-r", f"__ns:={self.namespace}"

    def subscribe(self, topic):
        received = []
        self.node.create_subscription(
            topic.type, topic.name, lambda m: received.append(m), topic.qos
        )
        return received

    def publisher(self, kind, name, qos=topics.EVENT, matched=True):
        publisher = self.node.create_publisher(kind, name, qos)
        wait_for(lambda: not matched or publisher.get_subscription_count())
        return publisher

    def status(self, name):
        every = (status for array in self._arrays[::-1] for status in array.status)
        return next((s for s in every if s.name == f"{self.namespace}/{name}"), DiagnosticStatus())

    def values(self, name):
        return {pair.key: pair.value for pair in self.status(name).values}

    def repeat(self, publisher, message, until):
        """Publishes as a sensor would, until something has come of it."""
        return wait_for(lambda: until() or publisher.publish(message))

    def settle(self, name):
        """Waits for two more reports, by when the node has seen what was there before."""
        for _ in range(2):
            self._arrays.clear()
            wait_for(lambda: self.values(name))


@pytest.fixture
def stack():
    with contextlib.ExitStack() as exits:
        yield Stack(exits)


@pytest.mark.parametrize(
    ("bridge", "package"), [("detections", "vision_msgs"), ("hri", "hri_actions_msgs")]
)
def test_a_missing_message_package_is_one_clear_line(bridge, package):
    program = f"import sys; sys.modules[{package!r}] = None\n"
    program += f"from rei_bridges.ros.{bridge}_node import main; main()"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 2
    (line,) = done.stderr.splitlines()
    assert line.startswith(f"error: the {bridge} bridge needs")
    assert f"ros-jazzy-{package.replace('_', '-')}" in line


@pytest.mark.parametrize("bridge", PARAMETERS)
def test_colcon_installs_the_node_and_the_manual_has_its_parameters(bridge):
    setup = (ROOT / "src/rei_bridges/setup.py").read_text()
    assert f"{bridge}_node = rei_bridges.ros.{bridge}_node:main" in setup
    manual = (ROOT / "docs/bridges.md").read_text()
    names = PARAMETERS[bridge].specs().keys() - {"live"}
    assert [name for name in names if f"`{name}`" not in manual] == []


def detection(vision, class_id, centre, size=None):
    result = vision.ObjectHypothesisWithPose()
    result.hypothesis.class_id, result.hypothesis.score = class_id, 0.9
    found = vision.Detection3D(results=[result])
    at = found.bbox.center.position if size else result.pose.pose.position
    at.x, at.y, at.z = centre
    found.bbox.size.x, found.bbox.size.y, found.bbox.size.z = size or (0.0, 0.0, 0.0)
    return found


def test_detections_become_a_scene_and_age(stack):
    vision = real("vision_msgs")
    scenes = stack.subscribe(topics.SCENE)
    stack.start("detections", detections_topic="camera/found", forget_seconds=2)
    camera = stack.publisher(vision.Detection3DArray, "camera/found", qos_profile_sensor_data)
    array = vision.Detection3DArray(
        detections=[
            detection(vision, "60", (2.0, 0.0, 0.375), (1.2, 0.8, 0.75)),
            detection(vision, "41", (2.0, 0.1, 0.78)),
            detection(vision, "41", (math.nan, 0.0, 0.0), (0.1, 0.1, 0.1)),
        ]
    )
    array.header.frame_id = "camera"
    stack.repeat(camera, array, lambda: "must be in 'map'" in stack.status("detections").message)
    array.header.frame_id = "map"
    stack.repeat(camera, array, lambda: "LabelInfo" in stack.status("detections").message)
    assert "left out: its box has a bad number" in stack.values("detections")
    assert scenes == []

    names = [vision.VisionClass(class_id=n, class_name=s) for n, s in [(41, "cup"), (60, "table")]]
    labels = stack.publisher(vision.LabelInfo, "label_info", topics.STATE, matched=False)
    labels.publish(vision.LabelInfo(class_map=names))
    first = stack.repeat(camera, array, lambda: scenes)[0]
    cup, table = messages.scene_from_msg(first).objects
    assert (cup.type, cup.parent, cup.position) == ("cup", table.id, (2.0, 0.1, 0.78))
    assert first.header.frame_id == "map"

    wait_for(lambda: [thing.id for thing in scenes[-1].objects] == [table.id])
    assert scenes[-1].revision > first.revision


def test_speech_comes_once_with_its_person_and_stamp(stack):
    hri, _ = real("hri_msgs"), real("hri_actions_msgs")
    turns, people = stack.subscribe(topics.UTTERANCE), stack.subscribe(topics.PEOPLE)

    def latch(kind, name, **fields):
        publisher = stack.publisher(kind, f"humans/{name}", topics.STATE, matched=False)
        publisher.publish(kind(**fields))
        return publisher

    def texts(count):
        return wait_for(lambda: len(turns) >= count and [turn.text for turn in turns])

    latch(hri.IdsList, "persons/tracked", ids=["p1"])
    latch(String, "persons/p1/voice_id", data="v1")
    latch(String, "persons/p1/name", data="Mina")
    latched = latch(hri.LiveSpeech, "voices/v2/speech", final="said before the bridge started")
    stack.start("hri", humans_namespace="humans", intents_topic="intents", grace_seconds=300)
    wait_for(lambda: people and [(p.id, p.name) for p in people[-1].people] == [("p1", "Mina")])
    tracked = stack.publisher(hri.IdsList, "humans/voices/tracked")
    voice = stack.publisher(hri.LiveSpeech, "humans/voices/v1/speech")
    lossy = stack.publisher(hri.LiveSpeech, "humans/voices/v3/speech", qos_profile_sensor_data)
    stack.settle("hri")

    first = hri.LiveSpeech(incremental="help", final="help!")
    first.header.stamp.sec, first.header.stamp.nanosec = 1_700_000_000, 123_456_789
    for speech in (hri.LiveSpeech(incremental="he"), first, first):
        voice.publish(speech)
    tracked.publish(hri.IdsList(ids=["v1", "v2", "v3", "v4", "4bad"]))
    assert texts(1) == ["help!"]
    assert (turns[0].stamp, messages.extras(turns[0], "person")) == (first.header.stamp, ["p1"])

    latched.publish(hri.LiveSpeech(final="latched"))
    texts(2)
    lossy.publish(hri.LiveSpeech(final="best effort"))
    texts(3)
    latch(hri.LiveSpeech, "voices/v4/speech", final="said as the topic was made")
    texts(4)
    tracked.publish(hri.IdsList())
    stack.settle("hri")
    voice.publish(hri.LiveSpeech(final="last"))
    assert texts(5) == ["help!", "latched", "best effort", "said as the topic was made", "last"]
    assert "left out: an id cannot be part of a topic name" in stack.values("hri")


def test_the_intent_names_are_the_standard_ones():
    intent = real("hri_actions_msgs").Intent
    assert {name: getattr(intent, name) for name in Standard.__members__} == Standard.__members__
    assert UNKNOWN_AGENT == intent.UNKNOWN_AGENT


def test_requests_and_cancels_become_intents(stack):
    _, actions = real("hri_msgs"), real("hri_actions_msgs")
    intents = stack.subscribe(topics.Topic("intents", actions.Intent, topics.EVENT))
    stack.start("hri", humans_namespace="humans", intents_topic="intents", max_request_age=0)
    requests = stack.publisher(msg.ActionRequestList, "requests")
    cancels = stack.publisher(msg.Cancel, "cancel")
    stack.settle("hri")

    cancels.publish(msg.Cancel(instruction_id="overtaken"))
    wait_for(lambda: intents)
    for name, condition in [("overtaken", ""), ("later", "at six"), ("now", "")]:
        request = msg.ActionRequest(**asdict(ActionRequest("pick_up", ("cup_1",), (), condition)))
        requests.publish(msg.ActionRequestList(instruction_id=name, requests=[request]))
    wait_for(lambda: len(intents) >= 3)
    assert [(i.intent, json.loads(i.data)["other_data"]["instruction_id"]) for i in intents] == [
        (actions.Intent.STOP_ACTIVITY, "overtaken"),
        (DEFERRED, "later"),
        (actions.Intent.GRAB_OBJECT, "now"),
    ]
    assert intents[-1].modality == actions.Intent.MODALITY_SPEECH


def test_detections_and_speech_end_in_an_intent_about_the_right_cup(stack, tmp_path):
    _, hri, actions = real("vision_msgs"), real("hri_msgs"), real("hri_actions_msgs")
    intents = stack.subscribe(topics.Topic("intents", actions.Intent, topics.EVENT))
    scenes, people = stack.subscribe(topics.SCENE), stack.subscribe(topics.PEOPLE)
    own = {"humans_namespace": "humans", "intents_topic": "intents", "max_request_age": 0}
    file = tmp_path / "params.yaml"
    file.write_text(json.dumps({"/**/hri": {"ros__parameters": own}}))
    options = ("--bridges", "detections,hri", "--params-file", file)
    stack.run(REI, "serve", "--namespace", stack.namespace, *options)
    stack.run(sys.executable, ROOT / "examples/detections.py", *stack.inside)
    for name, message in [
        ("voices/tracked", hri.IdsList(ids=["v1"])),
        ("persons/tracked", hri.IdsList(ids=["p1"])),
        ("persons/p1/voice_id", String(data="v1")),
    ]:
        stack.publisher(type(message), f"humans/{name}", topics.STATE).publish(message)
    voice = stack.publisher(hri.LiveSpeech, "humans/voices/v1/speech")
    wait_for(lambda: scenes and people and stack.values("tocc").get("state") == "active")
    stack.settle("tocc")

    voice.publish(hri.LiveSpeech(final="take the cup from the shelf to the sink"))
    (intent,) = wait_for(lambda: intents)
    data = json.loads(intent.data)
    assert (intent.intent, intent.source) == (actions.Intent.PLACE_OBJECT, "p1")
    assert (data["object"], data["recipient"]) == ("cup_2", "sink_1")

    voice.publish(hri.LiveSpeech(final="stop"))
    (stop,) = wait_for(lambda: intents[1:])
    assert stop.intent == actions.Intent.STOP_ACTIVITY
    stopped = json.loads(stop.data)["other_data"]["instruction_id"]
    assert stopped == data["other_data"]["instruction_id"]


def test_the_whisper_example_publishes_each_text(stack):
    received = stack.subscribe(topics.SPEECH)
    program = "import sys, whisper_speech; whisper_speech.publish(['one', 'two'], sys.argv)"
    command = [sys.executable, "-c", program, *stack.inside]
    subprocess.run(command, cwd=ROOT / "examples", check=True, capture_output=True)
    assert wait_for(lambda: len(received) >= 2 and [text.data for text in received]) == [
        "one",
        "two",
    ]
