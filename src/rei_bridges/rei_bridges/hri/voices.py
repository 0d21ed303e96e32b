"""Decides which voices to subscribe to, and passes each of their sentences on exactly once."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from rei_bridges.hri.persons import Persons
from rei_bridges.hri.recent import RecentDict
from rei_bridges.hri.roster import Roster
from rei_bridges.parameters import HriParameters
from rei_bridges.topic_names import is_token

_MAX_UNTRACKED_SENTENCES = 1000


@dataclass(frozen=True)
class Sentence:
    """The final text of one LiveSpeech message."""

    voice: str
    text: str
    stamp: int
    """The header's stamp in nanoseconds, or 0 if it is unset."""
    sent: int
    """When the middleware sent the message, in nanoseconds."""
    person: str = ""

    @property
    def id(self) -> str:
        """An id that is the same for every copy of one sentence, even after a restart."""
        key = f"{self.voice} {self.stamp or self.sent} {self.text}"
        return hashlib.sha256(key.encode(errors="replace")).hexdigest()[:32]


class Voices:
    """Queues each sentence until its voice is tracked.

    A new voice's sentences also wait up to `person_seconds` for their speaker to be identified.
    Times are seconds on a monotonic clock. `drop` is called with the reason for each lost sentence.
    """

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
        self._seen: RecentDict[str, None] = RecentDict()
        self._waiting: list[tuple[Sentence, float]] = []

    def track(self, ids: Iterable[str], now: float) -> None:
        """Sets the ids of the voices that are tracked now."""
        self._tracked.update(ids, now)

    def note_publishers(self, ids: Iterable[str], now: float) -> None:
        """Sets the ids of the voices whose speech topic has a publisher."""
        self._advertised.update(ids, now)

    def wanted(self, now: float) -> set[str]:
        """Returns the voices to subscribe to.

        A volatile topic keeps nothing for a late subscriber, so the bridge subscribes at the first
        sign of a voice, even before it is tracked.
        """
        signs = (*self._tracked.members(now), *self._advertised.members(now))
        return {*self._settings.voices, *signs, *filter(is_token, self._persons.voices(now))}

    def add(self, sentence: Sentence, now: float) -> None:
        """Queues a sentence, unless it is empty or a copy of an earlier one."""
        sentence = replace(sentence, text=sentence.text.strip())
        if sentence.text and sentence.id not in self._seen:
            self._seen[sentence.id] = None
            self._waiting.append((sentence, now))

    def due(self, now: float) -> list[Sentence]:
        """Removes and returns the sentences that are ready to publish, in order of arrival."""
        tracked, settings = self._tracked.members(now), self._settings
        ready: list[Sentence] = []
        unowned: list[tuple[Sentence, float]] = []
        untracked: list[tuple[Sentence, float]] = []
        for sentence, received_at in self._waiting:
            if sentence.voice not in tracked:
                untracked.append((sentence, received_at))
                continue
            person = self._persons.owner_of(sentence.voice, now)
            if person or now - tracked[sentence.voice] >= settings.person_seconds:
                # Earlier sentences that still wait for a speaker go out first. Otherwise a request
                # could be published after the "stop" that followed it.
                ready += [earlier for earlier, _ in unowned]
                ready.append(replace(sentence, person=person))
                unowned = []
            else:
                unowned.append((sentence, received_at))
        kept = [entry for entry in untracked if now - entry[1] < settings.grace_seconds]
        kept = kept[-_MAX_UNTRACKED_SENTENCES:]
        for _ in range(len(untracked) - len(kept)):
            self._drop("its voice is not tracked")
        self._waiting = sorted([*kept, *unowned], key=lambda entry: entry[1])
        return ready
