"""Finds the earlier request that a correction, a prohibition or a cancellation is about."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from rei_core import ActionRequest, FollowUp, Progress, Scene, Status
from rei_tocc import lang
from rei_tocc.ground.mentions import Match
from rei_tocc.ground.names import attribute_class
from rei_tocc.parse.frames import Parse
from rei_tocc.parse.tags import Act, Role
from rei_tocc.phrases import matches_pattern
from rei_tocc.session.clauses import forbids
from rei_tocc.session.history import History
from rei_tocc.session.order import Clause, bindings_of, requests_of
from rei_tocc.session.outcome import Draft, Outcome
from rei_tocc.session.wording import instruction_text

_CARRYING = ("bring", "pick_up")
_CHANGES_OF_STATE = ("switch_on", "switch_off", "open", "close")


class EarlierRequests:
    """The requests that came before turn `number`.

    `outcome` returns what came of an earlier turn. An order is unfinished until it is stopped,
    withdrawn or reported done. A paused order is still unfinished.
    """

    def __init__(self, history: History, number: int, outcome: Callable[[int], Outcome]) -> None:
        self._history, self._number, self._outcome = history, number, outcome

    def latest(self, unfinished: bool = False) -> Draft | None:
        """Returns the latest order. It may be done or called off, unless `unfinished` is set."""
        return next(self._drafts(unfinished), None)

    def just_given(self) -> list[Draft]:
        """Returns the unfinished order of the previous human turn, as a list of one or none."""
        turns, before = self._history.turns, self._history.human_before(self._number)[:1]
        # Working out one earlier outcome may need all the others, so it is avoided where it can be.
        is_last = self._number == len(turns) - 1
        if not before or (is_last and turns[before[0]].progress is Progress.OVER):
            return []
        latest = self._outcome(before[0]).draft and self.latest(unfinished=True)
        return [latest] if latest and [latest.decided] == before else []

    def with_overruled(self, outcome: Outcome, parse: Parse) -> Outcome:
        """Marks a new order as correcting the one just given, if both cannot hold.

        After "bring me the blanket", "give it to Sam" takes that order's place. "Then give it to
        Sam" comes after it, and so does an order with a time or a condition. "No, I'll have the
        blue one" replaces an order for another blanket, and "bring it now" one for later.
        """
        if not (outcome.draft and outcome.instruction) or matches_pattern("sequel", parse.words):
            return outcome
        new, doubts = outcome.instruction.requests, matches_pattern("opening_doubt", parse.words)
        hurries = any(word.lower in lang.word_class("now") for word in parse.words)
        drafts = self.just_given() if doubts or self._may_share_target(outcome.draft) else []
        for draft in [*drafts, *(self._known_open() if doubts or hurries else ())]:
            earlier = self._outcome(draft.decided)
            old = earlier.instruction.requests if earlier.instruction else ()
            swaps = doubts and new and old and _swaps(new[0], old[0], self._history.scene)
            sooner = hurries and new and old and _brings_forward(new[0], old[0])
            if len(old) == 1 and new and (swaps or sooner or _contradicts(new[0], old[0])):
                return replace(outcome, draft=replace(outcome.draft, corrects=draft.decided))
        return outcome

    def _known_open(self) -> Iterator[Draft]:
        """Yields the orders that the robot is known not to have finished, the latest first."""
        turns = self._history.turns
        for turn in reversed(range(self._number)):
            if turns[turn].progress is Progress.OPEN and (draft := self._outcome(turn).draft):
                yield draft

    def _may_share_target(self, draft: Draft) -> bool:
        """Tells, without working out its outcome, whether the last turn may be about this thing."""
        history = self._history
        for turn in history.human_before(self._number)[:1]:
            named = {mention.thing for mention in history.mentions(turn)}
            points = any(word.lower in lang.word_class("pronouns") for word in history.words[turn])
            if points or not named or history.question_before(turn) or _is_about(draft, named):
                return True
        return False

    def corrected_by(self, parse: Parse, named: Callable[..., str]) -> Draft | None:
        """Returns the order that a correction is about, or None.

        That is the latest order, unless the correction names an object of another unfinished one.
        After "fetch the jug" and "open the door", "no, the blue jug" corrects the first. `named`
        returns the object that a phrase names.
        """
        latest = self.latest()
        for role in (Role.EXCLUDED, Role.TARGET):
            phrases = [phrase for phrase in parse.phrases if phrase.role is role]
            things = set(map(named, phrases)) - {""}
            # "Not the pink one" is about the order that said "pink".
            marks = {w.lower for p in phrases for w in p.core if attribute_class(w.lower)}
            # "No, the blue jug" is about the order that said "jug".
            nouns = (
                {p.core[-1].lower for p in phrases if named(p)} if role is Role.TARGET else set()
            )
            marks = marks if role is Role.EXCLUDED and not things else nouns
            if not (latest and (things or marks)):
                continue
            for draft in (latest, *self._drafts(True)):
                if _is_about(draft, things) or marks & _words_of(draft):
                    return draft
            # If no order is about the letter, "not the letter, mind" is only a warning.
            warns = things and len(phrases) == len(parse.phrases)
            if role is Role.EXCLUDED and (warns or self._spoken_of_before(things, latest.origin)):
                return None
        return latest

    def of_the_same_kind(self, order: Sequence[Clause]) -> list[Draft]:
        """Returns the latest unfinished order, if both it and `order` only fetch something.

        This is how "I'd rather have the juice" comes to replace "bring me the tea".
        """
        latest = self.latest(unfinished=True)
        both = requests_of((*order, *latest.order)) if latest else []
        return [latest] if latest and all(c.action in _CARRYING for c in both) else []

    def given_up(self, parse: Parse) -> list[Draft]:
        """Returns the unfinished orders that a turn gives up indirectly.

        "I won't need the book" gives up those whose target is the book. "Leave it on" gives up the
        latest one that switches, opens or closes something.
        """
        said = " ".join(word.lower.replace("'", "") for word in parse.words)
        if not (found := lang.pattern("giving_up", "interruptions").search(said)):
            return []
        start, end = (len(said[:place].split()) for place in found.span("thing"))
        mentions = self._history.mentions(self._number)
        named = {m.thing for m in mentions if start <= m.start < end and m.match >= Match.HEAD}
        is_pronoun = found["thing"] in lang.word_class("object_pronouns", "demonstratives")
        marks = set() if named else set(filter(attribute_class, found["thing"].split()))
        drafts = [
            draft
            for draft in self._drafts(True)
            for request in requests_of(draft.order)
            if (
                is_pronoun
                or marks & _words_of(draft)
                or any(b.referent in named for b in request.with_role(Role.TARGET))
            )
            and (not found["state"] or request.action in _CHANGES_OF_STATE)
        ]
        return drafts[: 1 if is_pronoun else None]

    def _spoken_of_before(self, things: Collection[str], turn: int) -> bool:
        earlier = (n for n in self._history.human_before(self._number) if n < turn)
        return any(m.thing in things for n in earlier for m in self._history.mentions(n))

    def about(self, things: Collection[str]) -> Iterator[Draft]:
        """Yields the unfinished orders that involve any of these things."""
        return (draft for draft in self._drafts(True) if _is_about(draft, things))

    def forbidden_by(self, order: Sequence[Clause]) -> list[Draft]:
        """Returns the unfinished orders that the prohibitions in `order` rule out.

        A prohibition that names no object, such as "don't wash it", rules out one order at most.
        """
        found: dict[int, Draft] = {}
        for ban in (clause for clause in order if clause.act is Act.PROHIBITION):
            hit = [
                draft
                for draft in self._drafts(True)
                if any(forbids(ban, request) for request in requests_of(draft.order))
            ]
            if not any(binding.naming for binding in ban.bindings):
                meant = {name for binding in ban.bindings for name in binding.referents}
                hit = ([draft for draft in hit if _is_about(draft, meant)] or hit)[:1]
            found |= {draft.decided: draft for draft in hit}
        return list(found.values())

    def last_given(self) -> Draft | None:
        """Returns the latest order that was issued to the robot, unless an alert has come since.

        Beyond the last few turns, it looks only at those whose progress is known.
        """
        for turn in self._turns(Progress.OPEN, Progress.OVER):
            outcome = self._outcome(turn)
            if outcome.status is Status.ALERT:
                break
            if outcome.status is Status.RESOLVED:
                return outcome.draft
        return None

    def paused(self) -> Draft | None:
        """Returns the order that a "wait" stopped, if only chat has come since."""
        for turn in self._turns():
            outcome = self._outcome(turn)
            if outcome.follow_up is FollowUp.PAUSE:
                before = EarlierRequests(self._history, turn, self._outcome)
                draft = before.latest(unfinished=True)
                given = draft and self._outcome(draft.decided).status is Status.RESOLVED
                return draft if given else None
            if outcome.status is not Status.NO_REQUEST:
                break
        return None

    def _drafts(self, unfinished: bool) -> Iterator[Draft]:
        """Yields the orders, the latest first, without those that later ones have replaced."""
        gone, stopped = set[int](), False
        # A turn's progress is its state at the end of the dialogue. An order that is over now may
        # still have been open at an earlier turn.
        is_last = self._number == len(self._history.turns) - 1
        for turn in self._turns(Progress.OPEN, *([] if is_last else [Progress.OVER])):
            outcome, progress = self._outcome(turn), self._history.turns[turn].progress
            known_open = progress is Progress.OPEN
            if outcome.status is Status.ALERT and not unfinished:
                return
            # What a "wait" has paused can still be called off or changed.
            ends_all = outcome.status in (Status.STOP, Status.ALERT) and not outcome.withdraws
            stopped = stopped or (ends_all and outcome.follow_up is not FollowUp.PAUSE)
            gone |= set(outcome.withdraws if unfinished else ())
            if not (draft := outcome.draft):
                continue
            over = stopped or (is_last and progress is Progress.OVER)
            over = over or self._history.reports_done(turn, self._number)
            superseded = turn in gone
            gone |= {turn if draft.corrects is None else draft.corrects}
            gone |= {draft.origin} if outcome.follow_up is FollowUp.ANSWER else set()
            if known_open or not (superseded or (unfinished and over)):
                yield draft

    def _turns(self, *kinds: Progress) -> list[int]:
        """Returns the last few human turns and all with one of these states, the latest first."""
        turns = self._history.turns[: self._number]
        older = {number for number, turn in enumerate(turns) if turn.progress in kinds}
        return sorted({*self._history.human_before(self._number), *older}, reverse=True)


def _contradicts(new: ActionRequest, old: ActionRequest) -> bool:
    """Tells whether two requests for now would leave one object in two places."""
    return (
        bool(new.target and new.destination and (old.destination or old.action == "discard"))
        and new.target == old.target
        and new.destination != old.destination
        and {new.action, old.action} <= {"put", "bring", "discard"}
        and not (new.condition or old.condition)
    )


def _brings_forward(new: ActionRequest, old: ActionRequest) -> bool:
    """Tells whether a request asks at once for what an earlier one asked for later."""
    same = (new.action, new.target, new.destination) == (old.action, old.target, old.destination)
    return same and bool(new.target and old.condition) and not new.condition


def _swaps(new: ActionRequest, old: ActionRequest, scene: Scene | None) -> bool:
    """Tells whether two requests differ only in which object of one type they are about."""
    both = [scene.get(one) for one in (*new.target, *old.target)] if scene else []
    return (
        len(set(both)) == len(both) == 2
        and len({thing.type if thing else None for thing in both}) == 1
        and (new.action, new.destination) == (old.action, old.destination)
    )


def _is_about(draft: Draft, things: Collection[str]) -> bool:
    return any(name in things for b in bindings_of(draft.order) for name in b.referents)


def _words_of(draft: Draft) -> set[str]:
    return set(instruction_text(draft.order, sentence=False).lower().split())
