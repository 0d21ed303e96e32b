"""Defines `Memory`, a bounded store of the latest turns of the latest conversations."""

import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from rei_core import MAX_TURNS, InputError

T = TypeVar("T")


class Memory(Generic[T]):
    """Keeps the latest turns of each conversation. A turn can be a value of any type.

    `max_turns` is the number kept for each conversation. Beyond `max_conversations`, the
    conversation that has gone unchanged for longest is forgotten. A turn is forgotten after
    `max_age` seconds of `clock`, unless `max_age` is 0.

    The constructor raises `InputError` if a limit is below 1 or `max_age` is negative. The class is
    not thread-safe.
    """

    def __init__(
        self,
        max_turns: int = MAX_TURNS,
        max_conversations: int = 16,
        max_age: float = 0.0,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        if max_turns < 1 or max_conversations < 1:
            raise InputError("the memory must keep at least one turn of one conversation")
        if not max_age >= 0:
            raise InputError(f"max_age must be 0 or more seconds, not {max_age}")
        self._max_turns, self._max_conversations = max_turns, max_conversations
        self._max_age, self._clock = max_age, clock
        self._conversations: OrderedDict[str, list[tuple[float, T]]] = OrderedDict()
        self.revision = 0
        """A counter that goes up with every change to any conversation."""

    @property
    def conversations(self) -> list[str]:
        """The ids of the conversations, with the most recently changed one last."""
        return list(self._conversations)

    def turns(self, conversation: str) -> tuple[T, ...]:
        """Returns a conversation's unexpired turns, the oldest first. An unknown one has none."""
        return tuple(turn for _, turn in self._unexpired(conversation))

    def add(self, conversation: str, turn: T) -> None:
        """Appends a turn to a conversation, which is created if it is new."""
        self._keep(conversation, [*self._unexpired(conversation), (self._clock(), turn)])

    def load(self, conversation: str, turns: Sequence[T]) -> None:
        """Replaces all turns of a conversation. An empty sequence forgets the conversation."""
        self._keep(conversation, [(self._clock(), turn) for turn in turns])

    def remove(self, conversation: str, unwanted: Callable[[T], bool]) -> None:
        """Removes the turns of a conversation for which `unwanted` returns True."""
        self._keep(
            conversation, [kept for kept in self._unexpired(conversation) if not unwanted(kept[1])]
        )

    def expire(self) -> list[str]:
        """Erases expired turns, and returns the conversations that had any.

        `turns` already hides them; this also removes them from memory.
        """
        aged = [c for c, kept in self._conversations.items() if len(self._unexpired(c)) < len(kept)]
        for conversation in aged:
            self.remove(conversation, lambda _: False)
        return aged

    def _unexpired(self, conversation: str) -> list[tuple[float, T]]:
        kept, now = self._conversations.get(conversation, []), self._clock()
        return [(at, turn) for at, turn in kept if not self._max_age or now - at < self._max_age]

    def _keep(self, conversation: str, turns: list[tuple[float, T]]) -> None:
        self.revision += 1
        self._conversations.pop(conversation, None)
        if turns:
            self._conversations[conversation] = turns[-self._max_turns :]
        if len(self._conversations) > self._max_conversations:
            self._conversations.popitem(last=False)
