"""Runs the bench. The arguments are the options of `rei eval`, and so are the nodes."""

import sys
from dataclasses import fields
from pathlib import Path
from typing import Any

from ament_index_python.packages import PackageNotFoundError, get_package_prefix
from launch.actions import DeclareLaunchArgument, EmitEvent, OpaqueFunction, Shutdown
from launch.events import matches_action
from launch.events.process import SignalProcess
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, LaunchDescription
from rei_bench.graph import BENCH, PEER_DIED, NodeSpec, graph_for
from rei_bench.options import EvalOptions
from rei_core import process

# An empty default leaves the option to EvalOptions, as leaving a flag out does.
_DEFAULTS = {option.name: str(option.default or "") for option in fields(EvalOptions)}


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(
            option.name, default_value=_DEFAULTS[option.name], description=option.metadata["help"]
        )
        for option in fields(EvalOptions)
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=_nodes)])


def _nodes(context: LaunchContext) -> list[Node]:
    given = {name: text for name in _DEFAULTS if (text := context.launch_configurations[name])}
    # `ros2 launch` accepts any argument, so a misspelt one would silently change the experiment.
    typed = (word.partition(":=") for word in context.argv)
    if any(word.endswith("eval.launch.py") for word in sys.argv):
        given |= {name: text for name, mark, text in typed if mark and name not in _DEFAULTS}
    graph = graph_for(EvalOptions.from_text(given))
    nodes: dict[str, Node] = {}

    def on_exit(event: Any, context: LaunchContext) -> Any:
        name = next(name for name, node in nodes.items() if node is event.action)
        if context.is_shutdown:
            return None
        if name == BENCH and event.returncode == 0:
            return Shutdown(reason="the run has ended")
        if name != BENCH and event.returncode != process.EXIT_BAD_INPUT:
            to_bench = matches_action(nodes[BENCH])
            return EmitEvent(event=SignalProcess(signal_number=PEER_DIED, process_matcher=to_bench))
        # Only an exception makes `ros2 launch` exit with a failure.
        raise RuntimeError(f"the {name} node exited with code {event.returncode}")

    for spec in graph.nodes:
        nodes[spec.name] = Node(
            **_program(spec),
            exec_name=spec.name,
            namespace=graph.namespace,
            parameters=[
                {key: ParameterValue(v, value_type=type(v)) for key, v in spec.parameters.items()}
            ],
            additional_env=dict(graph.environment),
            output="screen",
            on_exit=on_exit,
        )
    return list(nodes.values())


def _program(spec: NodeSpec) -> dict[str, Any]:
    """colcon's executable, which runs on the Python that built it, or a pip install's module."""
    try:
        if Path(get_package_prefix(spec.package), "lib", spec.package, spec.executable).exists():
            return {"package": spec.package, "executable": spec.executable}
    except PackageNotFoundError:
        pass
    return {"executable": sys.executable, "arguments": ["-P", "-m", spec.module]}
