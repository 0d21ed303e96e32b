"""Following the `scene` and `people` topics for the TOCC node."""

from dataclasses import replace
from typing import Any

from rei_core import Scene
from rei_core.ros import ReiNode, SceneWatch, topics
from rei_tocc.assistant.incoming_turn import scene_for
from rei_tocc.assistant.location_history import LocationHistory


class SceneSubscriber(SceneWatch):
    """On a `live` robot, it also knows who is there and where things were before they moved."""

    def __init__(self, node: ReiNode, live: bool) -> None:
        self._whereabouts = LocationHistory() if live else None
        self._origins: tuple[tuple[str, str], ...] = ()
        self._people: Any = None
        super().__init__(node)
        if live:
            node.hear(topics.PEOPLE, lambda people: setattr(self, "_people", people))

    def _keep(self, message: Any) -> None:
        if self._whereabouts:
            self._whereabouts.update((thing.id, thing.parent) for thing in message.objects)
            self._origins = self._whereabouts.origins
        super()._keep(message)

    def scene(self, conversation: str, revision: int, timeout: float, room: Scene) -> Scene | None:
        """Waits for a revision, unless it is 0. `room` stands in where there is no scene."""
        message = self.current(revision, timeout, conversation)
        scene = scene_for(conversation, message, self._people, room)
        return replace(scene, origins=self._origins) if scene and self._origins else scene
