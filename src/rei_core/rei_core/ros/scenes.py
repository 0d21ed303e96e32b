"""Following the `scene` topic."""

from typing import Any

from rei_core.ros import topics
from rei_core.ros.lazy import LazyMessage
from rei_core.ros.node import ReiNode
from rei_core.runtime.concurrency import slot_of


class SceneWatch:
    """Keeps the newest scene, and that of each episode in progress where there are several.

    Topics have no order between them, so users wait for a revision.
    """

    def __init__(self, node: ReiNode) -> None:
        self._node = node
        self._latest: Any = None
        self._by_conversation: dict[str, Any] = {}
        self._by_slot: dict[int, str] = {}
        node.hear(
            topics.SCENE, lambda data: self._keep(LazyMessage(data, topics.SCENE.type)), raw=True
        )

    def _keep(self, message: Any) -> None:
        if self._node.concurrency > 1:
            if message.conversation not in self._by_conversation:
                slot = slot_of(message, self._node.concurrency)
                if slot in self._by_slot:
                    del self._by_conversation[self._by_slot[slot]]
                self._by_slot[slot] = message.conversation
            self._by_conversation[message.conversation] = message
        self._latest = message

    def wait_for(self, revision: int, timeout: float, conversation: str = "") -> Any:
        """On a worker thread: wait until a scene with at least this revision has come.

        It returns the conversation's newest Scene message if that is kept, or else the newest of
        all. Revisions grow across episodes, so no earlier one is still to come.
        """

        def arrived() -> bool:
            return self._latest is not None and self._latest.revision >= revision

        self._node.wait_until(arrived, timeout, f"revision {revision} of the scene")
        return self._newest(conversation)

    def current(self, revision: int, timeout: float, conversation: str = "") -> Any:
        """As `wait_for`, but with revision 0 it does not wait, and gives None if there is none."""
        if revision:
            return self.wait_for(revision, timeout, conversation)
        return self._newest(conversation)

    def _newest(self, conversation: str) -> Any:
        scene = self._by_conversation.get(conversation, self._latest)
        return None if scene is None else scene.whole
