"""Runs a node as a process: starts ROS, spins, handles signals and sets the exit code."""

import gc
import os
import select
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from typing import NoReturn

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from rei_core import InputError
from rei_core.ros.node import ReiNode
from rei_core.runtime import process

_ORPHAN_SECONDS = 0.25


def run_node(make: Callable[[], ReiNode]) -> NoReturn:
    """Creates a node with `make`, spins it, and then ends the process.

    The node spins until it calls `stop`, gets SIGINT or SIGTERM, or loses the process that started
    its graph. An `InputError` is printed as one message and gives `EXIT_BAD_INPUT`. Any other
    exception is printed with its traceback and gives `EXIT_FAILED`.
    """
    node: ReiNode | None = None
    code = process.EXIT_FAILED

    def stop(*_: object) -> None:
        # Loading a model can take minutes, and nothing needs cleaning up until the node spins.
        if node is None or not spinning.is_set():
            os._exit(process.EXIT_INTERRUPTED)
        node.stopping = True

    def watch(signals: int) -> None:
        """Wakes the executor on a signal, since Python cannot run the handler while it sleeps."""
        while True:
            if select.select([signals], [], [], _ORPHAN_SECONDS)[0]:
                os.read(signals, 64)
            elif process.is_orphan():
                stop()
            else:
                continue
            if node is not None and node.executor is not None:
                node.executor.create_task(lambda: None)

    spinning = threading.Event()
    signals, sink = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(sink)
    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)
    threading.Thread(target=watch, args=(signals,), daemon=True).start()
    try:
        try:
            rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        except Exception as error:
            raise InputError(f"ROS cannot start: {' '.join(str(error).split())}") from None
        node = make()
        node.check_parameter_names()
        _spin(node, spinning)
        code = node.exit_code
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        code = process.EXIT_BAD_INPUT
    except Exception:
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        # A normal exit would wait for a worker thread that is busy in a model or a solver.
        os._exit(code)


def _spin(node: ReiNode, spinning: threading.Event) -> None:
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    try:
        node.start()
        if node.in_bench_run:
            # What the node has loaded lives to the end, so the garbage collector can skip it.
            gc.freeze()
        spinning.set()
        while not node.stopping:
            executor.spin_once()
    finally:
        node.stopping = True
        node.finish()
    # This tells the peers at once that the node has gone, and frees the DDS shared memory.
    node.destroy_node()
    rclpy.shutdown()
