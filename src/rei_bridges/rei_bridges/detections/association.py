"""Matches one message's sightings to the known tracks, one to one."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from rei_bridges.detections.box import Box
from rei_bridges.detections.parsing import Sighting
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

    Sightings are matched first by the detector's ids, and then greedily, closest pair first. An
    assignment of least total distance would shift the ids along a row of cups whenever one end of
    the row left the view.
    """
    matches = dict(_by_id(sightings, tracks, match_distance))
    taken = set(matches.values())
    free = [track for track in tracks if track not in taken]
    search_areas = [(track.box.centre, _search_radius(track.box, match_distance)) for track in free]
    pairs = []
    for index, sighting in enumerate(sightings):
        if index in matches:
            continue
        centre, own_radius = sighting.box.centre, _search_radius(sighting.box, match_distance)
        for number, (at, search_radius) in enumerate(search_areas):
            distance = math.dist(centre, at)
            if distance > search_radius and distance > own_radius:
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
            near = distance <= match_distance and _are_similar_in_size(sighting.box, track.box)
            if near or track.has_had_type(sighting.object_type):
                yield index, track


def _search_radius(box: Box, match_distance: float) -> float:
    """Returns the distance from a box's centre beyond which a match need not be considered."""
    return max(match_distance, box.diagonal / 2 + 2 * _SAME_PLACE_MARGIN)


def _overlaps(one: Box, other: Box) -> tuple[bool, bool]:
    """Returns whether each box contains the other's centre.

    A table's box contains the centre of a box around the visible part of the table, for example.
    """
    margin = _SAME_PLACE_MARGIN
    return one.contains(other.centre, margin), other.contains(one.centre, margin)


def _penalty(sighting: Sighting, track: Track) -> float | None:
    """Returns the cost to add to a pair's distance, or None if they cannot be the same object."""
    penalty = 0.0 if track.in_scene else _NOT_IN_SCENE_PENALTY
    if (
        sighting.attributes
        and track.attributes
        and sighting.attributes.isdisjoint(track.attributes)
    ):
        penalty += _OTHER_ATTRIBUTES_PENALTY
    if sighting.object_type == track.object_type:
        return penalty
    same_box = all(_overlaps(sighting.box, track.box)) and _are_similar_in_size(
        sighting.box, track.box
    )
    return penalty + _OTHER_CLASS_PENALTY if same_box else None


def _are_similar_in_size(one: Box, other: Box) -> bool:
    small, large = sorted((one.diagonal, other.diagonal))
    return large <= _SAME_SIZE_RATIO * small
