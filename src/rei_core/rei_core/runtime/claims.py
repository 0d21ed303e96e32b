"""Decides who may run in a namespace: one assistant or one bench, and never both.

Two assistants would publish every instruction twice, and a bench's instructions would move the
assistant's robot. On one machine, `namespace_lock` prevents that before any node starts. Between
machines, and for nodes that are started on their own, each node publishes a claim, and the later of
two conflicting nodes exits.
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
"""The environment variable through which a graph's nodes get the graph's claim, as JSON."""


class Role(StrEnum):
    """What a graph is for. An assistant may drive a real robot, and a bench or a chat simulates."""

    ASSISTANT = "assistant"
    BENCH = "bench"
    CHAT = "chat"


@dataclass(frozen=True)
class Claim:
    """A record that a node or a graph uses a namespace, with enough to find and stop it."""

    role: str
    namespace: str
    node: str
    """The full name of the node that makes the claim, or that represents the graph."""
    graph: str
    """An id that the nodes of one graph share, and keep when they are respawned."""
    host: str
    pid: int
    """The process to stop: the one that started the graph, or the node's if it runs on its own."""
    started: float
    """When the graph started, in seconds since the epoch by its own machine's clock."""
    contested: bool = True
    """Whether another graph could be in the namespace. It is false for a newly generated name."""
    settled: bool = False
    """Whether it has run a while with no conflict. It then beats a newcomer with a slow clock."""

    @classmethod
    def new(cls, role: Role, namespace: str, node: str, *, contested: bool = True) -> Self:
        """Returns a claim that this process makes now."""
        host, graph = socket.gethostname(), uuid.uuid4().hex
        return cls(role.value, namespace, node, graph, host, os.getpid(), time.time(), contested)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self | None:
        """Parses a claim, or returns None. Fields that a later release added are ignored."""
        try:
            given = json.loads(text)
            values = {one.name: given[one.name] for one in fields(cls)}
        except (ValueError, KeyError, TypeError):
            return None
        has_right_types = all(type(values[one.name]) is one.type for one in fields(cls))
        return cls(**values) if has_right_types else None

    def to_json(self) -> str:
        """Returns the claim in the form that `from_json` reads."""
        return json.dumps(asdict(self))

    @property
    def rank(self) -> tuple[bool, float, str]:
        """A sort key. Of two conflicting claims, the lower one keeps the namespace."""
        return not self.settled, self.started, self.graph

    def gives_way_to(self, other: "Claim") -> bool:
        """Returns whether the two claims conflict, and this one's node must exit."""
        # An assistant's nodes may be started one by one, or on several machines.
        complementary = self.role == other.role == Role.ASSISTANT and self.node != other.node
        return self.graph != other.graph and not complementary and other.rank < self.rank

    def refusal(self, first: "Claim") -> InputError:
        """Returns the error that says why this claim's nodes may not run beside `first`."""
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
