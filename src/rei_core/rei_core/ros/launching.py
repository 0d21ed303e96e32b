"""A `Graph` as actions for `ros2 launch`."""

import sys
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

from ament_index_python.packages import PackageNotFoundError, get_package_prefix
from launch.actions import (
    DeclareLaunchArgument,
    EmitEvent,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.event_handlers import OnProcessExit
from launch.events import matches_action
from launch.events.process import SignalProcess
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription
from rei_core import process
from rei_core.graph import PEER_DIED, Graph, NodeSpec
from rei_core.options import Options, described

T = TypeVar("T", bound=Options)


def describe_launch(kind: type[T], graph_for: Callable[[T], Graph], file_name: str) -> Any:
    """A LaunchDescription with an argument for each option."""
    names = [one.name for one in fields(kind)]

    def start(context: Any) -> list[Any]:
        # An empty argument is left to the options, as a flag that is left out is.
        given = {name: text for name in names if (text := context.launch_configurations[name])}
        # `ros2 launch` accepts any argument, so a misspelt one would otherwise go unnoticed.
        typed = (word.partition(":=") for word in context.argv)
        if any(word.endswith(file_name) for word in sys.argv):
            given |= {name: text for name, mark, text in typed if mark and name not in names}
        return _actions(graph_for(kind.from_text(given)))

    arguments = [
        DeclareLaunchArgument(one.name, default_value="", description=described(one))
        for one in fields(kind)
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])


def _actions(graph: Graph) -> list[Any]:
    nodes: dict[str, Any] = {}

    def on_exit(event: Any, context: Any) -> Any:
        spec = next(spec for spec in graph.nodes if nodes[spec.name] is event.action)
        bad_input = event.returncode == process.EXIT_BAD_INPUT
        if context.is_shutdown or (spec.respawn and not bad_input):
            return None
        if spec.name == graph.leader and event.returncode == 0:
            return Shutdown(reason="the run has ended")
        if graph.leader not in ("", spec.name) and not bad_input:
            leader = matches_action(nodes[graph.leader])
            return EmitEvent(event=SignalProcess(signal_number=PEER_DIED, process_matcher=leader))
        # Only an exception makes `ros2 launch` exit with a failure.
        raise RuntimeError(f"the {spec.name} node exited with code {event.returncode}")

    for spec in graph.nodes:
        typed = {key: ParameterValue(v, value_type=type(v)) for key, v in spec.parameters.items()}
        nodes[spec.name] = Node(
            **_program(spec),
            exec_name=spec.name,
            namespace=graph.namespace or None,
            parameters=[given for given in (graph.params_file, typed) if given],
            ros_arguments=graph.log_arguments or None,
            additional_env={**graph.environment, **process.child_environment()},
            output="screen",
            respawn=spec.respawn,
            respawn_delay=process.RESPAWN_SECONDS,
        )
    watch = (OnProcessExit(target_action=node, on_exit=on_exit) for node in nodes.values())
    return [*map(RegisterEventHandler, watch), *nodes.values()]


def _program(spec: NodeSpec) -> dict[str, Any]:
    """colcon's executable, which runs on the Python that built it, or a pip install's module."""
    try:
        if Path(get_package_prefix(spec.package), "lib", spec.package, spec.executable).exists():
            return {"package": spec.package, "executable": spec.executable}
    except PackageNotFoundError:
        pass
    return {"executable": sys.executable, "arguments": ["-P", "-m", spec.module]}
