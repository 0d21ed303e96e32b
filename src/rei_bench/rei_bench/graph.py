"""The nodes of a run. `rei eval` and the launch file both start exactly these."""

import os
import signal
import uuid
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

from rei_bench.options import EvalOptions
from rei_core import process

Value = str | int | float | bool

_SIM = ("sim", "thor_build", "thor_timeout")

BENCH = "bench"
PEER_DIED = signal.SIGUSR1
"""Tells the bench that another node has died, which DDS would take many seconds to notice."""


@dataclass(frozen=True)
class NodeSpec:
    name: str
    package: str
    module: str
    parameters: Mapping[str, Value] = field(default_factory=dict)
    remappings: Mapping[str, str] = field(default_factory=dict)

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


def graph_for(options: EvalOptions) -> Graph:
    """The graph of a run, for the calling process to start."""
    options = options.with_out()
    # A ROS parameter that is declared as a float refuses an int.
    given = asdict(options) | {
        name: float(getattr(options, name)) for name in ("timeout", "thor_timeout")
    }
    planner: dict[str, Value] = {
        "planner": options.planner,
        "method": "oracle" if options.is_oracle else options.method,
        "affordances": options.affordances,
        "skill_timeout": given["timeout"],
    }
    patience: dict[str, Value] = {"model_timeout": given["timeout"]}
    peers = [
        NodeSpec("memory", "rei_tocc", "rei_tocc.ros.memory_node"),
        NodeSpec("planner", "rei_planner", "rei_planner.ros.node", planner | patience),
        NodeSpec("sim", "rei_sim", "rei_sim.ros.node", {name: given[name] for name in _SIM}),
    ]
    if options.uses_resolver:
        resolver: dict[str, Value] = {
            "method": options.method,
            "guess_after": int(options.ask),
            "scene_timeout": given["timeout"],
            **patience,
        }
        peers.append(NodeSpec("tocc", "rei_tocc", "rei_tocc.ros.tocc_node", resolver))
    if options.uses_model:
        model = {"model": options.model, "device": options.device}
        peers.append(NodeSpec("model", "rei_lm", "rei_lm.ros.node", model))
    bench = given | {"peers": ",".join(peer.name for peer in peers)}
    environment = {
        # An evaluation must not be able to move a real robot.
        "ROS_AUTOMATIC_DISCOVERY_RANGE": options.discovery.upper(),
        **({"ROS_STATIC_PEERS": ""} if options.discovery == "localhost" else {}),
        "PYTHONUNBUFFERED": "1",
        process.PARENT_VARIABLE: str(os.getpid()),
    }
    return Graph(
        options.namespace or f"/rei_bench/run_{uuid.uuid4().hex[:8]}",
        environment,
        (*peers, NodeSpec(BENCH, "rei_bench", "rei_bench.ros.node", bench)),
    )
