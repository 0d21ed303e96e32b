"""The bounded memory of what was said."""

from collections import OrderedDict, deque
from collections.abc import Sequence
from typing import Generic, TypeVar

from rei_core import MAX_TURNS, InputError

T = TypeVar("T")


class Memory(Generic[T]):
    """The latest turns of the latest conversations. A turn is whatever the caller keeps of one."""

    def __init__(self, max_turns: int = MAX_TURNS, max_conversations: int = 16) -> None:
        if max_turns < 1 or max_conversations < 1:
            raise InputError("the memory must keep at least one turn of one conversation")
        self._max_turns = max_turns
        self._max_conversations = max_conversations
        self._conversations: OrderedDict[str, deque[T]] = OrderedDict()
        self.revision = 0

    def turns(self, conversation: str) -> tuple[T, ...]:
        return tuple(self._conversations.get(conversation, ()))

    def add(self, conversation: str, turn: T) -> None:
        self.load(conversation, (*self.turns(conversation), turn))

    def load(self, conversation: str, turns: Sequence[T]) -> None:
        """Replace a conversation. No turns forgets it."""
        self.revision += 1
        self._conversations.pop(conversation, None)
        if turns:
            self._conversations[conversation] = deque(turns, self._max_turns)
        if len(self._conversations) > self._max_conversations:
            self._conversations.popitem(last=False)
