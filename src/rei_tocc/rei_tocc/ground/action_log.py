"""What the robot has reported doing, as a cue for which instance is meant."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rei_core import Scene, SceneObject, Speaker, Turn
from rei_tocc import lang
from rei_tocc.ground.binding import Binding
from rei_tocc.ground.meaning import content_words
from rei_tocc.ground.mentions import Match, NameIndex
from rei_tocc.lang.verbs import action_of
from rei_tocc.parse.tags import Role
from rei_tocc.parse.words import Word, text_of


@dataclass(frozen=True, slots=True)
class Deed:
    """One turn of the robot, with the ids of the things that it handled."""

    turn: int
    words: Sequence[Word]
    ids: frozenset[str]

    def likeness(self, said: Collection[str]) -> int:
        """Counts the words, and the classes of action, that a description shares with this."""
        told = content_words(self.words)
        stems = set(map(lang.stem, said)) & set(map(lang.stem, told))
        actions = {action_of([word]) for word in said} & {action_of([word]) for word in told}
        return len(stems) + len(actions - {"other"})


class ActionLog:
    """The robot's turns, in order."""

    def __init__(
        self, turns: Sequence[Turn], words: Sequence[Sequence[Word]], index: NameIndex
    ) -> None:
        self._index = index
        self._told = [
            Deed(number, words[number], frozenset(turn.objects))
            for number, turn in enumerate(turns[:-1])
        ]
        self._deeds = [
            Deed(number, words[number], frozenset(turn.objects))
            for number, turn in enumerate(turns)
            if turn.speaker is Speaker.ROBOT
        ]

    def about(self, ids: Collection[str]) -> list[Deed]:
        """Returns the deeds that concern any of these things, with only those ids."""
        return [Deed(d.turn, d.words, own) for d in self._deeds if (own := d.ids.intersection(ids))]

    def described(self, said: Collection[str], ids: Collection[str]) -> frozenset[str]:
        """Returns what "the one you washed", "the first" or "the other one" picks among
        these ids.
        """
        deeds = self.about(ids)
        if not deeds:
            return frozenset()
        if not lang.word_class("contrast").isdisjoint(said):
            return frozenset(ids) - deeds[-1].ids
        ordinals = lang.table("words")["ordinals"]
        places: list[int] = [
            ordinals[word] for word in said if ordinals.get(word, len(deeds)) < len(deeds)
        ]
        best = max(reversed(deeds), key=lambda deed: deed.likeness(said))
        if places:
            return deeds[places[0]].ids
        return best.ids if best.likeness(said) else frozenset()

    def is_in_hand(self, binding: Binding) -> bool:
        """Tells whether the robot has just said that it picked up such a thing, but not which."""
        last = [
            deed for deed in self._deeds if deed.turn == binding.phrase.turn - 1 and not deed.ids
        ]
        if binding.role is not Role.TARGET or not last:
            return False
        named = any(
            mention.thing == binding.referent for mention in self._index.find(last[0].words)
        )
        return named and lang.pattern("in_hand").search(text_of(last[0].words)) is not None

    def origin_of(self, target: Binding, scene: Scene) -> SceneObject | None:
        """Returns where a thing was seen before it moved, or else where anyone has said that it
        was taken from, for "put it back".
        """
        seen = {place for thing, place in scene.origins if thing in target.ids}
        if len(seen) == 1 and (place := scene.get(seen.pop())):
            return place
        for deed in reversed(self._told):
            mentions = [m for m in self._index.find(deed.words) if m.match >= Match.HEAD]
            places = [mention for mention in mentions if mention.thing != target.referent]
            if deed.ids.isdisjoint(target.ids) and len(places) == len(mentions):
                continue
            for mention in places:
                found = scene.of_type(mention.thing)
                found = [one for one in found if one.id in deed.ids] or found
                if len(found) == 1 and lang.pattern("origin").search(
                    text_of(deed.words[: mention.start])
                ):
                    return found[0]
        return None
