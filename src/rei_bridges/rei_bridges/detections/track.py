"""Estimates the state of one physical object from all of its sightings."""

import math
from dataclasses import replace

from rei_bridges.detections.parsing import Sighting
from rei_core import MAX_ATTRIBUTES, Point

_POSITION_GAIN = 0.3
_VOTE_DECAY = 0.95
_MIN_VOTE = 0.05
_LEAD_TO_CHANGE_CLASS = 2.0
_ATTRIBUTE_GAIN = 0.2
_ATTRIBUTE_ON, _ATTRIBUTE_OFF = 0.7, 0.2
_OUT_OF_VIEW_SECONDS = 2.0


class Track:
    """One physical object, followed over time.

    Its position is smoothed. Its type and attributes are decided by votes with hysteresis, so that
    one wrong detection does not change them.
    """

    def __init__(self, sighting: Sighting, now: float) -> None:
        self.id = ""
        """The id is assigned when the track first enters the scene, and never changes."""
        self.in_scene = False
        self.parent: Track | None = None
        self.object_type, self.box = sighting.object_type, sighting.box
        self.attributes = set(sighting.attributes)
        self.detector_id = sighting.detector_id
        self.seen_at = now
        self.sightings = 1
        """The number of sightings that count towards `min_sightings`."""
        self.misses = 0
        """The number of consecutive messages that did not have the object."""
        self.absent_seconds = 0.0
        """How long the object's holder has been seen without it."""
        self.unfamiliar_sightings = 0
        """The sightings since it came back into view, if all had types that it has not had lately.

        Several of them suggest that another object has taken its place.
        """
        self._votes = {sighting.object_type: 1.0}
        self._attribute_rates = dict.fromkeys(sighting.attributes, 1.0)

    def has_had_type(self, object_type: str) -> bool:
        """Returns whether a recent sighting gave the object this type."""
        return object_type in self._votes

    def update(self, sighting: Sighting, now: float, jump: float) -> None:
        """Adds a sighting. If it is more than `jump` metres away, the position is not smoothed."""
        returned = self.unfamiliar_sightings or now - self.seen_at > _OUT_OF_VIEW_SECONDS
        if returned and not self.has_had_type(sighting.object_type):
            self.unfamiliar_sightings += 1
        else:
            self.unfamiliar_sightings = 0
            self._vote_on_class(sighting.object_type)
            self._vote_on_attributes(sighting.attributes)
        old, new = self.box.centre, sighting.box.centre
        if math.dist(old, new) <= jump:
            new = Point(*(a + _POSITION_GAIN * (b - a) for a, b in zip(old, new, strict=True)))
        self.box = replace(sighting.box, centre=new)
        self.detector_id = sighting.detector_id or self.detector_id
        self.seen_at, self.misses, self.absent_seconds = now, 0, 0.0
        self.sightings += 1

    def leave_scene(self) -> None:
        """Takes the object out of the scene. It keeps its id, in case it is seen again."""
        self.in_scene, self.parent, self.sightings = False, None, 0

    def _vote_on_class(self, object_type: str) -> None:
        votes = {name: v * _VOTE_DECAY for name, v in self._votes.items() if v > _MIN_VOTE}
        votes[object_type] = votes.get(object_type, 0.0) + 1.0
        if votes[object_type] > _LEAD_TO_CHANGE_CLASS * votes.get(self.object_type, 0.0):
            self.object_type = object_type
        self._votes = votes

    def _vote_on_attributes(self, seen: frozenset[str]) -> None:
        for word in sorted(seen | self._attribute_rates.keys()):
            rate = self._attribute_rates.get(word, 0.0)
            self._attribute_rates[word] = rate = rate + _ATTRIBUTE_GAIN * ((word in seen) - rate)
            if rate > _ATTRIBUTE_ON and len(self.attributes) < MAX_ATTRIBUTES:
                self.attributes.add(word)
            elif rate < _ATTRIBUTE_OFF:
                self.attributes.discard(word)
