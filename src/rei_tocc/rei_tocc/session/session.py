"""One conversation, and the policy that says what comes of each of its turns."""

from dataclasses import replace

from rei_core import FollowUp, InputError, Progress, Question, Status
from rei_tocc import lang
from rei_tocc.defaults import NOT_ENGLISH
from rei_tocc.ground.grounder import Grounder
from rei_tocc.parse.frames import Frame, Parse
from rei_tocc.parse.tags import Act, Role
from rei_tocc.parse.words import text_of
from rei_tocc.phrases import has_stop, has_words, plain, resumption
from rei_tocc.session import (
    amounts,
    answers,
    disambiguation,
    edits,
    follow_ups,
    interruptions,
    reasons,
)
from rei_tocc.session.clauses import FRAGMENTS, TurnClauses, clause_of, read_turn
from rei_tocc.session.closed_world import guess_task
from rei_tocc.session.decide import SessionSettings
from rei_tocc.session.history import History
from rei_tocc.session.open_requests import EarlierRequests
from rei_tocc.session.order import Clause, Order, requests_of
from rei_tocc.session.outcome import UNSURE, Draft, Outcome, nothing

_MISSED_REQUEST = 0.8
"""A turn this likely to be a request, in which none is found, gets a question."""
_SURE_YES = 0.9
_ORDERING = (Act.REQUEST, Act.REPLACEMENT)


