"""Scores how well points fit a spatial relation, a position or a pointing ray.

Scores are log-likelihoods up to a constant, so only their differences matter. Distances are in
metres, and z is up.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

from rei_core import Point, Ray

WORST = -6.0
"""The floor to which a cue's score is clipped, so that no single cue rules an object out."""
VIEW_DEPENDENT = frozenset(("left", "right", "front", "back"))

_POINTING_ERROR = math.radians(6)
_HALF_VIEW = math.radians(50)
_REACH = 1.5
_TOUCHING = 0.08
"""Distances are compared as ratios, after this many metres have been added to each."""


@dataclass(frozen=True, slots=True)
class View:
    """A viewer's position and, if it is known, the unit vector in x and y that they face."""

    origin: Point
    facing: tuple[float, float] | None

    def turned_to(self, points: Sequence[Point]) -> Self:
        """Returns the view turned towards these points, unless one is already in sight."""
        x, y = (
            fmean(p.x for p in points) - self.origin.x,
            fmean(p.y for p in points) - self.origin.y,
        )
        if math.hypot(x, y) < 1e-6 or (
            self.facing and any(self.bearing(p) < _HALF_VIEW for p in points)
        ):
            return self
        return type(self)(self.origin, (x / math.hypot(x, y), y / math.hypot(x, y)))

    def bearing(self, point: Point) -> float:
        """Returns the unsigned angle in radians between straight ahead and a point."""
        return abs(
            math.atan2(
                offset("left", self.origin, point, self), offset("back", self.origin, point, self)
            )
        )


def offset(direction: str, start: Point, end: Point, view: View | None) -> float:
    """Returns how far `end` lies from `start` in a direction. "Back" is away from the viewer."""
    if direction not in VIEW_DEPENDENT:
        return (end.z - start.z) * (1 if direction == "top" else -1)
    x, y = view.facing if view and view.facing else (0.0, 0.0)
    along = {"left": (-y, x), "right": (y, -x), "back": (x, y), "front": (-x, -y)}[direction]
    return (end.x - start.x) * along[0] + (end.y - start.y) * along[1]


def flat_distance(a: Point, b: Point) -> float:
    """Returns the horizontal distance between two points."""
    return math.dist(a[:2], b[:2])


def nearness(distance: float, sharpness: float = 4.0) -> float:
    """Scores a distance: the shorter, the higher. A negative `sharpness` reverses that."""
    return -sharpness * math.log(distance + _TOUCHING)


def toward(direction: str, landmark: Point, point: Point, view: View | None) -> float:
    """Scores a point for lying on one side of a landmark, and near it."""
    distance = math.dist(landmark, point)
    cosine = offset(direction, landmark, point, view) / (distance + 0.01)
    if direction not in VIEW_DEPENDENT:
        return 6 * min(cosine - 0.2, 0) + nearness(flat_distance(landmark, point) + 0.15)
    return 6 * min(cosine - 0.5, 0) + cosine + nearness(distance, 2.5)


def between(a: Point, b: Point, point: Point) -> float:
    """Scores a point for lying between two others that are near it."""
    around = flat_distance(a, point) + flat_distance(point, b)
    return -12 * (1 - flat_distance(a, b) / (around + 1e-6)) + nearness(around, 2.0)


def at_position(
    position: str, rank: int, points: Sequence[Point], field: Sequence[Point], view: View | None
) -> list[float]:
    """Scores points for having a position among all the points of `field`.

    "The leftmost" has position "left" and rank 0, and "the second from the top" has position "top"
    and rank 1.
    """
    if position == "alone":
        return [
            -nearness(min((d for other in field if (d := math.dist(p, other))), default=0.0), 6)
            for p in points
        ]
    if position == "middle":
        centre = Point(*(fmean(axis) for axis in zip(*field, strict=True)))
        return [nearness(math.dist(point, centre), 5) for point in points]

    def value(point: Point) -> float:
        if position in ("near", "far"):
            return (
                flat_distance(view.origin, point) * (1 if position == "far" else -1)
                if view
                else 0.0
            )
        return offset(position, field[0], point, view)

    # Objects that are level with each other count as one place in the row.
    levels: list[float] = []
    for level in sorted(map(value, field), reverse=True):
        if not levels or levels[-1] - level > 0.04:
            levels.append(level)
    wanted = levels[min(rank, len(levels) - 1)]
    gaps = [wanted - value(point) if not rank else abs(wanted - value(point)) for point in points]
    return [max(-max(gap, 0) / 0.018, -3.5) - max(gap, 0) for gap in gaps]


def in_corner(
    positions: Sequence[str], points: Sequence[Point], field: Sequence[Point], view: View | None
) -> list[float]:
    """Scores points for being in a corner of `field`, such as at the back on the right."""
    scores = [0.0] * len(points)
    for position in positions:
        values = [offset(position, field[0], point, view) for point in field]
        spread = max(max(values) - min(values), 0.1)
        gaps = (max(values) - offset(position, field[0], point, view) for point in points)
        scores = [
            score - 5 * min(max(gap, 0) / spread, 1)
            for score, gap in zip(scores, gaps, strict=True)
        ]
    return scores


def within_reach(point: Point, view: View) -> float:
    """Scores a point for being near the viewer and in sight, as most described objects are."""
    beyond = max(flat_distance(view.origin, point) - _REACH, 0)
    aside = max(view.bearing(point) - _HALF_VIEW, 0) if view.facing else 0.0
    return max(-5 * beyond - 4 * aside, WORST)


def on_ray(ray: Ray, point: Point, radius: float) -> float:
    """Scores a sphere at `point` for being pointed at, by the angle at which the ray misses it."""
    aim = [b - a for a, b in zip(ray.origin, ray.toward, strict=True)]
    line = [b - a for a, b in zip(ray.origin, point, strict=True)]
    length = math.hypot(*line) + 1e-9
    cosine = sum(a * b for a, b in zip(aim, line, strict=True)) / (math.hypot(*aim) * length)
    miss = max(math.acos(max(-1.0, min(1.0, cosine))) - math.atan(radius / length), 0)
    return -3.5 * math.log1p((miss / _POINTING_ERROR) ** 2)
