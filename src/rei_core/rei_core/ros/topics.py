"""Defines every topic of the graph, with its type and quality of service. Names are relative."""

from dataclasses import dataclass
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image
from std_msgs.msg import String

from rei_interfaces import msg

EVENT = QoSProfile(
    depth=200, reliability=ReliabilityPolicy.RELIABLE, durability=DurabilityPolicy.VOLATILE
)
"""The profile for events. It is volatile, so a node that starts late never gets an old one.

That keeps a robot from acting on an instruction that was published before it started.
"""

BURST = QoSProfile(
    depth=5000, reliability=ReliabilityPolicy.RELIABLE, durability=DurabilityPolicy.VOLATILE
)
"""`EVENT` with a long queue, so that a burst of turns cannot push out a stop or a call for help."""

STATE = QoSProfile(
    depth=16, reliability=ReliabilityPolicy.RELIABLE, durability=DurabilityPolicy.TRANSIENT_LOCAL
)
"""The profile for states. A late subscriber catches up, and a recorder misses no revision."""


@dataclass(frozen=True, eq=False)
class Topic:
    """A topic's name, message class and QoS profile."""

    name: str
    type: Any
    qos: QoSProfile


UTTERANCE = Topic("utterance", msg.Utterance, EVENT)
DIALOGUE_CONTEXT = Topic("dialogue_context", msg.DialogueContext, STATE)
PENDING_TURN = Topic("pending_turn", msg.PendingTurn, EVENT)
SCENE = Topic("scene", msg.Scene, STATE)
RESOLVED_INSTRUCTION = Topic("resolved_instruction", msg.ResolvedInstruction, EVENT)
RESOLUTION = Topic("resolution", msg.Resolution, EVENT)
CLARIFICATION = Topic("clarification", msg.Clarification, EVENT)
CANCEL = Topic("cancel", msg.Cancel, EVENT)
ALERT = Topic("alert", msg.Alert, EVENT)
MODEL_CALL = Topic("model_call", msg.ModelCall, EVENT)
SKILL_RESULT = Topic("skill_result", msg.SkillResult, EVENT)
PLAN_RESULT = Topic("plan_result", msg.PlanResult, EVENT)
EPISODE_OUTCOME = Topic("episode_outcome", msg.EpisodeOutcome, EVENT)
MANIFEST = Topic("manifest", msg.RunManifest, STATE)
CAMERA = Topic("camera/image_raw", Image, EVENT)

ALL = tuple(value for value in list(globals().values()) if isinstance(value, Topic))
"""The topics of a bench run, which are those defined above. The rest are for a live assistant."""

SPEECH = Topic("speech", String, EVENT)
PEOPLE = Topic("people", msg.People, STATE)
POINTING = Topic("pointing", msg.Pointing, EVENT)
REQUESTS = Topic("requests", msg.ActionRequestList, EVENT)
REPLY = Topic("reply", msg.Reply, EVENT)
ROBOT_SPEECH = Topic("robot_speech", String, EVENT)


def for_bursts(topic: Topic) -> Topic:
    """Returns an event topic with a queue long enough for hundreds of turns at once."""
    return Topic(topic.name, topic.type, BURST)


def plain_text_topic(topic: Topic) -> Topic:
    """Returns the std_msgs/String topic `NAME/text`, which has a topic's content as plain text."""
    return Topic(f"{topic.name}/text", String, topic.qos)
