"""The bounded memory of what was said."""

import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from rei_core import MAX_TURNS, InputError

T = TypeVar("T")


class Memory(Generic[T]):
    """The latest turns of the latest conversations. A turn is whatever the caller keeps of one.

    With `max_age`, a turn is forgotten after so many seconds.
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

    @property
    def conversations(self) -> list[str]:
        return list(self._conversations)

    def turns(self, conversation: str) -> tuple[T, ...]:
        return tuple(turn for _, turn in self._young(conversation))

    def add(self, conversation: str, turn: T) -> None:
        self._keep(conversation, [*self._young(conversation), (self._clock(), turn)])

    def load(self, conversation: str, turns: Sequence[T]) -> None:
        """Replace a conversation. No turns forgets it."""
        self._keep(conversation, [(self._clock(), turn) for turn in turns])

    def remove(self, conversation: str, unwanted: Callable[[T], bool]) -> None:
        self._keep(
            conversation, [kept for kept in self._young(conversation) if not unwanted(kept[1])]
        )

    def expire(self) -> list[str]:
        """Erases what is too old, and hidden already. Returns the conversations that had any."""
        aged = [c for c, kept in self._conversations.items() if len(self._young(c)) < len(kept)]
        for conversation in aged:
            self.remove(conversation, lambda _: False)
        return aged

    def _young(self, conversation: str) -> list[tuple[float, T]]:
        kept, now = self._conversations.get(conversation, []), self._clock()
        return [(at, turn) for at, turn in kept if not self._max_age or now - at < self._max_age]

    def _keep(self, conversation: str, turns: list[tuple[float, T]]) -> None:
        self.revision += 1
        self._conversations.pop(conversation, None)
        if turns:
            self._conversations[conversation] = turns[-self._max_turns :]
        if len(self._conversations) > self._max_conversations:
            self._conversations.popitem(last=False)
