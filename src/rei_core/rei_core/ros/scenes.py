"""Following the `scene` topic."""

from typing import Any

from rei_core.ros import topics
from rei_core.ros.node import ReiNode


class SceneWatch:
    """Keeps the newest scene. Topics have no order between them, so users wait for a revision."""

    def __init__(self, node: ReiNode) -> None:
        self._node = node
        self._latest: Any = None
        node.hear(topics.SCENE, self._keep)

    def _keep(self, message: Any) -> None:
        self._latest = message

    def wait_for(self, revision: int, timeout: float) -> Any:
        """On the worker thread: the newest Scene message, once it has at least this revision."""

        def arrived() -> Any:
            latest = self._latest
            return latest if latest is not None and latest.revision >= revision else None

        return self._node.wait_until(arrived, timeout, f"revision {revision} of the scene")

    def current(self, revision: int, timeout: float) -> Any:
        """As `wait_for`, but with revision 0 it does not wait, and gives None if there is none."""
        return self.wait_for(revision, timeout) if revision else self._latest
