"""A lock on a namespace of one ROS domain, for the processes of one machine.

It is an abstract Unix socket. That needs no file or permission, and the kernel frees it however
its holder ends. Whoever connects to it is told the holder's claim.
"""

import contextlib
import errno
import hashlib
import os
import socket
import struct
import threading
import time
from collections.abc import Iterator

from rei_core.errors import InputError
from rei_core.runtime.claims import CLAIM_VARIABLE, Claim

_PATIENCE_SECONDS = 1.0
"""A holder that has just been killed needs a moment to go."""
_CREDENTIALS = struct.Struct("3i")


@contextlib.contextmanager
def holding(claim: Claim | None) -> Iterator[dict[str, str]]:
    """Locks the claim's namespace, and gives the environment that passes the claim to the nodes.

    Raises `InputError` that names the holder if the namespace is taken.
    """
    if claim is None:
        yield {CLAIM_VARIABLE: ""}
        return
    with socket.socket(socket.AF_UNIX) as lock:
        _bind(lock, claim)
        lock.listen()
        answering = threading.Thread(target=_answer, args=(lock, claim), daemon=True)
        answering.start()
        try:
            yield {CLAIM_VARIABLE: claim.to_json()}
        finally:
            lock.shutdown(socket.SHUT_RDWR)
            answering.join()


def _bind(lock: socket.socket, claim: Claim) -> None:
    domain = os.environ.get("ROS_DOMAIN_ID", "").strip().lstrip("0")
    address = f"\0rei-{hashlib.sha256(f'{domain}:{claim.namespace}'.encode()).hexdigest()}"
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            return lock.bind(address)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
        if time.monotonic() > deadline:
            raise _refusal(address, claim)
        time.sleep(0.05)


def _refusal(address: str, claim: Claim) -> InputError:
    with socket.socket(socket.AF_UNIX) as asking:
        asking.settimeout(_PATIENCE_SECONDS)
        try:
            asking.connect(address)
        except OSError:
            return InputError(f"namespace {claim.namespace} is in use on this machine")
        with contextlib.suppress(OSError):
            if first := Claim.from_json(asking.recv(4096)):
                return claim.refusal(first)
        # A paused holder cannot answer, but the kernel knows who it is.
        peer = asking.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
        pid = _CREDENTIALS.unpack(peer)[0]
    return InputError(
        f"namespace {claim.namespace} is held by a process that does not answer: "
        f"host {claim.host}, pid {pid}. Stop it, or use another namespace"
    )


def _answer(lock: socket.socket, claim: Claim) -> None:
    while True:
        try:
            asking, _ = lock.accept()
        except OSError:
            return
        with asking, contextlib.suppress(OSError):
            asking.sendall(claim.to_json().encode(), socket.MSG_NOSIGNAL)
