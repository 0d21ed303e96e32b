"""Keeps the tracked persons, their names, and which voice belongs to whom."""

from collections.abc import Callable, Iterable

from rei_bridges.hri.recent import RecentDict
from rei_bridges.hri.roster import Roster
from rei_core import MAX_NAME_LENGTH, MAX_PEOPLE, Person


class Persons:
    """What ROS4HRI has published about persons. Times are seconds on a monotonic clock.

    A lost person, and a voice's former owner, are remembered for `grace_seconds`.
    """

    def __init__(self, grace_seconds: float, count: Callable[[str], None]) -> None:
        self._grace = grace_seconds
        self._roster = Roster(grace_seconds, count)
        self._names: RecentDict[str, str] = RecentDict()
        self._aliases: RecentDict[str, str] = RecentDict()
        self._voices: RecentDict[str, str] = RecentDict()
        """Each person's voice, with the most recently matched person last."""
        self._former_owners: RecentDict[str, tuple[str, float]] = RecentDict()

    def track(self, ids: Iterable[str], now: float) -> None:
        """Sets the ids of the persons who are tracked now."""
        self._roster.update(ids, now)

    def ids(self, now: float) -> list[str]:
        """Returns the ids of the persons who are tracked, or were lost within the grace period."""
        return list(self._roster.members(now))

    def set_name(self, person: str, name: str) -> None:
        """Records what a person is called."""
        self._names[person] = name.strip()[:MAX_NAME_LENGTH]

    def set_alias(self, person: str, alias: str) -> None:
        """Records that a person has turned out to be the same as the person `alias`."""
        self._aliases[person] = alias.strip()[:MAX_NAME_LENGTH]

    def set_voice(self, person: str, voice: str, now: float) -> None:
        """Records a person's voice. An empty id means that they have none."""
        before, voice = self._voices.get(person, ""), voice.strip()
        if voice == before:
            return
        if before:
            self._former_owners[before] = person, now
        self._voices[person] = voice

    def voices(self, now: float) -> list[str]:
        """Returns the ids of the current persons' voices."""
        return [voice for person in self.ids(now) if (voice := self._voices.get(person))]

    def owner_of(self, voice: str, now: float) -> str:
        """Returns the id of the person who has this voice, or an empty string."""
        here = self._roster.members(now)
        owners = [person for person, own in self._voices.items() if own == voice and person in here]
        if owners:
            return self._merged(owners[-1])
        person, until = self._former_owners.get(voice, ("", now))
        return self._merged(person) if now - until < self._grace else ""

    def people(self, now: float) -> tuple[Person, ...]:
        """Returns the current persons sorted by id, with aliases merged into one person."""
        names: dict[str, str] = {}
        for person in self.ids(now):
            merged = self._merged(person)
            choices = (self._names.get(merged), names.get(merged), self._names.get(person))
            names[merged] = next(filter(None, choices), "")
        return tuple(Person(*entry) for entry in sorted(list(names.items())[:MAX_PEOPLE]))

    def _merged(self, person: str) -> str:
        """Follows a person's aliases to the final id. In a cycle, the smallest id is taken."""
        path = [person]
        while alias := self._aliases.get(path[-1]):
            if alias in path:
                return min(path[path.index(alias) :])
            path.append(alias)
        return path[-1]
