"""An OpenAI-compatible server on 127.0.0.1 that answers and fails as a test tells it to."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish="stop", top=(), **message):
    """A whole reply, for a `reply` that must say more than its text. `top` adds to the body."""
    choice = {"message": {"content": content, **message}, "finish_reason": finish}
    usage = {"prompt_tokens": 9, "completion_tokens": 2}
    return 200, {"model": "only", "choices": [choice], "usage": usage, **dict(top)}


def refusal(message, status=400):
    return status, {"error": {"message": message}}


class ModelServer(ThreadingHTTPServer):
    """Each request uses up one of `faults`: a status and headers, or a word of `_misbehave`."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, reply=lambda body: "Hello.", models=("only",)):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply, self.models, self.faults, self.requests = reply, models, [], []
        self.fetched, self.pages = [], {}
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        pass  # A client that has given up.


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.fetched.append(self.path)
        listed = {"data": [{"id": name} for name in self.server.models]}
        self._send(200, self.server.pages.get(self.path, listed))

    def do_HEAD(self):
        self.do_GET()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.headers["Authorization"], body))
        if self.server.faults:
            self._misbehave(self.server.faults.pop(0))
        elif isinstance(reply := self.server.reply(body), tuple):
            self._send(*reply)
        else:
            choice = {"message": {"content": reply}, "finish_reason": "stop"}
            usage = {"prompt_tokens": 9, "completion_tokens": 2}
            self._send(200, {"model": "only", "choices": [choice], "usage": usage})

    def _misbehave(self, fault):
        if fault == "hang":
            time.sleep(3)
        elif fault == "trickle":
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
            for _ in range(100):
                self.wfile.write(b" ")
                time.sleep(0.1)
        elif fault == "nonsense":
            self._send(200, {"choices": []})
        elif fault != "hang up":
            status, headers = fault
            self._send(status, {"error": f"no, {self.headers['Authorization']}"}, headers)

    def _send(self, status, content, headers=None):
        data = json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
