"""Starts a graph's nodes as processes and sees that all of them end, as `ros2 launch` would."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time

from rei_bench.graph import BENCH, PEER_DIED, Graph, NodeSpec
from rei_core import process

_GRACE_SECONDS = 10.0
_Process = subprocess.Popen[bytes]


def run_graph(graph: Graph) -> int:
    """Run until the bench ends, and return an exit code. Call it from the main thread."""
    children: dict[str, _Process] = {}
    signals: list[int] = []
    handlers = {
        number: signal.signal(number, lambda received, _: signals.append(received))
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    }
    try:
        for node in graph.nodes:
            # In sessions of their own, so that Ctrl-C comes here and they are stopped in order.
            children[node.name] = subprocess.Popen(
                node_command(node, graph.namespace),
                env={**os.environ, **graph.environment},
                stdin=subprocess.DEVNULL,
                start_new_session=True,
            )
        while not signals:
            if (code := _verdict(children)) is not None:
                return code
            time.sleep(0.05)
        return process.EXIT_INTERRUPTED
    finally:
        # The bench goes first, or it would blame the episode in progress on its peers.
        _stop([child for name, child in children.items() if name == BENCH])
        _stop([child for name, child in children.items() if name != BENCH])
        for number, handler in handlers.items():
            signal.signal(number, handler)


def node_command(node: NodeSpec, namespace: str) -> list[str]:
    """The command line that runs a node on this Python."""
    # -P keeps the user's working folder off the import path.
    command = [sys.executable, "-P", "-m", node.module, "--ros-args"]
    command.append("--disable-external-lib-logs")
    for source, target in {"__ns": namespace, **node.remappings}.items():
        command += ["-r", f"{source}:={target}"]
    for name, value in node.parameters.items():
        command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    return command


def _verdict(children: dict[str, _Process]) -> int | None:
    """The run's exit code, once any node has ended."""
    for name, child in children.items():
        if (code := child.poll()) is None:
            continue
        if code == process.EXIT_BAD_INPUT or (name == BENCH and code >= 0):
            return code
        how = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        print(f"error: the {name} node {how}", file=sys.stderr)
        children[BENCH].send_signal(PEER_DIED)
        with contextlib.suppress(subprocess.TimeoutExpired):
            children[BENCH].wait(_GRACE_SECONDS)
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
