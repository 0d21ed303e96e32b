"""Locks a namespace of one ROS domain against the other processes of this machine.

The lock is an abstract Unix socket. It needs no file or permission, it works between users, and the
kernel releases it however its holder ends. A process that connects to it is sent the holder's
claim, so that its error can name the holder.

The filelock library cannot do this job. A lock between users would need a file in a folder that all
can write to, and version 3.13, which Ubuntu 24.04 has, follows a symbolic link there and truncates
its target. It also empties the file at each attempt to lock, so the file cannot name the holder.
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

_WAIT_SECONDS = 1.0
"""How long to wait for the lock or its holder's reply. A killed holder needs a moment to exit."""
_CREDENTIALS = struct.Struct("3i")


@contextlib.contextmanager
def lock_namespace(claim: Claim | None) -> Iterator[dict[str, str]]:
    """Locks the claim's namespace, and yields the environment that passes the claim to the nodes.

    With no claim, nothing is locked. Raises `InputError`, naming the holder, if the namespace is
    taken.
    """
    if claim is None:
        yield {CLAIM_VARIABLE: ""}
        return
    with socket.socket(socket.AF_UNIX) as lock:
        _bind(lock, claim)
        lock.listen()
        server = threading.Thread(target=_serve_claim, args=(lock, claim), daemon=True)
        server.start()
        try:
            yield {CLAIM_VARIABLE: claim.to_json()}
        finally:
            lock.shutdown(socket.SHUT_RDWR)
            server.join()


def _bind(lock: socket.socket, claim: Claim) -> None:
    domain = os.environ.get("ROS_DOMAIN_ID", "").strip().lstrip("0")
    address = f"\0rei-{hashlib.sha256(f'{domain}:{claim.namespace}'.encode()).hexdigest()}"
    deadline = time.monotonic() + _WAIT_SECONDS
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
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(_WAIT_SECONDS)
        try:
            connection.connect(address)
        except OSError:
            return InputError(f"namespace {claim.namespace} is in use on this machine")
        with contextlib.suppress(OSError):
            if first := Claim.from_json(connection.recv(4096)):
                return claim.refusal(first)
        # A paused holder cannot answer, but the kernel knows who it is.
        peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
        pid = _CREDENTIALS.unpack(peer)[0]
    return InputError(
        f"namespace {claim.namespace} is held by a process that does not answer: "
        f"host {claim.host}, pid {pid}. Stop it, or use another namespace"
    )


def _serve_claim(lock: socket.socket, claim: Claim) -> None:
    while True:
        try:
            connection, _ = lock.accept()
        except OSError:
            return
        with connection, contextlib.suppress(OSError):
            connection.sendall(claim.to_json().encode(), socket.MSG_NOSIGNAL)
