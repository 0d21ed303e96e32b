"""Subscribes to the `scene` and `people` topics for the TOCC node."""

from dataclasses import replace
from typing import Any

from rei_core import Scene
from rei_core.ros import ReiNode, SceneCache, topics
from rei_tocc.assistant.incoming_turn import scene_for
from rei_tocc.assistant.location_history import LocationHistory


class SceneSubscriber(SceneCache):
    """Keeps the latest scene. If `live`, it also keeps the people and objects' earlier places."""

    def __init__(self, node: ReiNode, live: bool) -> None:
        self._locations = LocationHistory() if live else None
        self._origins: tuple[tuple[str, str], ...] = ()
        self._people: Any = None
        super().__init__(node)
        if live:
            node.subscribe(topics.PEOPLE, lambda people: setattr(self, "_people", people))

    def _keep(self, message: Any) -> None:
        if self._locations:
            self._locations.update((thing.id, thing.parent) for thing in message.objects)
            self._origins = self._locations.origins
        super()._keep(message)

    def scene(self, conversation: str, revision: int, timeout: float, room: Scene) -> Scene | None:
        """Returns the scene, after waiting up to `timeout` seconds for `revision` unless it is 0.

        `room` is used if no scene has been published.
        """
        message = self.current(revision, timeout, conversation)
        scene = scene_for(conversation, message, self._people, room)
        return replace(scene, origins=self._origins) if scene and self._origins else scene
