"""Collects what grounding needs from a dialogue: its words, and the things that they mention."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from rei_tocc import lang
from rei_tocc.ground.mentions import Match, Mention, NameIndex
from rei_tocc.ground.names import find_naming, is_empty
from rei_tocc.lang.things import name_key
from rei_tocc.parse.frames import Parse, Phrase
from rei_tocc.parse.tags import Act, Role
from rei_tocc.parse.words import Word, text_of

PARSED_TURNS = 4
"""This many turns before the last one are parsed."""
PARSED_WORDS = 24
"""An earlier turn is parsed only if it has at most this many words.

Older and longer turns are only searched for names, which costs far less.
"""
_MAX_UNLISTED = 12
"""The most candidates that come from the dialogue alone, and not from the scene."""


@dataclass(frozen=True, slots=True)
class Use:
    """The role that a thing had in a parsed clause, and that clause's act."""

    thing: str
    turn: int
    start: int
    role: Role
    act: Act

    @property
    def place(self) -> tuple[int, int]:
        """The index of the turn, and of the phrase's first word in it."""
        return self.turn, self.start


def is_parsed(turns: Sequence[Sequence[Word]], number: int) -> bool:
    """Returns whether the turn at this index must be parsed in order to ground the last turn."""
    age = len(turns) - 1 - number
    return age == 0 or (age <= PARSED_TURNS and 0 < len(turns[number]) <= PARSED_WORDS)


class Discourse:
    """The dialogue up to the turn that is being grounded.

    `turns` has the words of each turn, and `human` says for each whether a person spoke it.
    `parses` has the parsed turns by index. `listed` are the scene's object types. `candidates` are
    those and, unless `closed` is set, other things that the dialogue has named.
    """

    def __init__(
        self,
        turns: Sequence[Sequence[Word]],
        human: Sequence[bool],
        mentions: Iterable[Mention],
        parses: Mapping[int, Parse],
        index: NameIndex,
        closed: bool = False,
    ) -> None:
        self.turns, self.human, self.parses, self.index = turns, human, parses, index
        self._closed = closed
        self.mentions, self.uses = list(mentions), list[Use]()
        for frame in (frame for parse in parses.values() for frame in parse.frames):
            for phrase in frame.phrases:
                for thing in self._heads(phrase):
                    self.uses.append(Use(thing, phrase.turn, phrase.start, phrase.role, frame.act))
        self.mentions.sort(key=lambda mention: mention.place)
        self.listed = listed = index.listed
        others = [
            m.thing for m in reversed(self.mentions) if m.thing not in listed and not m.proper
        ]
        self.candidates = [*index.names, *([] if closed else self._merged(others))]
        known = set(self.candidates)
        self.mentions = [mention for mention in self.mentions if mention.thing in known]

    def note(self, thing: str, phrase: Phrase, act: Act) -> None:
        """Records what a vague phrase was taken to mean, as if it had been named."""
        self.uses.append(Use(thing, phrase.turn, phrase.start, phrase.role, act))

    def recall(self, thing: str, turn: int, role: Role) -> None:
        """Records that a turn made a request about a thing without naming it.

        An example is the answer "the first" to a question that listed options.
        """
        if thing in self.candidates:
            self.uses.append(Use(thing, turn, 0, role, Act.REQUEST))
            self.mentions = sorted(
                [*self.mentions, Mention(turn, 0, 1, thing, Match.NAME)], key=lambda m: m.place
            )

    def is_in_scene(self, name: str) -> bool:
        """Returns whether the scene has this type. With no scene, nothing counts as missing."""
        return name in self.listed or not self.listed

    def before(self, phrase: Phrase) -> list[Mention]:
        """Returns the mentions of things, but not of people, that come before a phrase."""
        return [m for m in self.mentions if m.place < (phrase.turn, phrase.start) and not m.proper]

    def mentions_in(self, phrase: Phrase) -> list[Mention]:
        """Returns the mentions that start inside a phrase."""
        return [
            m
            for m in self.mentions
            if m.turn == phrase.turn and phrase.start <= m.start < phrase.end
        ]

    def named_by(self, phrase: Phrase) -> str:
        """Returns the thing that a parsed phrase names, or "" if it names none."""
        return next(
            (use.thing for use in self.uses if use.place == (phrase.turn, phrase.start)), ""
        )

    def _heads(self, phrase: Phrase) -> Sequence[str]:
        """Returns what a phrase names. A name that the scene lacks becomes a mention here."""
        core = phrase.core
        if phrase.role is not Role.PERSON and (naming := find_naming(core, self.index)):
            return naming.things
        if phrase.role is Role.PERSON or is_empty(core) or not lang.has_content(core[-1].lower):
            return []
        if phrase.vagueness > 0.5 or (self._closed and self.mentions_in(phrase)):
            return []
        start = len(core) - 1
        while start and (lang.has_content(core[start - 1].lower) or core[start - 1].text == "-"):
            start -= 1
        name, proper = text_of(core[start:]).lower(), all(word.proper for word in core[start:])
        # "The back door" shares its head noun with the scene's front door, but does not mention it.
        mistaken = [
            m
            for m in self.mentions_in(phrase)
            if m.match > Match.BROADER and m.start >= core[start].index
        ]
        self.mentions = [mention for mention in self.mentions if mention not in mistaken]
        self.mentions.append(
            Mention(phrase.turn, core[start].index, core[-1].index + 1, name, Match.NAME, proper)
        )
        return [name]

    def _merged(self, latest_first: Sequence[str]) -> list[str]:
        """Merges names such as "walking stick", "stick" and "sticks" under the longest.

        It updates the mentions and uses, and returns the merged names, the latest first.
        """
        names = sorted(dict.fromkeys(latest_first), key=lambda name: -len(name.split()))
        same: dict[str, str] = {}
        for name in names:
            words = name.split()
            for start in range(len(words)):
                same.setdefault(name_key("".join(words[start:])), name)
        full = {name: same[name_key(name)] for name in names}
        self.mentions = [
            Mention(m.turn, m.start, m.end, full[m.thing], m.match, m.proper)
            if m.thing in full
            else m
            for m in self.mentions
        ]
        self.uses = [
            Use(full.get(u.thing, u.thing), u.turn, u.start, u.role, u.act) for u in self.uses
        ]
        return list(dict.fromkeys(full[name] for name in latest_first))[:_MAX_UNLISTED]
