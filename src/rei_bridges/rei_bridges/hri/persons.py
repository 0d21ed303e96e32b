"""The tracked persons, their names, and whose voice is whose."""

from collections.abc import Callable, Iterable

from rei_bridges.hri.recent import Recent
from rei_bridges.hri.roster import Roster
from rei_core import MAX_NAME_LENGTH, MAX_PEOPLE, Person


class Persons:
    def __init__(self, grace_seconds: float, count: Callable[[str], None]) -> None:
        self._grace = grace_seconds
        self._roster = Roster(grace_seconds, count)
        self._names: Recent[str, str] = Recent()
        self._aliases: Recent[str, str] = Recent()
        self._voices: Recent[str, str] = Recent()
        """This has each person's voice, with the latest match last."""
        self._former_owners: Recent[str, tuple[str, float]] = Recent()

    def track(self, ids: Iterable[str], now: float) -> None:
        self._roster.update(ids, now)

    def ids(self, now: float) -> list[str]:
        return list(self._roster.members(now))

    def set_name(self, person: str, name: str) -> None:
        self._names[person] = name.strip()[:MAX_NAME_LENGTH]

    def set_alias(self, person: str, alias: str) -> None:
        """Notes that a person has turned out to be another one."""
        self._aliases[person] = alias.strip()[:MAX_NAME_LENGTH]

    def set_voice(self, person: str, voice: str, now: float) -> None:
        """Notes a person's voice. An empty id means that they have none."""
        before, voice = self._voices.get(person, ""), voice.strip()
        if voice == before:
            return
        if before:
            self._former_owners[before] = person, now
        self._voices[person] = voice

    def voices(self, now: float) -> list[str]:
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
        names: dict[str, str] = {}
        for person in self.ids(now):
            merged = self._merged(person)
            choices = (self._names.get(merged), names.get(merged), self._names.get(person))
            names[merged] = next(filter(None, choices), "")
        return tuple(Person(*entry) for entry in sorted(list(names.items())[:MAX_PEOPLE]))

    def _merged(self, person: str) -> str:
        path = [person]
        while alias := self._aliases.get(path[-1]):
            if alias in path:
                return min(path[path.index(alias) :])
            path.append(alias)
        return path[-1]
