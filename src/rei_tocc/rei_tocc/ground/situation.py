"""Chooses which of the scene's objects a phrase means, once its type is known or narrowed down.

The choice combines the description, pointing, the speaker's view and what the robot has done.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

from rei_core import Person, Point, Ray, Scene, SceneObject, Speaker, Turn, type_key
from rei_tocc import lang
from rei_tocc.ground import geometry
from rei_tocc.ground.action_log import ActionLog
from rei_tocc.ground.binding import Binding, Choice
from rei_tocc.ground.contrast import contrasts
from rei_tocc.ground.description import Description, description_around, read_description
from rei_tocc.ground.geometry import WORST, View
from rei_tocc.ground.instances import PLAUSIBLE, InstanceScorer, Scores, contradicts
from rei_tocc.ground.meaning import content_words
from rei_tocc.ground.mentions import NameIndex
from rei_tocc.ground.people import People
from rei_tocc.ground.quantity import any_will_do, count_of
from rei_tocc.lang import space, things
from rei_tocc.parse.tags import Role
from rei_tocc.parse.words import Word

_SURE = 0.9
_MIN_TYPE_PROBABILITY = 0.02
"""If the type is in doubt, objects of each type with more than this probability are compared."""
_RIVAL = 0.08
"""An object is offered in a question if it has at least this share of the best's probability."""
_RECENT_TURNS = 4
_USED = -1.0
"""The score of an object that someone has been given, where any of its type will do."""
_CONTRADICTED = 0.4
"""The confidence in an object that has another colour than was said, or is far off the ray."""
_FURNITURE_RADIUS = 0.3
_WIDE_OF_THE_RAY = -10.0
_UNLIKELY_KIND = -3.5
"""The score of an unlikely type to point at: a plate for "over there", a table for "that"."""


