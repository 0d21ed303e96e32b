"""Describing a topic to a bag, so that it can be read with no workspace."""

import json
from pathlib import Path

import yaml
from ament_index_python.packages import get_package_share_directory

from rei_bench.bag import Channel
from rei_bench.bag.writer import NAMESPACE
from rei_core.ros.topics import Topic

_FOREVER = (9223372036, 854775807)


def channel_for(topic: Topic) -> Channel:
    name = f"{topic.type.__module__.partition('.')[0]}/msg/{topic.type.__name__}"
    # rosidl installs this beside each .msg file. It lists the type and all those that it uses.
    described = json.loads(_source(name, "json"))["type_hashes"]
    hashes = {entry["type_name"]: entry["hash_string"] for entry in described}
    definition = _source(name, "msg") + "".join(
        f"\n{'=' * 80}\nMSG: {used.replace('/msg/', '/')}\n{_source(used, 'msg')}"
        for used in hashes
        if used != name
    )
    return Channel(f"{NAMESPACE}/{topic.name}", name, definition, hashes[name], _qos(topic))


def _source(type_name: str, suffix: str) -> str:
    package, _, rest = type_name.partition("/")
    return (Path(get_package_share_directory(package)) / f"{rest}.{suffix}").read_text("utf-8")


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