class Session:
    """Owns a conversation's history, its open request and its open question, as typed records.

    An earlier turn's outcome is worked out only when a later turn refers back to it, so a session
    can be made anew from a dialogue for each request.
    """

    def __init__(
        self,
        history: History,
        settings: SessionSettings,
        adviser: disambiguation.Adviser | None = None,
    ) -> None:
        self.history, self._adviser = history, adviser
        self._settings = replace(
            settings, closed_world=settings.closed_world and bool(history.index.names)
        )
        self._outcomes: dict[int, Outcome] = {}

    def outcome(self, number: int) -> Outcome:
        """Returns what came of a human turn."""
        if number not in self._outcomes:
            self._outcomes[number] = (
                interruptions.urgent(self.history, number)
                or _as(FollowUp.ANSWER, self._answer(number))
                or self._read(number)
            )
        return self._outcomes[number]

    def _answer(self, number: int) -> Outcome | None:
        """Applies a reply that only picks, refuses or confirms what the session has asked about."""
        asked = self._open_question(number)
        if not (asked and asked.draft and asked.question and asked.instruction):
            return None
        if not asked.asked_about:
            said = plain(self.history.turns[number].text)
            read_back = lang.pattern("quotation").search(self.history.question_before(number))
            if (
                said == "yes"
                and read_back
                and read_back[1].lower() not in asked.instruction.text.lower()
            ):
                return nothing(reasons.GONE)
            if said == "yes":
                draft = replace(asked.draft, faults=(), confidence=1.0, decided=number)
                return Outcome(
                    Status.RESOLVED, 1.0, draft, replace(asked.instruction, confidence=1.0)
                )
            return nothing(reasons.SAID_NO) if said == "no" else None
        order = answers.narrowed(
            asked.draft.order, asked.asked_about, asked.question, self.history, number
        )
        outcome = self._decide(number, replace(asked.draft, order=order)) if order else None
        if outcome and outcome.question == asked.question and asked.question.options:
            return nothing(reasons.NO_ANSWER)
        return outcome

    def _read(self, number: int) -> Outcome:
        parse, text = self.history.parse(number), self.history.turns[number].text
        if self.history.is_foreign(number):
            return nothing(NOT_ENGLISH)
        if self._settings.closed_world and parse.phrases:
            return self._task(number, parse)
        earlier = self._before(number)
        offered = bool(resumption(parse.words) and self._proposal(number))
        if interruptions.says_carry_on(self.history, number, earlier, offered):
            return self._resume(number)
        if warned := interruptions.warning(self.history, number, earlier):
            return warned
        if repeated := _as(FollowUp.REPETITION, self._again(number, parse)):
            return repeated
        if changed := _as(FollowUp.AMENDMENT, self._new_amount(number, parse)):
            return changed
        reading = TurnClauses()
        if any(
            f.act in (*_ORDERING, *FRAGMENTS, Act.PROHIBITION, Act.CONDITION) for f in parse.frames
        ):
            grounder = self._grounder(number, parse)
            reading = read_turn(parse, grounder)
            asked_for = requests_of(reading.order)
            keeps = lang.word_class("keeping")
            if any(keeps.isdisjoint(word.lower for word in c.verb) for c in asked_for) or (
                asked_for and not interruptions.indirect_stop(self.history, number, earlier)
            ):
                return self._request(number, parse, reading)
            if reading.fragments and (revised := self._follow_up(number, reading, grounder)):
                return revised
        if called_off := interruptions.indirect_stop(self.history, number, earlier):
            return called_off
        stops = has_stop(text) or parse.chance(Act.CANCEL) > interruptions.STOP_ABOVE
        if reading.cancels or stops:
            named = self._grounder(number, parse).discourse.named_by
            return interruptions.cancellation(text, parse, reading.order, earlier, named)
        if reading.order:
            return self._restriction(number, parse, reading.order)
        agrees = follow_ups.agreement(parse, plain(self.history.turns[number].text) == "yes")
        if agrees >= UNSURE and (offer := self._proposal(number)):
            agreed = replace(offer, confidence=min(offer.confidence, agrees))
            return self._decide(number, agreed, FollowUp.ANSWER)
        if objected := interruptions.objection(self.history, number, earlier):
            return objected
        if self.history.opens_as_order(number):
            return self._possible_request(number)
        if parse.chance(*_ORDERING) > _MISSED_REQUEST:
            return _what_to_do()
        talk = nothing(confidence=1 - parse.chance(*_ORDERING, Act.HELP, Act.CANCEL))
        return replace(talk, follow_up=FollowUp.AGREEMENT if agrees > _SURE_YES else None)

    def _possible_request(self, number: int) -> Outcome:
        """Reads back a turn that starts like an order, and that the parser took for talk."""
        parse = self.history.parse_as_request(number)
        order = read_turn(parse, self._grounder(number, parse)).order
        if not requests_of(order):
            return _what_to_do()
        return self._decide(number, Draft(order, number, UNSURE))

    def _resume(self, number: int) -> Outcome:
        """Gives anew the order that a "wait" stopped."""
        if not (paused := self._before(number).paused()):
            return replace(nothing(confidence=1.0), follow_up=FollowUp.RESUMPTION)
        return self._decide(number, _anew(paused), FollowUp.RESUMPTION)

    def _request(self, number: int, parse: Parse, reading: TurnClauses) -> Outcome:
        order, situation = reading.order, self.history.situation(number)
        addressed = situation and situation.people.someone_else_is_addressed(parse)
        if addressed or has_words("retort", parse.words):
            return nothing("it is said to someone else")
        confidence = min(
            parse.chance(*_ORDERING), *(clause.confidence for clause in requests_of(order))
        )
        start = order[0].words[0]
        if has_words(
            "quoting", [w for w in parse.words[: start.index] if w.sentence == start.sentence]
        ):
            confidence = min(confidence, UNSURE)
        if not any(clause.act is Act.PROHIBITION for clause in order):
            confidence = min(confidence, 1 - parse.chance(Act.PROHIBITION))
        if follow_ups.agrees_and_adds(order, parse) and (offer := self._proposal(number)):
            both = follow_ups.after_offer(offer, order, confidence)
            return self._decide(number, both, FollowUp.ANSWER)
        corrects = reading.replaces or any(p.role is Role.EXCLUDED for p in parse.phrases)
        earlier = self._corrected(number, parse) if corrects else None
        if earlier and (changed := edits.with_other_means(earlier.order, order)):
            confidence = parse.chance(*_ORDERING, Act.CORRECTION)
            draft = Draft(changed, earlier.origin, confidence, earlier.decided, faults=())
            return self._decide(number, draft, FollowUp.AMENDMENT)
        before = self._before(number)
        forbidden = before.forbidden_by(order[:1]) or before.given_up(parse)
        if not (forbidden or earlier) and has_words("second_thought", parse.words):
            forbidden = before.just_given()
        if not forbidden and has_words("preference", parse.words):
            forbidden = before.of_the_same_kind(order)
        if not (earlier := next(iter(forbidden), earlier if reading.replaces else None)):
            return self._decide(number, Draft(order, number, confidence))
        order = tuple(
            edits.completed(c, earlier.order) if c.act is Act.REQUEST else c for c in order
        )
        return self._decide(number, Draft(order, number, confidence, earlier.decided))

    def _task(self, number: int, parse: Parse) -> Outcome:
        """Reads a turn that is known to end in a household task."""
        grounder, history = self._grounder(number, parse), self.history
        order, task = guess_task(
            read_turn(parse, grounder).order,
            parse,
            grounder,
            history.knowledge.priors,
            history.scene,
        )
        return (
            self._decide(number, Draft(order, number, 1.0, task=task))
            if requests_of(order)
            else nothing()
        )

    def _again(self, number: int, parse: Parse) -> Outcome | None:
        """Gives the last order once more, for "do that again"."""
        names = any(
            lang.has_content(word.lower) for phrase in parse.phrases for word in phrase.words
        )
        if names or not lang.pattern("again").search(text_of(parse.words)):
            return None
        if parse.chance(Act.PROHIBITION, Act.CANCEL, Act.QUESTION) > UNSURE:
            return None
        earlier = self._before(number).last_given() or self._last_deed(number)
        return self._decide(number, _anew(earlier)) if earlier else _what_to_do()

    def _last_deed(self, number: int) -> Draft | None:
        """Reads the robot's "I watered the plant" as the order that would have it done."""
        if not (report := follow_ups.deed_as_request(self.history, number)):
            return None
        turn, parse = report
        order = read_turn(parse, self._grounder(turn, parse)).order
        order = tuple(map(edits.from_the_persons_side, order))
        return Draft(order, turn, 1.0, faults=()) if requests_of(order) else None

    def _new_amount(self, number: int, parse: Parse) -> Outcome | None:
        """Changes the number or the time in the last order, for "make that three"."""
        amount = amounts.new_amount(parse.words)
        if not (amount and (earlier := self._before(number).latest())):
            return None
        order = edits.corrected(
            earlier.order, Clause(Act.CORRECTION, tuple(amount), (), 1.0, (), 0)
        )
        if not order:
            return None
        sure = min(earlier.confidence, *(clause.confidence for clause in order))
        changed = replace(earlier, order=order, confidence=sure, corrects=earlier.decided)
        return self._decide(number, replace(changed, questions=0))

    def _restriction(self, number: int, parse: Parse, order: Order) -> Outcome:
        """Reads a prohibition or a condition that stands alone."""
        if forbidden := self._before(number).forbidden_by(order):
            return interruptions.withdrawal(forbidden, parse.chance(Act.PROHIBITION))
        offer, earlier = self._proposal(number), self._before(number).latest(unfinished=True)
        base = offer or (earlier and replace(earlier, corrects=earlier.decided))
        if base and (draft := follow_ups.with_condition(base, order, parse)):
            return self._decide(number, draft, FollowUp.ANSWER if offer else FollowUp.AMENDMENT)
        return nothing(confidence=1 - parse.chance(*_ORDERING))

    def _follow_up(self, number: int, reading: TurnClauses, grounder: Grounder) -> Outcome | None:
        """Applies a turn's fragments to the question, the offer or the request that they
        are about.
        """
        parse, first = self.history.parse(number), reading.fragments[0]
        asked, question = self._open_question(number), self.history.question_before(number)
        base, earlier = (asked and asked.draft) or self._proposal(number), None
        if not base:
            wanted = any(
                lang.pattern(name).search(question) for name in ("asking_where", "asking_which")
            )
            # "In the drawer", after "where is the knife?", only informs.
            informs = first.act is Act.ANSWER and not wanted
            if first.act is Act.CORRECTION:
                earlier = self._corrected(number, parse)
            elif not (informs and question):
                earlier = self._before(number).latest(unfinished=informs)
            if earlier and follow_ups.asks_about_another(self.history, number, earlier.order):
                earlier = None
            if not earlier:
                return self._without_verb(number, first, grounder)
            base = replace(earlier, corrects=earlier.decided, questions=0)
            if follow_ups.talk_has_moved_on(self.history, number, earlier, self._earlier):
                base = replace(base, confidence=min(base.confidence, UNSURE))
        elif not asked:
            base = replace(base, confidence=1.0)
        slot, scene = asked.asked_about if asked else None, self.history.scene
        draft = follow_ups.with_fragments(
            base, reading, parse, grounder, slot, bool(question), scene
        )
        if not draft:
            chance = parse.chance(Act.CORRECTION)
            unclear = interruptions.withdrawal([base], chance, reasons.UNCLEAR_CORRECTION)
            return unclear if earlier and first.act is Act.CORRECTION else None
        outcome = self._decide(number, draft, FollowUp.AMENDMENT if earlier else FollowUp.ANSWER)
        before = earlier and self.outcome(earlier.decided)
        texts = [one.instruction.text for one in (before, outcome) if one and one.instruction]
        if before and draft.corrects is not None:
            if follow_ups.refuses_same(parse, before, outcome):
                return interruptions.withdrawal([base], parse.chance(*FRAGMENTS))
            if before.status is Status.RESOLVED and texts[:1] == texts[1:]:
                return nothing("it adds nothing to an earlier request")
        return outcome

    def _without_verb(self, number: int, fragment: Frame, grounder: Grounder) -> Outcome | None:
        """Reads a fragment that has no request to be about. "Tea, please" is one in itself."""
        parse = self.history.parse(number)
        if not any(phrase.role is Role.TARGET for phrase in fragment.phrases):
            return None
        polite = any(word.lower in lang.word_class("polite") for word in parse.words)
        if fragment.act is Act.ANSWER and polite:
            if len(parse.phrases) > len(fragment.phrases):
                return _what_to_do()
            clause = replace(clause_of(fragment, grounder), act=Act.REQUEST)
            return self._decide(
                number, Draft((clause,), number, parse.chance(*FRAGMENTS, *_ORDERING))
            )
        return _what_to_do() if fragment.act is Act.ADDITION else None

    def _decide(self, number: int, draft: Draft, follow_up: FollowUp | None = None) -> Outcome:
        question = self.history.question_before(number).lower()
        outcome = disambiguation.decide_with(
            self._adviser, draft, self.history, number, self._settings
        )
        is_answer = draft.origin < number and lang.pattern("asking_which").search(question)
        references = outcome.instruction.references if is_answer and outcome.instruction else ()
        if any(not one.in_scene and one.referent.lower() in question for one in references):
            outcome = nothing(reasons.GONE)
        return replace(outcome, follow_up=follow_up)

    def _earlier(self, number: int) -> Outcome:
        """An earlier turn that was past a limit was refused then, and is no obstacle now."""
        if self.history.turns[number].progress is Progress.DECLINED:
            return nothing()
        try:
            return self.outcome(number)
        except InputError:
            return nothing("it is past a limit")

    def _open_question(self, number: int) -> Outcome | None:
        """Returns the outcome whose question the robot has just asked, perhaps a second time."""
        for earlier in (
            self.history.human_before(number)[:2] if self.history.question_before(number) else ()
        ):
            outcome = self._earlier(earlier)
            if outcome.status is Status.CLARIFY:
                return outcome
            if (
                outcome.status is not Status.NO_REQUEST
                or outcome.detail
                or not self.history.question_before(earlier)
            ):
                break
        return None

    def _before(self, number: int) -> EarlierRequests:
        return EarlierRequests(self.history, number, self._earlier)

    def _corrected(self, number: int, parse: Parse) -> Draft | None:
        named = self._grounder(number, parse).discourse.named_by
        return self._before(number).corrected_by(parse, named)

    def _proposal(self, number: int) -> Draft | None:
        """Returns what the robot has just offered to do, or has asked for a yes to."""
        if not self.history.follows_robot(number):
            return None
        words, asked = self.history.words[number - 1], self._open_question(number)
        lead = lang.pattern("offer").match(" ".join(word.lower for word in words))
        if asked and not lead:
            return (
                None
                if asked.asked_about or not asked.draft
                else replace(asked.draft, faults=(), confidence=1.0)
            )
        try:
            parse = self.history.parse(number - 1, len(lead[0].split()) if lead else 0)
        except InputError:
            return None
        offering = Act.REQUEST if lead else Act.OFFER
        if not any(frame.act is offering for frame in parse.frames):
            return None
        offered = read_turn(parse, self._grounder(number - 1, parse), offering).order
        order = tuple(map(edits.from_the_persons_side, edits.first_alternative(offered)))
        either = any(word.lower in lang.word_class("alternatives") for word in words)
        return (
            Draft(order, number - 1, UNSURE if either else 1.0, faults=())
            if requests_of(order)
            else None
        )

    def _grounder(self, number: int, parse: Parse) -> Grounder:
        settled = {}
        for earlier in self.history.human_before(number)[:2]:
            outcome = self._earlier(earlier) if self._open_question(earlier) else nothing()
            if (
                outcome.status is Status.RESOLVED
                and outcome.draft
                and outcome.draft.origin < earlier
            ):
                settled[earlier] = outcome.draft.order
        return self.history.grounder(number, parse, settled, self._settings.closed_world)


def _what_to_do() -> Outcome:
    return Outcome(Status.CLARIFY, 0.0, question=Question(lang.sentence("what_to_do")))


def _anew(draft: Draft) -> Draft:
    return replace(draft, corrects=None, questions=0)


def _as(follow_up: FollowUp, outcome: Outcome | None) -> Outcome | None:
    return outcome and replace(outcome, follow_up=follow_up)
