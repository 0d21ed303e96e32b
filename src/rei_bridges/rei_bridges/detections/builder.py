"""Builds the scene from detections, and decides when it has changed enough to publish."""

import math
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from rei_bridges.detections.parsing import (
    Detection,
    DetectionParser,
    UnnamedClassError,
    WrongFrameError,
)
from rei_bridges.detections.track import Track
from rei_bridges.detections.tracker import Tracker
from rei_bridges.parameters import DetectionParameters
from rei_core import InputError, Scene, SceneObject

_SILENCE_SECONDS = 10.0
_JITTER_SHARE = 0.1
"""A large object's centre jitters more, so it must move by this fraction of its diagonal."""


class SceneBuilder:
    """Turns a stream of detections into scenes.

    Args:
        settings: The node's parameters.
        count: Is called with the reason whenever a detection or an object is left out.
        now: The time in seconds on a monotonic clock, as in all the methods.
    """

    def __init__(
        self, settings: DetectionParameters, count: Callable[[str], None], now: float
    ) -> None:
        self.revision = 0
        """The revision of the last scene that `changed_scene` returned."""
        self._settings, self._count = settings, count
        self._parser = DetectionParser(settings)
        self._tracker = Tracker(settings, count)
        self._published = Scene()
        self._unnamed: deque[tuple[float, list[Detection]]] = deque(maxlen=settings.min_sightings)
        self._last_message_at = now
        self._problem = ""

    def observe(self, detections: Sequence[Detection], now: float) -> None:
        """Updates the tracks with the detections of one message."""
        sightings, unnamed, limit = [], [], self._settings.max_objects
        if detections:
            self._problem = ""
        for detection in detections:
            try:
                sightings.append(self._parser.parse(detection))
            except InputError as error:
                self._count(f"left out: {error}")
                if isinstance(error, WrongFrameError):
                    self._problem = self._frame_advice(detection.frame)
                elif isinstance(error, UnnamedClassError):
                    unnamed.append(detection)
        if unnamed:
            self._unnamed.append((now, unnamed[:limit]))
            if not self._parser.labels:
                self._problem = "the classes are numbers, and no LabelInfo has come to name them"
        sightings.sort(key=lambda sighting: -sighting.score)
        for _ in sightings[limit:]:
            self._count("left out: the message has more than max_objects")
        self._tracker.update(sightings[:limit], now)
        self._last_message_at = now

    def name_classes(self, labels: Mapping[int, str], now: float) -> None:
        """Sets the names of numbered classes, and retries recent detections that lacked one."""
        if labels == self._parser.labels:
            return
        self._parser.labels = dict(labels)
        waiting = [found for at, found in self._unnamed if now - at < _SILENCE_SECONDS]
        self._unnamed.clear()
        for detections in waiting:
            self.observe(detections, now)

    def age(self, now: float) -> None:
        """Removes expired objects. Call it regularly, even if no messages come."""
        self._tracker.age(now)

    def problem(self, now: float) -> str:
        """Returns a fault in the input that the integrator has to fix, or an empty string."""
        if now - self._last_message_at > _SILENCE_SECONDS:
            return f"no detections have come for more than {_SILENCE_SECONDS:g} s"
        return self._problem

    def changed_scene(self) -> Scene | None:
        """Returns the scene, or None if it differs only by jitter from the last one returned."""
        scene = Scene(tuple(map(self._describe, self._tracker.present)))
        if scene == self._published:
            return None
        self._published = scene
        # Microseconds of the wall clock keep the revision growing across a restart.
        self.revision = max(self.revision + 1, time.time_ns() // 1000)
        return scene

    def _describe(self, track: Track) -> SceneObject:
        thing = SceneObject(
            track.id,
            track.object_type,
            track.parent.id if track.parent else "",
            track.box.centre,
            attributes=tuple(sorted(track.attributes)),
        )
        before = self._published.get(track.id)
        if before and before.position and before.parent == thing.parent:
            jitter = max(self._settings.min_move, _JITTER_SHARE * track.box.diagonal)
            if math.dist(before.position, track.box.centre) <= jitter:
                return replace(thing, position=before.position)
        return thing

    def _frame_advice(self, frame: str) -> str:
        found = f"are in the frame {frame[:80]!r}" if frame else "have no frame_id"
        return (
            f"detections {found}, and must be in {self._settings.frame!r}: transform them, "
            "or set the parameter frame to theirs if it is fixed and has z up"
        )