class Situation:
    """The scene and the dialogue, from the point of view of the last turn's speaker.

    `view` is the speaker's if their position is known, and otherwise the robot's, if that is.
    """

    def __init__(
        self, scene: Scene, index: NameIndex, turns: Sequence[Turn], words: Sequence[Sequence[Word]]
    ) -> None:
        self.scene, self._index, self._turns, self._words = scene, index, turns, words
        self.people, self.action_log = (
            People(scene.people, turns, words),
            ActionLog(turns, words, index),
        )
        self._names = {type_key(name): name for name in index.names}
        speaker, pose = self.people.speaker(len(turns) - 1), scene.robot
        self._speaker = _view_of(speaker) if speaker else None
        located = View(Point(pose.x, pose.y, 1.0), (math.cos(pose.yaw), math.sin(pose.yaw)))
        self._robot = located if scene.robot_located else None
        self.view = self._speaker or self._robot

    def instances(self, binding: Binding, words: Sequence[Word], ray: Ray | None) -> Binding:
        """Returns the binding with its `choice` of objects, if the scene has any that fit.

        `words` are the phrase's own and those that locate it, such as "on the shelf". `ray` is
        where the speaker pointed. If the binding's type was in doubt, the result may have another.
        """
        found = self.scene.of_type(binding.referent)
        settled = len(found) == len(binding.referents) == 1 and binding.confidence >= _SURE
        if settled and not (ray or binding.hints or found[0].attributes):
            return replace(binding, choice=Choice((found[0].id,), 1.0, (found[0].id,)))
        ray = next((hint.pointing for hint in reversed(binding.hints) if hint.pointing), ray)
        texts = (words, *(hint.words for hint in binding.hints))
        descriptions = [read_description(text, self._index) for text in texts]
        has_cues = any(description.has_cues for description in descriptions)
        kinds = self._kinds(binding, ray is not None, has_cues)
        candidates = [thing for kind in kinds for thing in self.scene.of_type(kind)]
        if not candidates:
            return binding
        refused = {one for hint in binding.hints for one in hint.refused}
        # An earlier instruction keeps the ids that it was published with, even if those objects
        # have moved since.
        given = [thing for thing in candidates if thing.id in self._turns[-1].objects]
        if given and self._turns[-1].progress:
            candidates = given
        recalled = self._by_history(binding, descriptions, candidates, has_cues or ray is not None)
        pointed = [_on_ray(ray, thing) if ray else 0.0 for thing in candidates]
        own = {word.lower for word in binding.phrase.core}
        if ray and own & lang.word_class("contrast") and not own & space.words("pointing"):
            # In "not that one, the other", the ray shows which is not meant.
            pointed = [WORST * (aim == max(pointed)) for aim in pointed]
        elif has_cues and not own & space.words("pointing"):
            # Someone who describes a thing fully, with no "that", may only be gesturing.
            pointed = [max(aim - max(pointed), PLAUSIBLE) for aim in pointed]
        prior = [
            kinds[self._kind(thing)] + recall + aim + 2 * WORST * (thing.id in refused)
            for thing, recall, aim in zip(candidates, recalled, pointed, strict=True)
        ]
        ranked = sorted(
            zip(candidates, self._probabilities(descriptions, candidates, prior), strict=True),
            key=lambda pair: (-round(pair[1], 6), *self._tie_break(pair[0])),
        )
        best = ranked[0][0]
        if best.id in refused:
            return replace(binding, in_scene=False)
        binding = self._with_kind_of_best(binding, ranked)
        needs_words = bool(ray or binding.hints) or not (has_cues and binding.naming)
        choice = self._choice(binding, descriptions[0], ranked, needs_words)
        missed = (
            len(candidates) > 1
            and pointed[candidates.index(best)] < _WIDE_OF_THE_RAY
            and not has_cues
        )
        if missed or any(contradicts(description, best) for description in descriptions):
            choice = replace(choice, confidence=min(choice.confidence, _CONTRADICTED))
        return replace(binding, choice=choice)

    def contents(self, words: Sequence[Word]) -> tuple[str, ...] | None:
        """Returns the ids for "everything on the table", or None if no single table fits."""
        description = read_description(words, self._index)
        for relation, place in description.relations:
            holders = [thing for kind in place.kinds for thing in self.scene.of_type(kind)]
            scores = self._scorer(self.view).score(place, holders) if holders else []
            fitting = [
                one.id for one, score in zip(holders, scores, strict=True) if score > PLAUSIBLE
            ]
            if relation == "support" and len(fitting) == 1:
                spared = {
                    k for r, mark in description.relations if r == "excluded" for k in mark.kinds
                }
                held = (thing for thing in self.scene.objects if thing.parent == fitting[0])
                return tuple(thing.id for thing in held if self._kind(thing) not in spared)
        return None

    def _kind(self, thing: SceneObject) -> str:
        return self._names[type_key(thing.type)]

    def _kinds(self, binding: Binding, pointed: bool, has_cues: bool) -> dict[str, float]:
        """Returns a log score for each type whose objects are to be compared.

        There are several if the type is in doubt and pointing or a description may settle it.
        """
        if pointed and not binding.naming and not content_words(binding.phrase.words):
            wants_place = binding.role is Role.DESTINATION
            is_place = {
                name: things.kind_of(name) in ("in", "on", "room") for name in self._index.names
            }
            return {
                name: _UNLIKELY_KIND * (place != wants_place) for name, place in is_place.items()
            }
        in_doubt = binding.confidence < _SURE and len(binding.referents) == 1
        likely = {
            name: math.log(probability)
            for name, probability in binding.probabilities
            if probability > _MIN_TYPE_PROBABILITY
        }
        if likely and in_doubt and (pointed or has_cues or binding.phrase.relative):
            return likely
        return dict.fromkeys(binding.referents if binding.in_scene else (), 0.0)

    def _by_history(
        self,
        binding: Binding,
        descriptions: Sequence[Description],
        candidates: Sequence[SceneObject],
        has_cues: bool,
    ) -> Scores:
        """Scores "the one you washed", "the other one", and "it" for what was last spoken of."""
        ids = {thing.id for thing in candidates}
        words = {
            word for description in descriptions for word, holds in description.modifiers if holds
        }
        meant: Collection[str] = self.action_log.described(words, ids) if len(ids) > 1 else ids
        denied = {
            word
            for description in descriptions
            for word, holds in description.modifiers
            if not holds
        }
        if not meant and (done := self.action_log.described(denied, ids)):
            meant = ids - done
        if not (meant or has_cues) and any_will_do(binding):
            # "Take one to Ben too" is not about the one that Ann has just been given.
            held = {self.scene.held} if self.scene.held in ids else set()
            used = {one for report in self.action_log.handing_over(ids) for one in report.ids}
            return [_USED * (thing.id in used - held) for thing in candidates]
        if not (meant or has_cues):
            meant = self._salient(binding, candidates)
            meant = ids - set(meant) if meant and words & lang.word_class("contrast") else meant
        return [WORST * (bool(meant) and thing.id not in meant) for thing in candidates]

    def _salient(self, binding: Binding, candidates: Sequence[SceneObject]) -> Collection[str]:
        """Returns the objects that are in the robot's hand, or were recently handled or described.

        A pronoun takes the latest of them. "The cup" takes all recent ones, so it is settled only
        if the dialogue has been about one cup. It ignores a person's earlier requests, because
        after those it is more likely to mean another cup.
        """
        here, ids = binding.phrase.turn, [thing.id for thing in candidates]
        if self.scene.held in ids and binding.role is Role.TARGET:
            return [self.scene.held]
        handled = {report.turn: report.ids for report in self.action_log.about(ids)}
        kinds, found = {self._kind(thing) for thing in candidates}, list[Collection[str]]()
        for number in range(here, max(here - _RECENT_TURNS, 0) - 1, -1):
            words = self._words[number][: binding.phrase.start if number == here else None]
            by_robot = self._turns[number].speaker is Speaker.ROBOT
            lists_options = by_robot and any(
                w.lower in lang.word_class("alternatives") for w in words
            )
            skipped = lists_options or (binding.naming and not by_robot and number != here)
            ordered = [one for one in ids if one in self._turns[number].objects and number < here]
            if number in handled:
                found.append(handled[number])
            elif ordered and not skipped:
                found.append(ordered)
            elif not skipped and (earlier := description_around(words, kinds, self._index)):
                scores = self._scorer(self.view).score(earlier, candidates)
                fitting = [one for one, score in zip(ids, scores, strict=True) if score > PLAUSIBLE]
                found += [fitting] * (len(fitting) < len(ids))
        return {
            one
            for group in (found if binding.naming or count_of(binding) != 1 else found[:1])
            for one in group
        }

    def _probabilities(
        self, descriptions: Sequence[Description], candidates: Sequence[SceneObject], prior: Scores
    ) -> Scores:
        """Returns each candidate's probability.

        If the speaker's view and the robot's favour different objects, the two are averaged, which
        lowers the confidence so that the person is asked.
        """
        sided = any(description.depends_on_view for description in descriptions)
        views = [self.view, *([self._robot] if sided and self._speaker and self._robot else [])]
        found = []
        for view in views:
            scores = prior
            for description in descriptions if len(candidates) > 1 else ():
                scores = self._scorer(view).score(description, candidates, scores)
            best = max(scores)
            weights = [math.exp(score - best) for score in scores]
            total = sum(weights)
            found.append([weight / total for weight in weights])
        if found[-1][found[0].index(max(found[0]))] >= max(found[-1]) - 1e-9:
            return found[0]
        return [(a + b) / 2 for a, b in zip(*found, strict=True)]

    def _scorer(self, view: View | None) -> InstanceScorer:
        return InstanceScorer(self.scene, view, self._speaker, self._robot)

    def _with_kind_of_best(
        self, binding: Binding, ranked: Sequence[tuple[SceneObject, float]]
    ) -> Binding:
        """Gives the binding the type of the best object, if several types were compared."""
        kind = self._kind(ranked[0][0])
        if len(binding.referents) > 1 or {self._kind(thing) for thing, _ in ranked} == {
            binding.referent
        }:
            return binding
        share = sum(probability for thing, probability in ranked if self._kind(thing) == kind)
        # Dropping the unlikely types raises the best one's share a little, which is no evidence for
        # it. Only a name or a clear gain may raise the confidence.
        is_supported = binding.naming or share > 1.3 * dict(binding.probabilities).get(kind, 0)
        return binding.chosen(
            kind, confidence=share if is_supported else min(share, binding.confidence)
        )

    def _choice(
        self,
        binding: Binding,
        own: Description,
        ranked: Sequence[tuple[SceneObject, float]],
        needs_words: bool,
    ) -> Choice:
        """Chooses as many of the ranked objects as the phrase asks for.

        With `needs_words`, it adds the words that tell the chosen object from others of its type.
        """
        best, probability = ranked[0]
        rivals = [thing for thing, other in ranked if other >= _RIVAL * probability]
        same = [thing for thing in rivals if self._kind(thing) == self._kind(best)]
        if len(binding.referents) > 1:
            firsts = [
                next((t.id for t, _ in ranked if self._kind(t) == kind), "")
                for kind in binding.referents
            ]
            sure = len(rivals) <= len(binding.referents)
            return Choice(tuple(filter(None, firsts)), 1.0 if sure else _CONTRADICTED)
        if (count := count_of(binding)) != 1:
            # "The two on the left" are the two best, however far the second is behind the first.
            same = [thing for thing, _ in ranked if self._kind(thing) == self._kind(best)][
                :count
            ] or same
            return Choice(tuple(thing.id for thing in same))
        located = own.positions or own.relations
        any_one = (any_will_do(binding) and not located) or self.action_log.is_in_hand(binding)
        alike = len(same) > 1 and len(set(contrasts(same[:3], self.scene, self.view))) == 1
        of_kind = sum(other for thing, other in ranked if self._kind(thing) == self._kind(best))
        group = self.scene.of_type(best.type)
        words = ("", "")
        if needs_words and len(group) > 1 and not any_one:
            words = contrasts(group, self.scene, self.view, [best])[0]
        confidence = 1.0 if any_one or alike else probability / of_kind
        return Choice((best.id,), confidence, tuple(thing.id for thing in rivals), *words)

    def _tie_break(self, thing: SceneObject) -> tuple[float, float, str, tuple[str, ...], str]:
        """Returns a sort key for equally likely objects: the nearest first, then the leftmost."""
        near, side, holder = thing.distance, 0.0, self.scene.get(thing.parent)
        if thing.position and self.view:
            near = math.dist(thing.position, self.view.origin)
            side = geometry.offset("right", self.view.origin, thing.position, self.view)
        place = holder.type if holder else ""
        return round(near, 6), round(side, 6), thing.type, thing.attributes, place


def _view_of(person: Person) -> View | None:
    x, y = person.facing or (0.0, 0.0)
    length = math.hypot(x, y)
    return person.position and View(person.position, (x / length, y / length) if length else None)


def _on_ray(ray: Ray, thing: SceneObject) -> float:
    radius = _FURNITURE_RADIUS * (things.kind_of(thing.type) in ("in", "on"))
    return geometry.on_ray(ray, thing.position, radius) if thing.position else 3 * WORST
