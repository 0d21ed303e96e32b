"""Keeps a track for each object that has been seen, and removes those that are gone."""

import uuid
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from rei_bridges.detections.association import associate
from rei_bridges.detections.box import Box
from rei_bridges.detections.parsing import Sighting
from rei_bridges.detections.support import assign_parents, holds
from rei_bridges.detections.track import Track
from rei_bridges.parameters import DetectionParameters
from rei_core import type_key

_MISSES_TO_START_AGAIN = 5
_UNFAMILIAR_SIGHTINGS_TO_REPLACE = 3
_MAX_STEP_SECONDS = 1.0
"""The most that one message can add to an object's absence, however long the pause before it."""
_MAX_ID_STEM = 40


class Tracker:
    """The set of tracks. One that leaves the scene is kept for a while, to get its id back."""

    def __init__(self, settings: DetectionParameters, count: Callable[[str], None]) -> None:
        self._settings, self._count = settings, count
        self._furniture = frozenset(map(type_key, settings.furniture))
        self._tracks: list[Track] = []
        self._updated_at = 0.0
        self._serial = 0
        # After a restart, an id that the dialogue still holds must not mean another thing.
        self._id_suffix = uuid.uuid4().hex[:4]

    @property
    def present(self) -> list[Track]:
        """The tracks that are in the scene."""
        return [track for track in self._tracks if track.in_scene]

    def update(self, sightings: Sequence[Sighting], now: float) -> None:
        """Updates the tracks with one message's sightings, and starts tracks for new objects."""
        matches = associate(sightings, self._tracks, self._settings.match_distance)
        seen: dict[Track, Box] = {}
        for index, sighting in enumerate(sightings):
            if track := matches.get(index):
                track.update(sighting, now, self._settings.match_distance)
                if track.unfamiliar_sightings >= _UNFAMILIAR_SIGHTINGS_TO_REPLACE:
                    self._tracks.remove(track)
                    track = None
            if track is None:
                self._tracks.append(track := Track(sighting, now))
            seen[track] = sighting.box
        self._note_misses(seen, min(now - self._updated_at, _MAX_STEP_SECONDS))
        self._updated_at = now
        self._admit(list(seen))
        self._keep_within_limit()
        self.age(now)

    def age(self, now: float) -> None:
        """Removes from the scene what has not been seen for too long, and reassigns the parents."""
        settings = self._settings
        for track in self.present:
            furniture = self._is_furniture(track)
            lifetime = settings.furniture_seconds if furniture else settings.forget_seconds
            gone = not furniture and 0 < settings.gone_seconds <= track.absent_seconds
            if gone or 0 < lifetime <= now - track.seen_at:
                track.leave_scene()
        assign_parents(self.present, settings.support_gap, self._is_furniture)

    def _note_misses(self, seen: Mapping[Track, Box], seconds: float) -> None:
        for track in self._tracks:
            if track in seen:
                continue
            track.misses += 1
            if not track.in_scene and track.misses >= _MISSES_TO_START_AGAIN:
                track.sightings = 0
            # The camera's field of view is unknown, but a detected holder shows where it looks.
            view = seen.get(track.parent) if track.parent else None
            if view and holds(view, track.box, self._settings.support_gap, loosely=True):
                track.absent_seconds += seconds
        self._tracks = [track for track in self._tracks if track.id or track.sightings]

    def _admit(self, seen: Sequence[Track]) -> None:
        taken = {track.id for track in self._tracks}
        uses = Counter(track.detector_id for track in seen)
        for track in seen:
            if track.in_scene or track.sightings < self._settings.min_sightings:
                continue
            track.in_scene = True
            if not track.id:
                own = track.detector_id
                track.id = own if own and uses[own] == 1 and own not in taken else self._id(track)

    def _id(self, track: Track) -> str:
        self._serial += 1
        return (
            f"{track.object_type.replace(' ', '_')[:_MAX_ID_STEM]}_{self._serial}_{self._id_suffix}"
        )

    def _keep_within_limit(self) -> None:
        limit = self._settings.max_objects
        ranked = sorted(
            self._tracks, key=lambda t: (t.misses > 0, not self._is_furniture(t), -t.seen_at)
        )
        for track in [track for track in ranked if track.in_scene][limit:]:
            track.leave_scene()
            self._count("forgotten: the scene is at max_objects")
        excess = set([track for track in ranked if not track.in_scene][limit:])
        self._tracks = [track for track in self._tracks if track not in excess]

    def _is_furniture(self, track: Track) -> bool:
        """Checks the type and its last word: a "dining table" counts, and a "table lamp" not."""
        names = (track.object_type, track.object_type.rpartition(" ")[2])
        return not self._furniture.isdisjoint(map(type_key, names))
