"""Describes a topic for a bag, so that the bag can be read without rei's workspace."""

import yaml

from rei_core.bag import NAMESPACE, Channel, installed_type
from rei_core.ros.topics import Topic

_FOREVER = (9223372036, 854775807)


def channel_for(topic: Topic) -> Channel:
    """Returns the bag channel for a topic, with its type's definition and its QoS profile."""
    name = f"{topic.type.__module__.partition('.')[0]}/msg/{topic.type.__name__}"
    definition, type_hash = installed_type(name)
    return Channel(f"{NAMESPACE}/{topic.name}", name, definition, type_hash, _qos(topic))


def _qos(topic: Topic) -> str:
    policies = ("history", "reliability", "durability")
    durations = ("deadline", "lifespan", "liveliness_lease_duration")
    profile = {
        **{policy: getattr(topic.qos, policy).name.lower() for policy in policies},
        **{duration: {"sec": _FOREVER[0], "nsec": _FOREVER[1]} for duration in durations},
        "depth": topic.qos.depth,
        "liveliness": "automatic",
        "avoid_ros_namespace_conventions": False,
    }
    return yaml.safe_dump([profile])
