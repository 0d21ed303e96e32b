"""Describes a set of nodes, so that both the `rei` command and `ros2 launch` can start them."""

import signal
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field

from rei_core.runtime.claims import Claim, Role

NodeValue = str | int | float | bool | tuple[str, ...]
"""The value of a node's parameter."""

PEER_DIED = signal.SIGUSR1
"""The signal that tells a graph's leader that a node has died. DDS would take seconds to notice."""


@dataclass(frozen=True)
class NodeSpec:
    """How to start one node."""

    name: str
    package: str
    """The ROS package that has the node's executable."""
    module: str
    """The Python module that runs the node, as with `python -m`."""
    parameters: Mapping[str, NodeValue] = field(default_factory=dict)
    remappings: Mapping[str, str] = field(default_factory=dict)
    respawn: bool = False
    """Whether to restart the node if it dies, unless it exits with `EXIT_BAD_INPUT`."""
    reads_terminal: bool = False
    """Whether the node gets the standard input of the `rei` command."""
    tables: str = ""
    """The dotted name of a module whose `PARAMETERS` maps node names to `Parameters` classes."""

    @property
    def executable(self) -> str:
        """The name of the node's executable in a colcon install."""
        return f"{self.name}_node"


@dataclass(frozen=True)
class Graph:
    """The nodes that one command or launch file starts, and how they are supervised."""

    namespace: str
    environment: Mapping[str, str]
    """Variables to add to each node's environment."""
    nodes: tuple[NodeSpec, ...]
    leader: str = ""
    """The name of the node whose exit ends the graph, if there is one."""
    params_file: str = ""
    """A parameter file to pass to every node unchecked. `configured` checks and merges one."""
    quiet: bool = False
    """Whether nodes log only warnings and errors, and not to the global topic /rosout."""
    role: Role | None = None
    """If it is set, the graph refuses to start in a namespace that another graph has claimed."""
    guarded: str = ""
    """The namespace that no other graph may use. It is empty if `namespace` is newly generated."""
    notes: tuple[str, ...] = ()
    """Warnings to show to the user when the graph starts."""

    def new_claim(self) -> Claim | None:
        """Returns a claim to the graph's namespace for this process, or None if it has no role."""
        if self.role is None:
            return None
        node = f"{self.namespace.rstrip('/')}/{self.leader or self.nodes[0].name}"
        namespace = self.guarded or self.namespace or "/"
        return Claim.new(self.role, namespace, node, contested=bool(self.guarded))

    @property
    def log_arguments(self) -> list[str]:
        """The ROS arguments that put `quiet` into effect."""
        return ["--disable-rosout-logs", "--log-level", "warn"] if self.quiet else []


def localhost_environment() -> dict[str, str]:
    """Returns the environment variables that limit DDS discovery to this machine."""
    return {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}


def simulation_namespace(asked: str, purpose: str) -> str:
    """Returns the namespace for a simulated graph: the one asked for, or else a private one.

    The root namespace is replaced by a private one too, because a real robot uses it by default.
    """
    return asked.rstrip("/") or private_namespace(purpose)


def private_namespace(purpose: str) -> str:
    """Returns a new, random namespace, such as /rei_bench/chat_1a2b3c4d for the purpose "chat"."""
    return f"/rei_bench/{purpose}_{uuid.uuid4().hex[:8]}"
