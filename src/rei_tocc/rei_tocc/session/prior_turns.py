"""Looks up what the earlier turns have left open: a question, an offer or some requests."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from rei_core import InputError, Progress, Status
from rei_tocc import lang
from rei_tocc.ground.binding import Binding
from rei_tocc.ground.discourse import is_parsed
from rei_tocc.ground.grounder import Grounder
from rei_tocc.ground.names import is_empty
from rei_tocc.parse.frames import Parse
from rei_tocc.parse.tags import Act, Role
from rei_tocc.session import edits, follow_ups
from rei_tocc.session.clauses import read_turn
from rei_tocc.session.history import History
from rei_tocc.session.open_requests import EarlierRequests
from rei_tocc.session.order import bindings_of, requests_of
from rei_tocc.session.outcome import UNSURE, Draft, Outcome, no_request


class PriorTurns:
    """Answers questions about the state of a dialogue just before a given turn.

    It stores nothing itself. `outcome` returns what came of a human turn, and is called only for
    the earlier turns that a lookup needs.
    """

    def __init__(
        self, history: History, outcome: Callable[[int], Outcome], closed_world: bool
    ) -> None:
        self._history, self._outcome, self._closed_world = history, outcome, closed_world

    def earlier_outcome(self, number: int) -> Outcome:
        """Returns what came of an earlier turn.

        A turn that the robot declined counts as no request. So does one that exceeds an input
        limit: it was refused when it was said, and must not make later turns fail.
        """
        if self._history.turns[number].progress is Progress.DECLINED:
            return no_request()
        try:
            return self._outcome(number)
        except InputError:
            return no_request("it is past a limit")

    def open_question(self, number: int) -> Outcome | None:
        """Returns the outcome whose question the robot has just asked, perhaps a second time."""
        for earlier in (
            self._history.human_before(number)[:2] if self._history.question_before(number) else ()
        ):
            outcome = self.earlier_outcome(earlier)
            if outcome.status is Status.CLARIFY:
                return outcome
            if (
                outcome.status is not Status.NO_REQUEST
                or outcome.detail
                or not self._history.question_before(earlier)
            ):
                break
        return None

    def requests_before(self, number: int) -> EarlierRequests:
        """Returns the requests that were made before this turn."""
        return EarlierRequests(self._history, number, self.earlier_outcome)

    def corrected_order(self, number: int, parse: Parse) -> Draft | None:
        """Returns the earlier order that a correction in this turn is about, if there is one."""
        named = self.grounder(number, parse).discourse.named_by
        return self.requests_before(number).corrected_by(parse, named)

    def offer(self, number: int) -> Draft | None:
        """Returns the order that the robot has just offered, or has read back for a yes.

        The offer is put in the person's terms, so "shall I bring you the mug?" gives "bring me the
        mug". Of an offer with "or", only the first alternative is kept, at a low confidence.
        """
        if not self._history.follows_robot(number):
            return None
        words, asked = self._history.words[number - 1], self.open_question(number)
        lead = lang.pattern("offer").match(" ".join(word.lower for word in words))
        if asked and not lead:
            return (
                None
                if asked.asked_about or not asked.draft
                else replace(asked.draft, faults=(), confidence=1.0)
            )
        try:
            wish = None if lead else follow_ups.offered_thing_as_wish(self._history, number - 1)
            parse = wish or self._history.parse(number - 1, len(lead[0].split()) if lead else 0)
        except InputError:
            return None
        offering = Act.REQUEST if lead or wish else Act.OFFER
        if not any(frame.act is offering for frame in parse.frames):
            return None
        offered = read_turn(parse, self.grounder(number - 1, parse), offering).order
        order = tuple(map(edits.from_the_persons_side, edits.first_alternative(offered)))
        either = any(word.lower in lang.word_class("alternatives") for word in words)
        return (
            Draft(order, number - 1, UNSURE if either else 1.0, faults=())
            if requests_of(order)
            else None
        )

    def grounder(self, number: int, parse: Parse) -> Grounder:
        """Returns a grounder for a turn, which knows what the turns just before were taken to mean.

        Those are the orders that answers completed, and the referents of earlier pronouns.
        """
        settled = {}
        for earlier in self._history.human_before(number)[:2]:
            outcome = self.earlier_outcome(earlier) if self.open_question(earlier) else no_request()
            if (
                outcome.status is Status.RESOLVED
                and outcome.draft
                and outcome.draft.origin < earlier
            ):
                settled[earlier] = outcome.draft.order
        resolved = [] if self._closed_world else list(self._resolved_phrases(number, parse))
        return self._history.grounder(number, parse, settled, resolved, self._closed_world)

    def _resolved_phrases(self, number: int, parse: Parse) -> Iterator[Binding]:
        """Yields the vague phrases of the recent orders, if this turn has a vague phrase too."""
        words = self._history.words[: number + 1]
        for turn in self._history.human_before(number) if _has_vague_phrase(parse) else ():
            if is_parsed(words, turn) and _has_vague_phrase(self._history.parse(turn)):
                outcome = self.earlier_outcome(turn)
                if outcome.status is Status.RESOLVED and outcome.draft:
                    bindings = bindings_of(outcome.draft.order)
                    yield from (b for b in bindings if b.phrase.turn == turn and not b.naming)

    def last_action(self, number: int) -> Draft | None:
        """Returns the latest order, or a later report of the robot about something else."""
        given, done = self.requests_before(number).last_given(), self._last_reported_action(number)
        if not (given and done and done.origin > given.decided):
            return given or done
        ordered = {name for binding in bindings_of(given.order) for name in binding.referents}
        is_same = any(binding.referent in ordered for binding in bindings_of(done.order))
        is_over = self._history.turns[given.decided].progress is Progress.OVER
        # A report that follows a later turn is about what that turn led to.
        spoke = any(given.decided < n < done.origin for n in self._history.human_before(number))
        return done if is_over and (spoke or not is_same) else given

    def _last_reported_action(self, number: int) -> Draft | None:
        """Turns the robot's report "I watered the plant" into the order "water the plant"."""
        if not (report := follow_ups.reported_action_as_request(self._history, number)):
            return None
        turn, parse = report
        order = read_turn(parse, self.grounder(turn, parse)).order
        order = tuple(map(edits.from_the_persons_side, order))
        return Draft(order, turn, 1.0, faults=()) if requests_of(order) else None


def _has_vague_phrase(parse: Parse) -> bool:
    """Tells whether a turn asks for something to be done to a thing that it does not name."""
    return any(
        phrase.role not in (Role.OTHER, Role.PERSON)
        and (is_empty(phrase.core) or phrase.vagueness > UNSURE)
        for phrase in parse.phrases
    )
