"""Starts a graph's nodes as processes and sees that all of them end, as `ros2 launch` would."""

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
from rei_core.runtime.namespace_lock import holding
from rei_core.text.terminal import printable

_GRACE_SECONDS = 10.0
_Process = subprocess.Popen[bytes]


def run_graph(graph: Graph) -> int:
    """On the main thread: run until the leader ends or a signal comes. Returns an exit code.

    Raises `InputError`, having started nothing, if another graph on this machine has the namespace.
    """
    with holding(graph.new_claim()) as claimed:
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
            if (code := _verdict(graph, children)) is not None:
                return code
            time.sleep(0.05 if graph.leader else 0.2)
        return process.EXIT_INTERRUPTED
    finally:
        # The leader goes first, or a bench would blame the episode in progress on its peers.
        _stop([child for name, child in children.items() if name == graph.leader])
        _stop([child for name, child in children.items() if name != graph.leader])
        for number, handler in handlers.items():
            signal.signal(number, handler)


def node_command(node: NodeSpec, graph: Graph) -> list[str]:
    """The command line that runs a node on this Python."""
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
        # YAML reads these escapes, and they get through any locale.
        command += ["-p", f"{name}:={text.encode('ascii', 'backslashreplace').decode()}"]
    return command


def _start(node: NodeSpec, graph: Graph) -> _Process:
    # In a session of its own, so that Ctrl-C comes here and the nodes are stopped in order.
    return subprocess.Popen(
        node_command(node, graph),
        env={**os.environ, **graph.environment, **process.child_environment()},
        stdin=None if node.reads_terminal else subprocess.DEVNULL,
        start_new_session=True,
    )


def _verdict(graph: Graph, children: dict[str, _Process]) -> int | None:
    """The graph's exit code, once a node has ended for good."""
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
        # The group holds whatever the node started, such as a solver.
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()
