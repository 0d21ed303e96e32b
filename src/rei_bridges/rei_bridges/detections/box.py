"""Oriented bounding boxes in a frame whose z axis points up."""

import math
from dataclasses import dataclass
from functools import cached_property

from rei_core import Point

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]

_MAX_METRES = 1e7
_TINY = 1e-9


@dataclass(frozen=True)
class Box:
    """An oriented bounding box. `size` has the lengths of its sides in metres."""

    centre: Point
    size: Vector = (0.0, 0.0, 0.0)
    orientation: Quaternion = (0.0, 0.0, 0.0, 1.0)
    """The order is x, y, z, w. It need not be normalised, and all zeros means no rotation."""

    @property
    def is_valid(self) -> bool:
        """Whether every number is finite and plausible, and no side is negative."""
        numbers = (*self.centre, *self.size, *self.orientation)
        return all(abs(number) < _MAX_METRES for number in numbers) and min(self.size) >= 0

    @cached_property
    def axes(self) -> tuple[Vector, Vector, Vector]:
        """The unit vectors along the three sides."""
        norm = math.hypot(*self.orientation)
        x, y, z, w = (part / norm for part in self.orientation) if norm > _TINY else (0, 0, 0, 1)
        return (
            (1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)),
            (2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)),
            (2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)),
        )

    @cached_property
    def diagonal(self) -> float:
        """The distance between opposite corners."""
        return math.hypot(*self.size)

    @cached_property
    def bottom(self) -> float:
        """The height of the lowest corner."""
        height = sum(abs(axis[2]) * side for axis, side in zip(self.axes, self.size, strict=True))
        return self.centre.z - height / 2

    @cached_property
    def footprint(self) -> float:
        """The area that the box covers when seen from above."""
        x, y, z = self.size
        faces = (y * z, x * z, x * y)
        return sum(abs(axis[2]) * face for axis, face in zip(self.axes, faces, strict=True))

    def contains(self, point: Point, margin: float = 0.0) -> bool:
        """Returns whether the point is inside the box, enlarged by `margin` on all sides."""
        offsets = zip(self._local(point), self.size, strict=True)
        return all(abs(offset) <= side / 2 + margin for offset, side in offsets)

    def span_at(self, point: Point, margin: float = 0.0) -> tuple[float, float] | None:
        """Returns the heights at which a vertical line through the point enters and leaves the box.

        The margin widens the box sideways only. A line that misses the box gives None.
        """
        low, high = -math.inf, math.inf
        for offset, axis, side in zip(self._local(point), self.axes, self.size, strict=True):
            half = side / 2 + margin * math.hypot(axis[0], axis[1])
            if abs(axis[2]) > _TINY:
                near, far = sorted(((-half - offset) / axis[2], (half - offset) / axis[2]))
                low, high = max(low, near), min(high, far)
            elif abs(offset) > half:
                return None
        return (point.z + low, point.z + high) if low <= high else None

    def _local(self, point: Point) -> list[float]:
        x, y, z = point.x - self.centre.x, point.y - self.centre.y, point.z - self.centre.z
        return [axis[0] * x + axis[1] * y + axis[2] * z for axis in self.axes]
