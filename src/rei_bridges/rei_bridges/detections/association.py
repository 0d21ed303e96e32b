"""Matches one message's sightings to the known tracks, one to one."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from rei_bridges.detections.box import Box
from rei_bridges.detections.reading import Sighting
from rei_bridges.detections.track import Track

# Each penalty is in metres, and is added to the distance.
_OTHER_CLASS_PENALTY = 0.1
_OTHER_ATTRIBUTES_PENALTY = 0.05
_NOT_IN_SCENE_PENALTY = 0.05
_SAME_PLACE_MARGIN = 0.03
_SAME_SIZE_RATIO = 1.5


def associate(
    sightings: Sequence[Sighting], tracks: Sequence[Track], match_distance: float
) -> dict[int, Track]:
    """Returns the track of each sighting that has one, by the sighting's index.

    The detector's ids go first, and then the closest pairs. An assignment of least total distance
    would shift the ids along a row of cups whenever one end of the row left the view.
    """
    matches = dict(_by_id(sightings, tracks, match_distance))
    taken = set(matches.values())
    free = [track for track in tracks if track not in taken]
    reaches = [(track.box.centre, _reach(track.box, match_distance)) for track in free]
    pairs = []
    for index, sighting in enumerate(sightings):
        if index in matches:
            continue
        centre, own_reach = sighting.box.centre, _reach(sighting.box, match_distance)
        for number, (at, reach) in enumerate(reaches):
            distance = math.dist(centre, at)
            if distance > reach and distance > own_reach:
                continue
            near = distance <= match_distance or any(_overlaps(sighting.box, free[number].box))
            if near and (penalty := _penalty(sighting, free[number])) is not None:
                pairs.append((distance + penalty, number, index))
    for _, number, index in sorted(pairs):
        if index not in matches and free[number] not in taken:
            matches[index] = free[number]
            taken.add(free[number])
    return matches


def _by_id(
    sightings: Sequence[Sighting], tracks: Sequence[Track], match_distance: float
) -> Iterator[tuple[int, Track]]:
    uses = Counter(sighting.detector_id for sighting in sightings)
    latest_last = sorted(tracks, key=lambda track: track.seen_at)
    known = {track.detector_id: track for track in latest_last if track.detector_id}
    for index, sighting in enumerate(sightings):
        if uses[sighting.detector_id] == 1 and (track := known.get(sighting.detector_id)):
            # A detector that restarts gives its old ids to other things.
            distance = math.dist(sighting.box.centre, track.box.centre)
            near = distance <= match_distance and _are_alike(sighting.box, track.box)
            if near or track.has_been_called(sighting.kind):
                yield index, track


def _reach(box: Box, match_distance: float) -> float:
    """Returns a distance beyond which a pair needs no closer look."""
    return max(match_distance, box.diagonal / 2 + 2 * _SAME_PLACE_MARGIN)


def _overlaps(one: Box, other: Box) -> tuple[bool, bool]:
    """Tells whether each box has the other's centre, as a table has that of its visible part."""
    margin = _SAME_PLACE_MARGIN
    return one.contains(other.centre, margin), other.contains(one.centre, margin)


def _penalty(sighting: Sighting, track: Track) -> float | None:
    """Returns what counts against a pair besides distance, or None if it cannot be one thing."""
    penalty = 0.0 if track.in_scene else _NOT_IN_SCENE_PENALTY
    if (
        sighting.attributes
        and track.attributes
        and sighting.attributes.isdisjoint(track.attributes)
    ):
        penalty += _OTHER_ATTRIBUTES_PENALTY
    if sighting.kind == track.kind:
        return penalty
    same_box = all(_overlaps(sighting.box, track.box)) and _are_alike(sighting.box, track.box)
    return penalty + _OTHER_CLASS_PENALTY if same_box else None


def _are_alike(one: Box, other: Box) -> bool:
    small, large = sorted((one.diagonal, other.diagonal))
    return large <= _SAME_SIZE_RATIO * small
