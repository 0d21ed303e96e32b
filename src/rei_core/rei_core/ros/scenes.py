"""Keeps the latest messages of the `scene` topic."""

from typing import Any

from rei_core.ros import topics
from rei_core.ros.lazy import LazyMessage
from rei_core.ros.node import ReiNode
from rei_core.runtime.concurrency import slot_of


class SceneCache:
    """Subscribes to `scene`, and keeps the newest scene, and that of each episode in progress.

    ROS does not order messages across topics, so a turn can arrive before the scene that it is
    about. The turn therefore names a revision of the scene, which its receiver waits for here.
    """

    def __init__(self, node: ReiNode) -> None:
        self._node = node
        self._latest: Any = None
        self._by_conversation: dict[str, Any] = {}
        self._by_slot: dict[int, str] = {}
        node.subscribe(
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
        """Waits on a worker thread for a scene with at least this revision.

        It returns the conversation's newest Scene message if that is kept, or else the newest of
        all. Revisions keep growing across episodes, so no earlier one can still arrive. Raises
        `InfrastructureError` after `timeout` seconds.
        """

        def arrived() -> bool:
            return self._latest is not None and self._latest.revision >= revision

        self._node.wait_until(arrived, timeout, f"revision {revision} of the scene")
        return self._newest(conversation)

    def current(self, revision: int, timeout: float, conversation: str = "") -> Any:
        """Is like `wait_for`, but for revision 0 it returns at once, with None if no scene came."""
        if revision:
            return self.wait_for(revision, timeout, conversation)
        return self._newest(conversation)

    def _newest(self, conversation: str) -> Any:
        scene = self._by_conversation.get(conversation, self._latest)
        return None if scene is None else scene.whole
