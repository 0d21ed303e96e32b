"""Scores the scene's objects against a description such as "the red mug on the left".

Each cue adds a bounded score, so that one wrong attribute or position cannot rule an object out.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from rei_core import Point, Scene, SceneObject
from rei_tocc import lang
from rei_tocc.ground import geometry
from rei_tocc.ground.description import Description
from rei_tocc.ground.geometry import VIEW_DEPENDENT, WORST, View
from rei_tocc.lang import space

Scores = list[float]

PLAUSIBLE = -2.5
"""An object is still a candidate if its score, relative to the best, is above this."""
_UNKNOWN = -3.0
"""The score of an object whose attribute is not known, if that of another object is."""
_OUT_OF_REACH = -4.0
_NEAREST_LANDMARKS = 5
_OPPOSITE = {"front": "back", "back": "front"}


def attributes_of(thing: SceneObject) -> list[str]:
    """Returns the words for an object's attributes, and for those of its flags that are set."""
    flags = [word for flag, word in lang.table("space")["flags"].items() if getattr(thing, flag)]
    return [word for text in thing.attributes for word in text.lower().split()] + flags


def contradicts(description: Description, thing: SceneObject) -> bool:
    """Returns whether the description gives one colour and perception reports another."""
    stated = {
        value
        for word, holds in description.modifiers
        for kind, value in [space.attribute(word)]
        if holds and kind == "colour"
    }
    seen = {value for kind, value in map(space.attribute, attributes_of(thing)) if kind == "colour"}
    return bool(stated and seen) and stated.isdisjoint(seen)


