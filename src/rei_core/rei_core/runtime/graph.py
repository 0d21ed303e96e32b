"""A set of nodes to start, described so that the `rei` command and `ros2 launch` can both do it."""

import signal
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field

from rei_core.runtime.claims import Claim, Role

NodeValue = str | int | float | bool | tuple[str, ...]

PEER_DIED = signal.SIGUSR1
"""Tells a graph's leader that another node has died, which DDS would take seconds to notice."""


@dataclass(frozen=True)
class NodeSpec:
    name: str
    package: str
    module: str
    parameters: Mapping[str, NodeValue] = field(default_factory=dict)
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
    """It is given to every node unchecked. `configuration.configured` checks and merges one."""
    quiet: bool = False
    """Nodes log only warnings and worse, and not to /rosout, which is outside any namespace."""
    role: Role | None = None
    """With a role, the graph refuses to start in a namespace that another graph has."""
    guarded: str = ""
    """The namespace that it must have to itself. Empty if its own is newly made."""
    notes: tuple[str, ...] = ()
    """Warnings for whatever starts the graph to show."""

    def new_claim(self) -> Claim | None:
        """Returns the claim with which this process would start the graph now."""
        if self.role is None:
            return None
        node = f"{self.namespace.rstrip('/')}/{self.leader or self.nodes[0].name}"
        namespace = self.guarded or self.namespace or "/"
        return Claim.new(self.role, namespace, node, contested=bool(self.guarded))

    @property
    def log_arguments(self) -> list[str]:
        return ["--disable-rosout-logs", "--log-level", "warn"] if self.quiet else []


def on_this_machine() -> dict[str, str]:
    """The environment that keeps DDS from looking any further."""
    return {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}


def simulation_namespace(asked: str, purpose: str) -> str:
    """Returns where a simulated graph runs. It is never the root, a robot's default."""
    return asked.rstrip("/") or private_namespace(purpose)


def private_namespace(purpose: str) -> str:
    """Returns a new namespace, in which no robot listens."""
    return f"/rei_bench/{purpose}_{uuid.uuid4().hex[:8]}"
