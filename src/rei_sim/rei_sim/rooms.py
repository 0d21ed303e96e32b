"""Keeps track of the episodes that a simulator node has in progress."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rei_core import InfrastructureError, InputError, describe
from rei_sim.protocol import Simulator


@dataclass
class Room:
    """One back end, and the episode that is played in it."""

    simulator: Simulator
    slot: int
    episode: str = ""
    lost: str = ""
    """The error with which the back end broke during this episode, or an empty string."""
    first_revision: int = 0
    """The revision of the scene with which the episode began."""
    revision: int = 0
    """The revision of the latest scene."""

    @contextmanager
    def back_end(self) -> Iterator[Simulator]:
        """Yields the simulator. If the block raises, its state is unknown, so the episode is marked
        as lost.
        """
        try:
            yield self.simulator
        except Exception as error:
            self.lost = describe(error)
            raise


class Rooms:
    """One room for each of the bench's slots, which play episodes side by side.

    An episode lasts until the next one begins in its slot.
    """

    def __init__(self, open_simulator: Callable[[], Simulator], slots: int) -> None:
        self._rooms = [Room(open_simulator(), slot) for slot in range(slots)]
        self._by_episode: dict[str, Room] = {}
        self._revision = 0

    def begin(self, episode: str, slot: int) -> Room:
        """Gives the slot's room to an episode. The caller resets its back end."""
        room = self._rooms[slot]
        if self._by_episode.get(room.episode) is room:
            del self._by_episode[room.episode]
        room.episode, room.lost = episode, ""
        self._by_episode[episode] = room
        return room

    def lost(self, episode: str) -> str:
        """Returns the error with which an episode's back end broke, or an empty string."""
        return room.lost if (room := self._by_episode.get(episode)) else ""

    def current(self, episode: str, revision: int = 0) -> Room:
        """Returns the room of an episode that is in progress.

        An episode may be played again under the same id. So if `revision` is given, it must not be
        from before the latest reset.

        Raises:
            InfrastructureError: The episode's back end has broken.
            InputError: The episode is not in progress, or the revision is of an earlier attempt.
        """
        room = self._by_episode.get(episode)
        if room and room.lost:
            raise InfrastructureError(room.lost)
        if not self._by_episode:
            raise InputError("no episode has been started")
        if not room or 0 < revision < room.first_revision:
            raise InputError(f"episode {episode!r} is not the one in progress")
        return room

    def revise(self, room: Room) -> int:
        """Gives the room's new scene a revision. Revisions grow across all rooms and episodes."""
        self._revision += 1
        room.revision = self._revision
        return room.revision

    def close(self) -> None:
        """Closes every back end."""
        for room in self._rooms:
            room.simulator.close()
