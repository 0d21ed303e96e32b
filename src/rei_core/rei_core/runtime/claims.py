"""Who may run in a namespace: one assistant, or one bench, and never both.

Two assistants would double every order, and a bench's orders would move the assistant's robot.
`namespace_lock` settles it at once on one machine. Between machines, and for nodes that are started
alone, each node publishes a claim, and the later of two rivals gives way.
"""

import json
import os
import socket
import time
import uuid
from dataclasses import asdict, dataclass, fields
from enum import StrEnum
from typing import Self

from rei_core.errors import InputError
from rei_core.text.terminal import printable

CLAIM_VARIABLE = "REI_CLAIM"
"""Whatever starts a graph puts the graph's claim in each node's environment, under this name."""


class Role(StrEnum):
    ASSISTANT = "assistant"
    BENCH = "bench"
    CHAT = "chat"


@dataclass(frozen=True)
class Claim:
    role: str
    namespace: str
    node: str
    """The full name of the node that makes the claim, or that stands for the graph."""
    graph: str
    """An id that the nodes of one graph share, and keep when they are respawned."""
    host: str
    pid: int
    """The process to end: the one that started the graph, or the node if it runs alone."""
    started: float
    """When the graph started, in seconds since the epoch by its own machine's clock."""
    contested: bool = True
    """False in a newly made namespace, where nobody can have been before."""
    settled: bool = False
    """It has run for a while with no rival, so it beats a newcomer whose clock is behind."""

    @classmethod
    def new(cls, role: Role, namespace: str, node: str, *, contested: bool = True) -> Self:
        """Returns a claim that this process makes now."""
        host, graph = socket.gethostname(), uuid.uuid4().hex
        return cls(role.value, namespace, node, graph, host, os.getpid(), time.time(), contested)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self | None:
        """Returns None for text that is not a claim. Fields of a later release are left out."""
        try:
            given = json.loads(text)
            values = {one.name: given[one.name] for one in fields(cls)}
        except (ValueError, KeyError, TypeError):
            return None
        is_sound = all(type(values[one.name]) is one.type for one in fields(cls))
        return cls(**values) if is_sound else None

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @property
    def rank(self) -> tuple[bool, float, str]:
        """Of two rivals, the one with the lower rank stays."""
        return not self.settled, self.started, self.graph

    def gives_way_to(self, other: "Claim") -> bool:
        # An assistant's nodes may be started one by one, or on several machines.
        complementary = self.role == other.role == Role.ASSISTANT and self.node != other.node
        return self.graph != other.graph and not complementary and other.rank < self.rank

    def refusal(self, first: "Claim") -> InputError:
        """Returns the error that says why this claim's nodes may not run beside the first's."""
        if self.role == first.role == Role.ASSISTANT:
            harm = "A second would double every order"
        elif Role.ASSISTANT in (self.role, first.role):
            harm = "Simulated orders could move a real robot"
        else:
            harm = "Each would act on the other's turns"
        who = {Role.ASSISTANT.value: "an assistant"}.get(first.role, f"a {first.role}")
        return InputError(
            printable(
                f"{who} is already running in namespace {self.namespace}: node {first.node}, "
                f"host {first.host}, pid {first.pid}. {harm}: stop it, or use another namespace"
            )
        )
