"""Works out what each object stands on or is inside."""

import math
from collections.abc import Callable, Sequence

from rei_bridges.detections.box import Box
from rei_bridges.detections.track import Track

_MIN_FOOTPRINT_RATIO = 0.5
"""The least footprint of a holder, as a fraction of that of the object on it.

A tray may overhang a stool, but a laptop does not stand on the pen beneath it.
"""
_MIN_DEPTH = 0.01
"""An object whose centre is less than this above a box's bottom is under it, like a coaster."""


def holds(holder: Box, thing: Box, gap: float, *, loosely: bool = False) -> bool:
    """Returns whether an object is on or in a holder, allowing `gap` metres of error in height.

    `loosely` widens the limits. It is for a pair that passed before, so that jitter does not
    separate them.
    """
    span = holder.span_at(thing.centre, gap if loosely else 0.0)
    if span is None or not holder.footprint:
        return False
    low, high = span
    gap *= 2 if loosely else 1
    on = (
        abs(thing.bottom - high) <= gap
        and (loosely or thing.centre.z > holder.centre.z)
        and holder.footprint >= _MIN_FOOTPRINT_RATIO * thing.footprint
    )
    inside = (
        low - gap <= thing.bottom <= high
        and (loosely or thing.centre.z > low + _MIN_DEPTH)
        and holder.footprint > thing.footprint
    )
    return on or inside


def assign_parents(
    tracks: Sequence[Track], gap: float, is_furniture: Callable[[Track], bool]
) -> None:
    """Sets each track's parent to its holder with the smallest footprint, avoiding cycles."""
    before = {track: track.parent for track in tracks}
    for track in tracks:
        track.parent = None
    smallest_first = sorted(tracks, key=lambda track: (track.box.footprint, track.id))
    search_areas = [(t, t.box.centre, t.box.diagonal / 2 + 3 * gap) for t in smallest_first]

    def qualifies(holder: Track, thing: Track) -> bool:
        known = before[thing] is holder
        if is_furniture(holder):
            if thing.box.bottom <= gap:
                return False  # A bin under a table is inside the table's box, and on the floor.
            if known and thing.misses:
                return True  # The box of a table shrinks as the robot looks away from it.
        return holds(holder.box, thing.box, gap, loosely=known)

    for thing in smallest_first:
        centre, radius = thing.box.centre, thing.box.diagonal / 2
        for holder, at, search_radius in search_areas:
            near = math.dist(centre, at) <= search_radius + radius or before[thing] is holder
            if near and not _is_within(holder, thing) and qualifies(holder, thing):
                thing.parent = holder
                break


def _is_within(start: Track | None, end: Track) -> bool:
    """Returns whether `end` is `start` itself or one of its ancestors."""
    while start is not None and start is not end:
        start = start.parent
    return start is end
