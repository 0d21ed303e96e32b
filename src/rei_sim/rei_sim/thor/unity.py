"""One Unity process behind the real ai2thor client, with a deadline on every exchange.

Left to itself the client waits for ever, and its `stop` can leave Unity running.
"""

import contextlib
import os
import shlex
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from queue import Empty, Full, Queue
from typing import Any

from ai2thor.controller import Controller

from rei_core import InfrastructureError, describe
from rei_sim.thor import watchdog

_QUALITY = "MediumCloseFitShadows"
_LOAD_FACTOR = 5
"""Starting Unity and loading a room may take this many times as long as a step."""


class _WatchedQueue(Queue[Any]):
    """The client polls this for Unity's next event, so this is where a wait can be broken off."""

    def __init__(self, watch: Callable[[], None]) -> None:
        super().__init__(maxsize=1)
        self._watch = watch

    def get(self, block: bool = True, timeout: float | None = None) -> Any:
        try:
            return super().get(block, timeout)
        except Empty:
            self._watch()
            raise


class Unity:
    """One Unity process. `close` may be called from any thread.

    A call that fails or times out raises `InfrastructureError`. Unity has then been killed, and
    `running` is false.
    """

    def __init__(self, build: Path, timeout: float) -> None:
        self._timeout = timeout
        self._deadline = 0.0
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self.running = True
        self._client = Controller(quality=_QUALITY)
        # With this set the client downloads nothing. It splits the path as a shell would.
        self._client.local_executable_path = shlex.quote(str(build))
        self._client.request_queue = _WatchedQueue(self._watch)
        self._client._start_unity_thread = self._launch

    @property
    def event(self) -> Any:
        """Unity's reply to the last action, with its metadata and its image."""
        return self._client.last_event

    def start(self) -> None:
        """Starts the process, and waits until it answers."""
        self._exchange("its start", _LOAD_FACTOR, self._client.start)

    def load(self, floor_plan: str) -> None:
        """Loads a floor plan, such as `FloorPlan1`."""
        self._exchange("Reset", _LOAD_FACTOR, lambda: self._client.reset(floor_plan))

    def step(self, action: str, **arguments: Any) -> bool:
        """Sends one action, and returns whether it worked. `event` then has the new state."""
        self._exchange(action, 1, lambda: self._client.step({"action": action, **arguments}))
        return bool(self.event.metadata["lastActionSuccess"])

    def close(self) -> None:
        """Kills the process, and stops the client's web server."""
        with self._lock:
            if not self.running:
                return
            self.running = False
            if self._process:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(self._process.pid, signal.SIGKILL)
                self._process.wait()
        if server := self._client.server:
            # The client's web server may be holding Unity's last request until it gets an action.
            with contextlib.suppress(Full):
                self._client.response_queue.put_nowait({})
            threading.Thread(target=server.wsgi_server.shutdown, daemon=True).start()

    def _exchange(self, what: str, factor: int, call: Callable[[], object]) -> None:
        self._deadline = time.monotonic() + factor * self._timeout
        try:
            call()
        except Exception as error:
            self.close()
            raise InfrastructureError(f"Unity failed at {what}: {describe(error)}") from error

    def _watch(self) -> None:
        if not self.running:
            raise InfrastructureError("it was closed")
        if self._process and (code := self._process.poll()) is not None:
            raise InfrastructureError(f"it ended with code {code}")
        if time.monotonic() > self._deadline:
            raise InfrastructureError("it did not answer in time")

    def _launch(
        self, env: dict[str, str], width: int, height: int, host: str, port: int, _: object
    ) -> None:
        """Starts Unity, in place of the client's own launcher.

        Linux kills Unity when the thread that started it ends (see watchdog.py), so this waits for
        the process.
        """
        token = self._client.server.client_token = os.urandom(16).hex()
        env = env | {
            "AI2THOR_CLIENT_TOKEN": token,
            "AI2THOR_HOST": host,
            "AI2THOR_PORT": str(port),
            "AI2THOR_SERVER_SIDE_SCREENSHOT": "True",
        }
        command = [sys.executable, "-I", "-S", watchdog.__file__, str(os.getpid())]
        command += self._client.unity_command(width, height, headless=False)
        with self._lock:
            if not self.running:
                return
            self._process = subprocess.Popen(
                command, env=env, stdin=subprocess.DEVNULL, start_new_session=True
            )
        self._process.wait()
