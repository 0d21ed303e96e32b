"""How many calls a run keeps in flight at a model's server that takes its time.

The server is a stand-in on 127.0.0.1. The mean is taken from an episode's first call to the last
call's end, so it includes the end of the run, when the slots empty one by one.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

TARGET = 12 / 16
SETTINGS = {
    "saycan": ("saycan", "none"),
    "dag": ("dag", "none"),
    "hpe": ("hpe", "none"),
    "llmp": ("llmp", "none"),
    "tocc": ("saycan", "tocc"),
}
"""The planner and the method of each run."""


class SlowServer(ThreadingHTTPServer):
    """Answers the model node's probes at once, and every call of an episode after a delay."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, delay: float, run: Path) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.delay, self.run = delay, run
        self.calls: list[tuple[float, float]] = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def answer(self) -> dict[str, Any]:
        # The manifest is written after the probes and before the first episode.
        if (self.run / "manifest.json").exists():
            began = time.monotonic()
            time.sleep(self.delay)
            self.calls.append((began, time.monotonic()))
        choice = {"message": {"role": "assistant", "content": "done"}, "finish_reason": "stop"}
        usage = {"prompt_tokens": 9, "completion_tokens": 1}
        return {"model": "stand-in", "choices": [choice], "usage": usage}


class Handler(BaseHTTPRequestHandler):
    server: SlowServer

    def do_GET(self) -> None:
        self._send({"data": [{"id": "stand-in"}]})

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self._send(self.server.answer())

    def _send(self, content: dict[str, Any]) -> None:
        data = json.dumps(content).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_: object) -> None:
        """The calls are counted, not logged."""


def measure(name: str, options: list[str], delay: float) -> tuple[int, float, float]:
    """Returns a run's calls, the seconds over which they were made, and the mean in flight."""
    planner, method = SETTINGS[name]
    with tempfile.TemporaryDirectory() as folder, SlowServer(delay, Path(folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = [sys.executable, "-P", "-m", "rei_bench.cli", "eval", "--out", folder]
        command += ["--planner", planner, "--method", method, "--model", server.url, *options]
        done = subprocess.run(command, capture_output=True, text=True)
        server.shutdown()
    if done.returncode or "infrastructure error in" in done.stderr:
        sys.exit(f"the run with {name} broke:\n{done.stderr}")
    seconds = max(end for _, end in server.calls) - min(began for began, _ in server.calls)
    return len(server.calls), seconds, sum(end - began for began, end in server.calls) / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", nargs="+", choices=SETTINGS, default=list(SETTINGS))
    parser.add_argument("--concurrency", type=int, default=16)
    parser.add_argument("--delay", type=float, default=2.0, help="Seconds that a call takes.")
    parser.add_argument("--limit", type=int, default=12, help="Tasks, each in nine conditions.")
    parser.add_argument("--max-calls", type=int, default=3, help="Calls after which a plan ends.")
    arguments = parser.parse_args()
    options = [
        f"--{name.replace('_', '-')}={getattr(arguments, name)}"
        for name in ("concurrency", "limit", "max_calls")
    ]
    least = TARGET * arguments.concurrency
    print(f"{'':8}{'calls':>8}{'seconds':>10}{'in flight':>12}   (target: {least:g})")
    for name in arguments.runs:
        calls, seconds, mean = measure(name, options, arguments.delay)
        print(f"{name:8}{calls:8}{seconds:10.1f}{mean:12.1f}", flush=True)


if __name__ == "__main__":
    main()
