"""Starts a graph's nodes as processes and makes sure that they all end, as `ros2 launch` would."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace

from rei_core.runtime import process
from rei_core.runtime.graph import PEER_DIED, Graph, NodeSpec
from rei_core.runtime.namespace_lock import lock_namespace
from rei_core.text.terminal import printable

_GRACE_SECONDS = 10.0
_Process = subprocess.Popen[bytes]


def run_graph(graph: Graph) -> int:
    """Runs a graph until a node exits and is not respawned, or until a signal to stop arrives.

    Call it on the main thread, since it installs signal handlers. It stops all nodes before it
    returns.

    Returns:
        The leader's exit code, `EXIT_BAD_INPUT` if a node exited with that, `EXIT_FAILED` if a node
        died, or `EXIT_INTERRUPTED`.

    Raises:
        InputError: Another graph on this machine uses the namespace. Nothing has been started.
    """
    with lock_namespace(graph.new_claim()) as claimed:
        for note in graph.notes:
            print(f"warning: {printable(note)}", file=sys.stderr)
        return _run(replace(graph, environment={**graph.environment, **claimed}))


def _run(graph: Graph) -> int:
    children: dict[str, _Process] = {}
    signals: list[int] = []
    handlers = {
        number: signal.signal(number, lambda received, _: signals.append(received))
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    }
    try:
        for node in graph.nodes:
            children[node.name] = _start(node, graph)
        while not (signals or process.is_orphan()):
            if (code := _poll_nodes(graph, children)) is not None:
                return code
            time.sleep(0.05 if graph.leader else 0.2)
        return process.EXIT_INTERRUPTED
    finally:
        # The leader stops first. Otherwise a bench would see its peers die, and would record
        # an error for the episode in progress.
        _stop([child for name, child in children.items() if name == graph.leader])
        _stop([child for name, child in children.items() if name != graph.leader])
        for number, handler in handlers.items():
            signal.signal(number, handler)


def node_command(node: NodeSpec, graph: Graph) -> list[str]:
    """Returns the command line that runs a node with this Python interpreter."""
    # -P keeps the user's working folder off the import path.
    command = [sys.executable, "-P", "-m", node.module, "--ros-args"]
    command += ["--disable-external-lib-logs", *graph.log_arguments]
    if graph.params_file:
        command += ["--params-file", graph.params_file]
    for source, target in {"__ns": graph.namespace or "/", **node.remappings}.items():
        command += ["-r", f"{source}:={target}"]
    for name, value in node.parameters.items():
        # ROS cannot tell the type of an empty list.
        text = json.dumps("" if value == () else value, ensure_ascii=False)
        # Non-ASCII text is escaped so that it survives any locale. YAML decodes the escapes.
        command += ["-p", f"{name}:={text.encode('ascii', 'backslashreplace').decode()}"]
    return command


def _start(node: NodeSpec, graph: Graph) -> _Process:
    # Each node has its own session, so Ctrl-C reaches only this process, which stops them in order.
    return subprocess.Popen(
        node_command(node, graph),
        env={**os.environ, **graph.environment, **process.child_environment()},
        stdin=None if node.reads_terminal else subprocess.DEVNULL,
        start_new_session=True,
    )


def _poll_nodes(graph: Graph, children: dict[str, _Process]) -> int | None:
    """Respawns dead nodes that allow it. Returns the graph's exit code, or None if it goes on."""
    for node in graph.nodes:
        if (code := children[node.name].poll()) is None:
            continue
        if code == process.EXIT_BAD_INPUT or (node.name == graph.leader and code >= 0):
            return code
        how = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        print(f"error: the {node.name} node {how}", file=sys.stderr)
        if node.respawn:
            time.sleep(process.RESPAWN_SECONDS)
            children[node.name] = _start(node, graph)
            continue
        if leader := children.get(graph.leader):
            leader.send_signal(PEER_DIED)
            with contextlib.suppress(subprocess.TimeoutExpired):
                leader.wait(_GRACE_SECONDS)
        return process.EXIT_FAILED
    return None


def _stop(children: list[_Process]) -> None:
    for child in children:
        child.terminate()
    deadline = time.monotonic() + _GRACE_SECONDS
    for child in children:
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(max(deadline - time.monotonic(), 0))
        # The process group includes whatever the node started, such as a solver.
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()
