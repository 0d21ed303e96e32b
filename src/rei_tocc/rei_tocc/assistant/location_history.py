"""Where things were before they moved, so that "put it back" has a meaning."""

from collections.abc import Iterable


class LocationHistory:
    """Follows each thing from scene to scene. One that has left the scene is forgotten in time."""

    _MOST_THINGS = 10_000

    def __init__(self) -> None:
        self._places: dict[str, tuple[str, str]] = {}
        """For each id, the place where it stands, which may be none, and the one before that."""

    def see(self, parents: Iterable[tuple[str, str]]) -> None:
        """Takes the id of each thing in a scene, with that of what it is in or on."""
        for thing, parent in parents:
            place, before = self._places.pop(thing, ("", ""))
            self._places[thing] = parent, place if place and place != parent else before
        for thing in list(self._places)[: -self._MOST_THINGS]:
            del self._places[thing]

    @property
    def origins(self) -> tuple[tuple[str, str], ...]:
        """Each thing that has moved, with where it was last taken from."""
        return tuple(
            (thing, before)
            for thing, (place, before) in self._places.items()
            if before and before != place
        )
