"""A set of nodes to start, described so that the `rei` command and `ros2 launch` can both do it."""

import signal
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field

Value = str | int | float | bool | tuple[str, ...]

PEER_DIED = signal.SIGUSR1
"""Tells a graph's leader that another node has died, which DDS would take seconds to notice."""


@dataclass(frozen=True)
class NodeSpec:
    name: str
    package: str
    module: str
    parameters: Mapping[str, Value] = field(default_factory=dict)
    remappings: Mapping[str, str] = field(default_factory=dict)
    respawn: bool = False
    """Start it again if it dies, unless it has said that its input is bad."""
    reads_terminal: bool = False
    tables: str = ""
    """The dotted path of a module whose `PARAMETERS` maps the node's name to its table."""

    @property
    def executable(self) -> str:
        """Its name in a colcon install."""
        return f"{self.name}_node"


@dataclass(frozen=True)
class Graph:
    namespace: str
    environment: Mapping[str, str]
    """Added to each node's environment."""
    nodes: tuple[NodeSpec, ...]
    leader: str = ""
    """The node whose end is the graph's, if there is one."""
    params_file: str = ""
    """For every node. A node's own parameters win."""
    quiet: bool = False
    """Nodes log only warnings and worse, and not to /rosout, which is outside any namespace."""

    @property
    def log_arguments(self) -> list[str]:
        return ["--disable-rosout-logs", "--log-level", "warn"] if self.quiet else []


def on_this_machine() -> dict[str, str]:
    """The environment that keeps DDS from looking any further."""
    return {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}


def private_namespace(purpose: str) -> str:
    """Returns a new namespace, in which no robot listens."""
    return f"/rei_bench/{purpose}_{uuid.uuid4().hex[:8]}"
