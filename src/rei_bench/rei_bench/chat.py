"""Builds the graph of nodes that `rei chat` starts."""

from dataclasses import replace

from rei_core import InputError
from rei_core.runtime import (
    Graph,
    NodeSpec,
    Role,
    checked_namespace,
    localhost_environment,
    simulation_namespace,
)
from rei_data import starter_room
from rei_planner import planner_class
from rei_tocc import resolver_class
from rei_tocc.assistant import AssistantOptions, assistant_graph


def chat_graph(room: str, planner: str, method: str, model: str, namespace: str = "") -> Graph:
    """Returns the assistant with a planner and a simulator, isolated from any real robot."""
    starter_room(room)
    namespace = checked_namespace(namespace)
    has_goal = resolver_class(method).yields_goal
    planner = planner or ("symbolic" if has_goal else "saycan")
    if planner_class(planner).uses_goal and not has_goal:
        raise InputError(
            f"planner {planner} needs a structured goal, and method {method} yields none"
        )
    nodes = {n.name: n for n in assistant_graph(AssistantOptions(method=method, model=model)).nodes}
    if planner_class(planner).uses_model:
        nodes["model"] = NodeSpec("model", "rei_lm", "rei_lm.ros.node", {"model": model})
    # Typed text is never an echo of the robot's voice, and typing takes longer than speaking.
    nodes["memory"] = replace(nodes["memory"], parameters={"echo_seconds": 0.0})
    slow_user = {"question_seconds": 120.0, "max_turn_age": 0.0}
    nodes["tocc"] = replace(nodes["tocc"], parameters={"method": method, **slow_user})
    nodes["planner"] = NodeSpec(
        "planner", "rei_planner", "rei_planner.ros.node", {"planner": planner}
    )
    nodes["sim"] = NodeSpec("sim", "rei_sim", "rei_sim.ros.node")
    given = {"room": room, "peers": ",".join(nodes)}
    chat = NodeSpec("chat", "rei_bench", "rei_bench.ros.chat", given, reads_terminal=True)
    peers = (replace(node, respawn=False) for node in nodes.values())
    return Graph(
        simulation_namespace(namespace, "chat"),
        localhost_environment(),
        (*peers, chat),
        leader="chat",
        quiet=True,
        role=Role.CHAT,
        guarded=namespace,
    )
