"""What is believed about one thing, from all of its sightings."""

import math
from dataclasses import replace

from rei_bridges.detections.reading import Sighting
from rei_core import MAX_ATTRIBUTES, Point

_POSITION_GAIN = 0.3
_VOTE_DECAY = 0.95
_MIN_VOTE = 0.05
_LEAD_TO_CHANGE_CLASS = 2.0
_ATTRIBUTE_GAIN = 0.2
_ATTRIBUTE_ON, _ATTRIBUTE_OFF = 0.7, 0.2
_OUT_OF_VIEW_SECONDS = 2.0


class Track:
    """Its position is smoothed, and its class and attributes are votes with hysteresis."""

    def __init__(self, sighting: Sighting, now: float) -> None:
        self.id = ""
        """It is given when the track first enters the scene, and never changes."""
        self.in_scene = False
        self.parent: Track | None = None
        self.kind, self.box = sighting.kind, sighting.box
        self.attributes = set(sighting.attributes)
        self.detector_id = sighting.detector_id
        self.seen_at = now
        self.sightings = 1
        """These count towards entering the scene."""
        self.misses = 0
        """This many messages in a row have lacked it."""
        self.absent_seconds = 0.0
        """Its holder has been seen without it for this long."""
        self.strange_sightings = 0
        """Since coming back into view, it has had only unfamiliar classes this many times."""
        self._votes = {sighting.kind: 1.0}
        self._shares = dict.fromkeys(sighting.attributes, 1.0)

    def has_been_called(self, kind: str) -> bool:
        return kind in self._votes

    def update(self, sighting: Sighting, now: float, jump: float) -> None:
        """Takes in a sighting. One that is more than `jump` metres away is not smoothed."""
        returned = self.strange_sightings or now - self.seen_at > _OUT_OF_VIEW_SECONDS
        if returned and not self.has_been_called(sighting.kind):
            self.strange_sightings += 1
        else:
            self.strange_sightings = 0
            self._vote_on_class(sighting.kind)
            self._vote_on_attributes(sighting.attributes)
        old, new = self.box.centre, sighting.box.centre
        if math.dist(old, new) <= jump:
            new = Point(*(a + _POSITION_GAIN * (b - a) for a, b in zip(old, new, strict=True)))
        self.box = replace(sighting.box, centre=new)
        self.detector_id = sighting.detector_id or self.detector_id
        self.seen_at, self.misses, self.absent_seconds = now, 0, 0.0
        self.sightings += 1

    def leave_scene(self) -> None:
        self.in_scene, self.parent, self.sightings = False, None, 0

    def _vote_on_class(self, kind: str) -> None:
        votes = {name: v * _VOTE_DECAY for name, v in self._votes.items() if v > _MIN_VOTE}
        votes[kind] = votes.get(kind, 0.0) + 1.0
        if votes[kind] > _LEAD_TO_CHANGE_CLASS * votes.get(self.kind, 0.0):
            self.kind = kind
        self._votes = votes

    def _vote_on_attributes(self, seen: frozenset[str]) -> None:
        for word in sorted(seen | self._shares.keys()):
            share = self._shares.get(word, 0.0)
            self._shares[word] = share = share + _ATTRIBUTE_GAIN * ((word in seen) - share)
            if share > _ATTRIBUTE_ON and len(self.attributes) < MAX_ATTRIBUTES:
                self.attributes.add(word)
            elif share < _ATTRIBUTE_OFF:
                self.attributes.discard(word)
