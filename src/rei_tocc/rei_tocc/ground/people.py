"""Works out who is speaking, who is addressed, and which person a phrase refers to."""

from collections.abc import Sequence
from dataclasses import dataclass

from rei_core import Person, Ray, Speaker, Turn
from rei_tocc import lang
from rei_tocc.ground.binding import Binding, Choice
from rei_tocc.ground.geometry import on_ray
from rei_tocc.lang import space
from rei_tocc.lang.verbs import is_verb
from rei_tocc.parse.frames import Parse
from rei_tocc.parse.tags import Act, Role
from rei_tocc.parse.words import Word

_RECENT_TURNS = 4
_BODY_RADIUS = 0.4
"""A ray that passes within this many metres of a person's position points at them."""
_POINTED_AT = -4.0
_UNKNOWN_NAME_CONFIDENCE = 0.4
"""The confidence that an unknown name refers to one of the people who are present."""


@dataclass(frozen=True)
class People:
    """The people in a room, and the turns that have been spoken there."""

    present: Sequence[Person]
    turns: Sequence[Turn]
    words: Sequence[Sequence[Word]]

    def speaker(self, turn: int) -> Person | None:
        """Returns who spoke a turn. If the turn does not say, it is the only person present.

        A robot's offer counts as spoken by whoever replies, since it is read as their request.
        """
        turn += self.turns[turn].speaker is Speaker.ROBOT and turn + 1 < len(self.turns)
        found = [person for person in self.present if self.turns[turn].person in ("", person.id)]
        return found[0] if len(found) == 1 else None

    def meant_by(self, binding: Binding, ray: Ray | None = None) -> Choice | None:
        """Returns whom "me", "here", "Dad" or "her" means, or None if no person is meant."""
        head, turn = binding.phrase.core[-1:], binding.phrase.turn
        head_word, speaker = head[0].lower.partition("'")[0] if head else "", self.speaker(turn)
        others = [person for person in self.present if person is not speaker]
        answers = [word for hint in binding.hints for word in hint.words]
        # A dog called Pepper is not the pepper that the scene lists.
        is_thing = binding.role is not Role.PERSON and binding.in_scene and binding.naming
        if not is_thing and (named := _named(self.present, answers) or _named(self.present, head)):
            return _choice(named)
        if head_word in space.words("speaker"):
            return _choice([speaker] if speaker else [])
        if binding.role is not Role.PERSON or head_word in space.words("robot"):
            return None
        if head_word in space.words("third_person"):
            aims = (
                {p: on_ray(ray, p.position, _BODY_RADIUS) for p in others if p.position}
                if ray
                else {}
            )
            if aims and max(aims.values()) > _POINTED_AT:
                return _choice([max(aims, key=aims.__getitem__)])
            return _choice(self._last_spoken_of(others, turn, binding.phrase.start) or others)
        if binding.phrase.core[0].lower in space.words("pointing") and len(others) == 1:
            return _choice(others)  # "This gentleman" is someone who is here.
        # "Dad" may be someone whom perception knows by another name.
        return _choice(others, _UNKNOWN_NAME_CONFIDENCE)

    def someone_else_is_addressed(self, parse: Parse) -> bool:
        """Returns whether the turn is addressed to another person who is present.

        "Tom, could you shut the door?" is addressed to Tom, but "Tom is hungry" is not.
        """
        speaker = self.speaker(parse.words[0].turn)
        others = [person for person in self.present if person is not speaker]
        words = [word for word in parse.words if not word.is_mark]
        chat = {n for f in parse.frames if f.act is Act.STATEMENT for n in range(f.start, f.end)}

        def calls(word: Word) -> bool:
            return word.index in chat and "'" not in word.text and bool(_named(others, [word]))

        after = (parse.words[word.index + 1].lower for word in words[:-1][:2] if calls(word))
        before = parse.words[words[-1].index - 1]
        # "It is for Tom" and "I told Tom" end in his name, but do not address him.
        spoken_of = before.lower in lang.word_class("prepositions", "before_names") or is_verb(
            lang.plain_verb(before.lower)
        )
        ends_in_address = calls(words[-1]) and (before.index not in chat or not spoken_of)
        return ends_in_address or any(
            w in lang.word_class("after_vocative") or is_verb(w) for w in after
        )

    def _last_spoken_of(self, people: Sequence[Person], turn: int, start: int) -> list[Person]:
        for number in range(turn, max(turn - _RECENT_TURNS, 0) - 1, -1):
            for word in reversed(self.words[number][: start if number == turn else None]):
                if named := _named(people, [word]):
                    return named
            if spoke := [person for person in people if person.id == self.turns[number].person]:
                # Whoever spoke some turns ago is no likelier to be meant than the others.
                return spoke if number >= turn - 2 else []
        return []


def _named(people: Sequence[Person], words: Sequence[Word]) -> list[Person]:
    said = {word.lower.removesuffix("'s") for word in words if lang.has_content(word.lower)}
    return [person for person in people if not said.isdisjoint(person.name.lower().split())]


def _choice(people: Sequence[Person], confidence: float = 1.0) -> Choice | None:
    if not people:
        return None
    ranked = sorted(people, key=lambda person: person.name)
    ids = tuple(person.id for person in ranked)
    return Choice(ids[:1], confidence / len(ids), ids, person=ranked[0].name)