@dataclass(frozen=True)
class InstanceScorer:
    """Scores objects as they are seen from `view`.

    `speaker` and `robot` are the views for phrases such as "near me" and "on your left".
    """

    scene: Scene
    view: View | None
    speaker: View | None
    robot: View | None

    def score(
        self, description: Description, things: Sequence[SceneObject], prior: Scores | None = None
    ) -> Scores:
        """Returns a log-likelihood for each object, with 0 for the best. `prior` is added in."""
        cues = [prior or [0.0] * len(things), *self._by_attributes(description, things)]
        plausible = [score > PLAUSIBLE for score in _summed(cues)]
        points = [thing.position for thing in things if thing.position]
        view = self.view.turned_to(points) if self.view and points else None
        positions, pairs = list(description.positions), []
        for relation, landmark in description.relations:
            marks = self._landmarks(landmark)
            holders = {holder.id for thing in things for holder in self.scene.holders(thing)}
            holds = any(mark.id in holders for mark, score in marks if score > PLAUSIBLE)
            if relation == "excluded":
                cues.append(self._excluding(landmark, things))
            elif landmark.denied and marks:
                fits = _clipped(self._related(relation, marks, things, view), plausible)
                cues.append([WORST * (fit > PLAUSIBLE) for fit in fits])
            elif not marks:
                cues.append(
                    _clipped(self._around_viewer(relation, landmark.viewer, things), plausible)
                )
            elif holds and relation in (*VIEW_DEPENDENT, "between"):
                # If the objects are on the table, "the back of the table" is a part of it, and not
                # the space behind it.
                positions.append("middle" if relation == "between" else relation)
                cues.append(_clipped(self._related("support", marks, things, view), plausible))
            elif relation == "between":
                pairs.append(marks)
            else:
                cues.append(_clipped(self._related(relation, marks, things, view), plausible))
                if relation == "support" and len(marks) == 1:
                    positions += landmark.positions
        if len(pairs) > 1:
            cues.append(_clipped(self._between(pairs[0], pairs[1], things), plausible))
        if self.view and (
            positions or any(landmark.kinds for _, landmark in description.relations)
        ):
            reach = [
                geometry.within_reach(t.position, self.view) if t.position else WORST
                for t in things
            ]
            cues.append([max(score, _OUT_OF_REACH) * (max(reach) > -0.5) for score in reach])
        total = _summed(cues)
        positions = list(dict.fromkeys(positions))
        if (
            len(positions) > 1
            and not description.rank
            and set(positions) <= {*VIEW_DEPENDENT, "top", "bottom"}
        ):
            return _summed([total, self._at(positions, 0, things, total, view)])
        for position in positions:
            rank = description.rank if position == positions[-1] else 0
            total = _summed([total, self._at([position], rank, things, total, view)])
        return total

    def _by_attributes(
        self, description: Description, things: Sequence[SceneObject]
    ) -> Iterator[Scores]:
        known = (
            [set(map(space.attribute, attributes_of(thing))) for thing in things]
            if description.modifiers
            else []
        )
        for word, holds in description.modifiers:
            stated = space.attribute(word)
            fits = [stated in own for own in known]
            clashes = [
                bool(stated[0]) and any(kind == stated[0] for kind, _ in own) for own in known
            ]
            if not holds:
                yield [WORST * fit for fit in fits]
            elif any(fits) or any(clashes):
                yield [
                    0.0 if fit else WORST if clash else _UNKNOWN
                    for fit, clash in zip(fits, clashes, strict=True)
                ]

    def _landmarks(self, landmark: Description) -> list[tuple[SceneObject, float]]:
        """Returns the objects or people that a landmark may be, each with its score."""
        found = [thing for kind in landmark.kinds for thing in self.scene.of_type(kind)]
        if found:
            return list(zip(found, self.score(landmark, found), strict=True))
        stated = {word for word, _ in landmark.modifiers}
        people = (p for p in self.scene.people if not stated.isdisjoint(p.name.lower().split()))
        return [(SceneObject(p.id, p.name, position=p.position), 0.0) for p in people]

    def _excluding(self, excluded: Description, things: Sequence[SceneObject]) -> Scores:
        scores = self.score(excluded, things)
        return [WORST * (score > PLAUSIBLE) for score in scores]

    def _around_viewer(self, relation: str, who: str, things: Sequence[SceneObject]) -> Scores:
        """Scores objects for a relation to the speaker or the robot.

        "In front of me" means ahead of me, whereas "in front of the box" means between the box and
        the viewer.
        """
        viewer = (self.robot or self.speaker) if who == "robot" else self.speaker
        # "In here" is near the speaker.
        relation = "near" if relation == "support" and who == "here" else relation
        if not (viewer and who) or relation in ("support", "holding", "between"):
            return [0.0] * len(things)

        def fit(point: Point) -> float:
            level = Point(viewer.origin.x, viewer.origin.y, point.z)
            distance = math.dist(level, point)
            if relation in ("near", "far"):
                return geometry.nearness(distance, 50 if relation == "near" else -50)
            direction = _OPPOSITE.get(relation, relation)
            return (
                7 * min(geometry.offset(direction, level, point, viewer) / (distance + 0.01), 0.95)
                - 0.3 * distance
            )

        return [fit(thing.position) if thing.position else -math.inf for thing in things]

    def _related(
        self,
        relation: str,
        marks: Sequence[tuple[SceneObject, float]],
        things: Sequence[SceneObject],
        view: View | None,
    ) -> Scores:
        """Scores objects for a relation to the landmark, which may be any of `marks`."""
        if relation in VIEW_DEPENDENT and not view:
            relation = "near"

        def fit(thing: SceneObject, mark: SceneObject) -> float:
            inner, outer = (mark, thing) if relation == "holding" else (thing, mark)
            contains = relation in ("support", "holding")
            if contains and self.scene.is_in(inner, [outer]):
                return 0.0
            if not (thing.position and mark.position):
                return -math.inf
            distance = math.dist(thing.position, mark.position)
            if contains:
                return (
                    _UNKNOWN
                    - 0.5
                    + geometry.nearness(distance + 0.3, 3)
                    - geometry.nearness(0.3, 3)
                )
            if relation in ("near", "far"):
                return geometry.nearness(distance, 5 if relation == "near" else -12)
            return geometry.toward(relation, mark.position, thing.position, view)

        fits = [
            [fit(thing, mark) + score for mark, score in marks if mark is not thing]
            for thing in things
        ]
        if relation == "far":
            likely = [(mark, score) for mark, score in marks if score > PLAUSIBLE]
            return [
                min(
                    (fit(thing, mark) for mark, _ in likely if mark is not thing),
                    default=-math.inf,
                )
                for thing in things
            ]
        return [max(row, default=-math.inf) for row in fits]

    def _between(
        self,
        first: Sequence[tuple[SceneObject, float]],
        second: Sequence[tuple[SceneObject, float]],
        things: Sequence[SceneObject],
    ) -> Scores:
        def fit(thing: SceneObject, point: Point) -> float:
            sides = (
                sorted(
                    (
                        (math.dist(m.position, point), m.position, m.id)
                        for m, s in marks
                        if m.position and m is not thing and s > PLAUSIBLE
                    )
                )
                for marks in (first, second)
            )
            pairs = product(*(side[:_NEAREST_LANDMARKS] for side in sides))
            return max(
                (
                    geometry.between(a, b, point)
                    for (_, a, one), (_, b, other) in pairs
                    if one != other
                ),
                default=-math.inf,
            )

        return [fit(thing, thing.position) if thing.position else -math.inf for thing in things]

    def _at(
        self,
        positions: Sequence[str],
        rank: int,
        things: Sequence[SceneObject],
        so_far: Scores,
        view: View | None,
    ) -> Scores:
        """Scores positions: "the left one" is the leftmost of those that are still plausible."""
        field = [
            t.position
            for t, score in zip(things, so_far, strict=True)
            if t.position and score > PLAUSIBLE
        ]
        if not field or (not view and not VIEW_DEPENDENT.isdisjoint(positions)):
            return [0.0] * len(things)
        located = [thing for thing in things if thing.position]
        if "alone" in positions:
            field = [
                o.position
                for o in self.scene.objects
                if o.position and o.parent in {t.parent for t in located}
            ]
        points = [thing.position for thing in located if thing.position]
        scores = (
            geometry.in_corner(positions, points, field, view)
            if len(positions) > 1
            else geometry.at_position(positions[0], rank, points, field, view)
        )
        found = dict(zip((thing.id for thing in located), scores, strict=True))
        best = max(
            found[t.id]
            for t, score in zip(things, so_far, strict=True)
            if t.position and score > PLAUSIBLE
        )
        return [max(min(found.get(thing.id, -math.inf) - best, 0), WORST) for thing in things]


def _clipped(scores: Scores, plausible: Sequence[bool]) -> Scores:
    """Makes scores relative to the best object that is still plausible, and bounds them.

    "The nearest green block" is the nearest of the green ones, even if a red block is nearer.
    """
    best = max(score for score, kept in zip(scores, plausible, strict=True) if kept)
    return [
        min(max(score - best, WORST), -PLAUSIBLE) if math.isfinite(best) else 0.0
        for score in scores
    ]


def _summed(cues: Sequence[Scores]) -> Scores:
    """Adds up the cues for each object, and shifts the totals so that the best is 0."""
    totals = [sum(column) for column in zip(*cues, strict=True)]
    best = max(totals)
    return [total - best for total in totals]
