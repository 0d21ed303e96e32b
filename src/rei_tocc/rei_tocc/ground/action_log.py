"""Uses what the robot has reported doing as a cue for which object is meant."""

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
class ActionReport:
    """One turn, by its index and its words, with the ids of the objects that were handled in it."""

    turn: int
    words: Sequence[Word]
    ids: frozenset[str]

    def overlap(self, description: Collection[str]) -> int:
        """Counts the word stems and action classes that a description shares with this turn."""
        reported = content_words(self.words)
        stems = set(map(lang.stem, description)) & set(map(lang.stem, reported))
        actions = {action_of([word]) for word in description} & {
            action_of([word]) for word in reported
        }
        return len(stems) + len(actions - {"other"})


class ActionLog:
    """The robot's turns, in order. Only `origin_of` also reads people's turns."""

    def __init__(
        self, turns: Sequence[Turn], words: Sequence[Sequence[Word]], index: NameIndex
    ) -> None:
        self._index = index
        self._earlier_turns = [
            ActionReport(number, words[number], frozenset(turn.objects))
            for number, turn in enumerate(turns[:-1])
        ]
        self._reports = [
            ActionReport(number, words[number], frozenset(turn.objects))
            for number, turn in enumerate(turns)
            if turn.speaker is Speaker.ROBOT
        ]

    def about(self, ids: Collection[str]) -> list[ActionReport]:
        """Returns the robot's turns about any of these objects, each with only those ids."""
        return [
            ActionReport(r.turn, r.words, shared)
            for r in self._reports
            if (shared := r.ids.intersection(ids))
        ]

    def handing_over(self, ids: Collection[str]) -> list[ActionReport]:
        """Returns those of the turns `about` these objects that do not only say where one is."""
        return [r for r in self.about(ids) if not lang.pattern("finding").search(text_of(r.words))]

    def described(self, description: Collection[str], ids: Collection[str]) -> frozenset[str]:
        """Returns those of `ids` that a description picks out by what the robot did.

        Examples are "the one you washed", "the first" and "the other one". The set is empty if the
        description picks none.
        """
        reports = self.about(ids)
        if not reports:
            return frozenset()
        if not lang.word_class("contrast").isdisjoint(description):
            return frozenset(ids) - reports[-1].ids
        ordinals = lang.table("words")["ordinals"]
        places: list[int] = [
            ordinals[word]
            for word in description
            if ordinals.get(word, len(reports)) < len(reports)
        ]
        best = max(reversed(reports), key=lambda report: report.overlap(description))
        if places:
            return reports[places[0]].ids
        return best.ids if best.overlap(description) else frozenset()

    def is_in_hand(self, binding: Binding) -> bool:
        """Returns whether the robot just said that it picked up this type, without an id."""
        last = [
            report
            for report in self._reports
            if report.turn == binding.phrase.turn - 1 and not report.ids
        ]
        if binding.role is not Role.TARGET or not last:
            return False
        named = any(
            mention.thing == binding.referent for mention in self._index.find(last[0].words)
        )
        return named and lang.pattern("in_hand").search(text_of(last[0].words)) is not None

    def origin_of(self, target: Binding, scene: Scene) -> SceneObject | None:
        """Returns the place to which "put it back" should take the target, if that is known.

        That is where an earlier scene showed it, or else where anyone said that it was taken from.
        """
        seen = {place for thing, place in scene.origins if thing in target.ids}
        if len(seen) == 1 and (place := scene.get(seen.pop())):
            return place
        for report in reversed(self._earlier_turns):
            mentions = [m for m in self._index.find(report.words) if m.match >= Match.HEAD]
            places = [mention for mention in mentions if mention.thing != target.referent]
            if report.ids.isdisjoint(target.ids) and len(places) == len(mentions):
                continue
            for mention in places:
                found = scene.of_type(mention.thing)
                found = [one for one in found if one.id in report.ids] or found
                if len(found) == 1 and lang.pattern("origin").search(
                    text_of(report.words[: mention.start])
                ):
                    return found[0]
        return None
