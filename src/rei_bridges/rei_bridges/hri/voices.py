"""Decides which voices to listen to, and hands on each of their sentences once."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from rei_bridges.hri.persons import Persons
from rei_bridges.hri.recent import Recent
from rei_bridges.hri.roster import Roster
from rei_bridges.parameters import HriParameters
from rei_bridges.topic_names import is_token

_MAX_UNTRACKED_SENTENCES = 1000


@dataclass(frozen=True)
class Sentence:
    voice: str
    text: str
    stamp: int
    """This is the header's stamp in nanoseconds, or 0 if it is unset."""
    sent: int
    """This is when the middleware sent the message, in nanoseconds."""
    person: str = ""

    @property
    def id(self) -> str:
        """Returns the same id for every copy of one sentence, even after a restart."""
        key = f"{self.voice} {self.stamp or self.sent} {self.text}"
        return hashlib.sha256(key.encode(errors="replace")).hexdigest()[:32]


class Voices:
    """Times are seconds on a monotonic clock. `drop` is told why each lost sentence was lost."""

    def __init__(
        self,
        settings: HriParameters,
        persons: Persons,
        count: Callable[[str], None],
        drop: Callable[[str], None],
    ) -> None:
        self._settings, self._persons, self._drop = settings, persons, drop
        self._tracked = Roster(settings.grace_seconds, count)
        self._advertised = Roster(settings.grace_seconds, count)
        self._heard: Recent[str, None] = Recent()
        self._waiting: list[tuple[Sentence, float]] = []

    def track(self, ids: Iterable[str], now: float) -> None:
        self._tracked.update(ids, now)

    def note_publishers(self, ids: Iterable[str], now: float) -> None:
        """Takes the voices whose speech topic has a publisher."""
        self._advertised.update(ids, now)

    def wanted(self, now: float) -> set[str]:
        """Returns the voices to subscribe to.

        A volatile topic keeps nothing for a late subscriber, so any sign of a voice is enough.
        """
        signs = (*self._tracked.members(now), *self._advertised.members(now))
        return {*self._settings.voices, *signs, *filter(is_token, self._persons.voices(now))}

    def hear(self, sentence: Sentence, now: float) -> None:
        sentence = replace(sentence, text=sentence.text.strip())
        if sentence.text and sentence.id not in self._heard:
            self._heard[sentence.id] = None
            self._waiting.append((sentence, now))

    def due(self, now: float) -> list[Sentence]:
        """Returns the sentences that may go out now, in the order in which they came."""
        tracked, settings = self._tracked.members(now), self._settings
        ready: list[Sentence] = []
        unowned: list[tuple[Sentence, float]] = []
        untracked: list[tuple[Sentence, float]] = []
        for sentence, heard_at in self._waiting:
            if sentence.voice not in tracked:
                untracked.append((sentence, heard_at))
                continue
            person = self._persons.owner_of(sentence.voice, now)
            if person or now - tracked[sentence.voice] >= settings.person_seconds:
                # An order that waited for its person must not follow the stop that came after it.
                ready += [earlier for earlier, _ in unowned]
                ready.append(replace(sentence, person=person))
                unowned = []
            else:
                unowned.append((sentence, heard_at))
        kept = [entry for entry in untracked if now - entry[1] < settings.grace_seconds]
        kept = kept[-_MAX_UNTRACKED_SENTENCES:]
        for _ in range(len(untracked) - len(kept)):
            self._drop("its voice is not tracked")
        self._waiting = sorted([*kept, *unowned], key=lambda entry: entry[1])
        return ready
