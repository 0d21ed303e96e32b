"""Turns a `Graph` into a description for `ros2 launch`."""

import contextlib
import itertools
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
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
from launch.event_handlers import OnProcessExit, OnShutdown
from launch.events import matches_action
from launch.events.process import SignalProcess
from launch.logging import get_logger
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription
from rei_core import InputError
from rei_core.runtime import process
from rei_core.runtime.graph import PEER_DIED, Graph, NodeSpec, NodeValue
from rei_core.runtime.namespace_lock import lock_namespace
from rei_core.runtime.options import Options, help_text, option

_OptionsT = TypeVar("_OptionsT", bound=Options)

_LAUNCH_ARGUMENTS = ("use_sim_time", "launch-prefix", "launch-prefix-filter")


@dataclass(frozen=True)
class _ClockOptions(Options):
    use_sim_time: bool = option(
        False, "true or false: whether the nodes take the time from /clock."
    )


def describe_launch(
    kind: type[_OptionsT],
    graph_for: Callable[[_OptionsT], Graph],
    file_name: str,
    *,
    inherits_namespace: bool = False,
) -> Any:
    """Returns a LaunchDescription with an argument for each option, and `use_sim_time`.

    Args:
        kind: The class of the options.
        graph_for: Returns the graph to start for the options that were given.
        file_name: The launch file's name. If the command line names this file and not one that
            includes it, unknown arguments are refused, and bad input exits with code 2.
        inherits_namespace: Whether the namespace defaults to the one that a parent launch file
            pushed.
    """
    names = [one.name for one in fields(kind)]

    def start(context: Any) -> list[Any]:
        values = context.launch_configurations
        # An empty argument takes the option's default, like a flag that is not given.
        given = {name: text for name in names if (text := values[name])}
        if inherits_namespace and not given.get("namespace", "").strip("/"):
            given["namespace"] = values.get("ros_namespace", "")
        if not _is_outermost(context, file_name):
            return _start(graph_for(kind.from_text(given)), values)
        # `ros2 launch` accepts any argument, so a misspelt one would otherwise go unnoticed.
        typed = (word.partition(":=") for word in context.argv)
        known = (*names, *_LAUNCH_ARGUMENTS)
        given |= {name: text for name, mark, text in typed if mark and name not in known}
        try:
            return _start(graph_for(kind.from_text(given)), values)
        except InputError as error:
            # Nothing has started. Any other exception would make `ros2 launch` exit with 1.
            get_logger().error(str(error))
            raise SystemExit(process.EXIT_BAD_INPUT) from None

    arguments = [
        DeclareLaunchArgument(one.name, default_value="", description=help_text(one))
        for one in (*fields(kind), *fields(_ClockOptions))
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])


def _is_outermost(context: Any, file_name: str) -> bool:
    """Returns whether the command line names this file, and not a parent that includes it."""
    file = Path(getattr(context.locals, "current_launch_file_path", file_name))
    return any(
        (word == file_name and package in file.parts[-3:-1])
        or (word.endswith(file_name) and Path(word).resolve() == file.resolve())
        for package, word in itertools.pairwise(sys.argv)
    )


def _start(graph: Graph, values: Mapping[str, str]) -> list[Any]:
    """Locks the graph's namespace until the launch shuts down, and returns the graph's actions."""
    clock = _ClockOptions.parsed({n: values[n] for n in ["use_sim_time"] if values[n]})
    nodes = tuple(replace(node, parameters={**node.parameters, **clock}) for node in graph.nodes)
    lock = contextlib.ExitStack()
    environment = {**graph.environment, **lock.enter_context(lock_namespace(graph.new_claim()))}
    for note in graph.notes:
        get_logger().warning(note)
    release = RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: lock.close()))
    graph = replace(graph, nodes=nodes, environment=environment)
    return [release, *_actions(graph, graph.namespace or values.get("ros_namespace") or "/")]


def _actions(graph: Graph, namespace: str) -> list[Any]:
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
        typed = {key: _typed(value) for key, value in spec.parameters.items()}
        nodes[spec.name] = Node(
            **_program(spec),
            exec_name=spec.name,
            # With a name and a namespace, the node's own values override a parent's `/**` block.
            name=spec.name,
            namespace=namespace,
            remappings=[pair for pair in spec.remappings.items() if pair[0] != "__node"] or None,
            parameters=[given for given in (graph.params_file, typed) if given],
            ros_arguments=graph.log_arguments or None,
            additional_env={**graph.environment, **process.child_environment()},
            output="screen",
            respawn=spec.respawn,
            respawn_delay=process.RESPAWN_SECONDS,
        )
    watch = (OnProcessExit(target_action=node, on_exit=on_exit) for node in nodes.values())
    return [*map(RegisterEventHandler, watch), *nodes.values()]


def _typed(value: NodeValue) -> Any:
    """Keeps launch_ros from reading a string as YAML, or a list as parts of one string."""
    if not isinstance(value, tuple):
        return ParameterValue(value, value_type=type(value))
    # A list is passed as one string, because launch_ros refuses an empty list and would read "y"
    # as a boolean. A single item gets a trailing comma, or the node would take a phrase such as
    # "dining table" for a list whose commas were forgotten.
    return ParameterValue(", ".join(value) + "," * (len(value) == 1), value_type=str)


def _program(spec: NodeSpec) -> dict[str, Any]:
    """Returns how to run a node: as colcon's executable if there is one, or else as a module.

    The executable comes first because it runs on the Python that built it.
    """
    try:
        if Path(get_package_prefix(spec.package), "lib", spec.package, spec.executable).exists():
            return {"package": spec.package, "executable": spec.executable}
    except PackageNotFoundError:
        pass
    return {"executable": sys.executable, "arguments": ["-P", "-m", spec.module]}
