"""Remembers where objects were before they moved, so that "put it back" can be resolved."""

from collections.abc import Iterable


class LocationHistory:
    """Follows each object's parent, which is what it is in or on, from scene to scene.

    Beyond a limit on their number, the objects that have not been seen for longest are forgotten.
    """

    _MAX_OBJECTS = 10_000

    def __init__(self) -> None:
        self._places: dict[str, tuple[str, str]] = {}
        """For each object id, its current parent, which may be empty, and the one before."""

    def update(self, parents: Iterable[tuple[str, str]]) -> None:
        """Records a new scene, given as pairs of an object's id and its parent's id."""
        for thing, parent in parents:
            place, before = self._places.pop(thing, ("", ""))
            self._places[thing] = parent, place if place and place != parent else before
        for thing in list(self._places)[: -self._MAX_OBJECTS]:
            del self._places[thing]

    @property
    def origins(self) -> tuple[tuple[str, str], ...]:
        """The id of each object that has moved, with the id of the place that it last left."""
        return tuple(
            (thing, before)
            for thing, (place, before) in self._places.items()
            if before and before != place
        )
