"""Chooses how to treat each turn: as an interruption, an answer, a request or a follow-up."""

from dataclasses import replace

from rei_core import FollowUp, Progress, Question, Status
from rei_tocc import lang
from rei_tocc.defaults import NOT_ENGLISH
from rei_tocc.ground.grounder import Grounder
from rei_tocc.ground.meaning import content_words
from rei_tocc.lang import things
from rei_tocc.parse.frames import Frame, Parse
from rei_tocc.parse.tags import Act, Role
from rei_tocc.parse.words import text_of
from rei_tocc.phrases import fixed_phrase_kind, has_stop, matches_pattern, resumption
from rei_tocc.session import (
    adjustments,
    amounts,
    answers,
    disambiguation,
    edits,
    follow_ups,
    hints,
    interruptions,
    reasons,
)
from rei_tocc.session.actions import leaves_all_as_it_is
from rei_tocc.session.addressee import confidence_in_request, is_for_someone_else, may_be_talk
from rei_tocc.session.clauses import FRAGMENTS, TurnClauses, clause_of, read_turn
from rei_tocc.session.closed_world import guess_task
from rei_tocc.session.decide import SessionSettings
from rei_tocc.session.history import History
from rei_tocc.session.order import Clause, Order, for_now, requests_of, without_conditions
from rei_tocc.session.outcome import UNSURE, Draft, Outcome, no_request
from rei_tocc.session.prior_turns import PriorTurns

_MISSED_REQUEST = 0.8
"""If a turn is this likely to be a request but none is found in it, the session asks about it."""
_REPEAT_WORDS = 2
_SURE_YES = 0.9
_REQUEST_ACTS = (Act.REQUEST, Act.REPLACEMENT)


class Session:
    """Works out what comes of the human turns of one conversation.

    A turn is identified by its `number`, which is its index in the history. An earlier turn's
    outcome is worked out only when a later turn refers back to it, so it is cheap to make a new
    session from the dialogue for each request.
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

    @property
    def _prior(self) -> PriorTurns:
        """Keeping this in a field would make a reference cycle, and delay freeing the session."""
        return PriorTurns(self.history, self.outcome, self._settings.closed_world)

    def outcome(self, number: int) -> Outcome:
        """Returns what came of a human turn.

        Calls for help and plain stops are tried first, then an answer to the open question, and
        then every other reading. Raises `InputError` if the turn exceeds an input limit.
        """
        if number not in self._outcomes:
            self._outcomes[number] = (
                interruptions.urgent(self.history, number)
                or _marked_as(FollowUp.ANSWER, self._answer(number))
                or self._interpret(number)
            )
        return self._outcomes[number]

    def _answer(self, number: int) -> Outcome | None:
        """Applies a reply that only picks, refuses or confirms what the session has asked about."""
        asked = self._prior.open_question(number)
        if not (asked and asked.draft and asked.question and asked.instruction):
            return None
        if not asked.asked_about:
            kind = fixed_phrase_kind(self.history.turns[number].text)
            read_back = lang.pattern("quotation").search(self.history.question_before(number))
            if (
                kind == "yes"
                and read_back
                and read_back[1].lower() not in asked.instruction.text.lower()
            ):
                return no_request(reasons.GONE)
            if kind == "yes":
                draft = replace(asked.draft, faults=(), confidence=1.0, decided=number)
                return Outcome(
                    Status.RESOLVED, 1.0, draft, replace(asked.instruction, confidence=1.0)
                )
            return no_request(reasons.SAID_NO) if kind == "no" else None
        order = answers.narrowed(
            asked.draft.order, asked.asked_about, asked.question, self.history, number
        )
        outcome = self._decide(number, replace(asked.draft, order=order)) if order else None
        if outcome and outcome.question == asked.question and asked.question.options:
            return no_request(reasons.NO_ANSWER)
        return outcome

    def _interpret(self, number: int) -> Outcome:
        """Interprets a turn that is neither urgent nor a plain answer.

        The first reading that fits is taken, so the order of the tests below is the policy.
        """
        parse, text = self.history.parse(number), self.history.turns[number].text
        if self.history.is_foreign(number):
            return no_request(NOT_ENGLISH)
        if self._settings.closed_world and parse.phrases:
            return self._task(number, parse)
        earlier = self._prior.requests_before(number)
        offered = bool(resumption(parse.words) and self._prior.offer(number))
        if interruptions.says_carry_on(self.history, number, earlier, offered):
            return self._resume(number)
        if warned := interruptions.warning(self.history, number, earlier):
            return warned
        if repeated := _marked_as(FollowUp.REPETITION, self._repeat(number, parse)):
            return repeated
        if changed := _marked_as(FollowUp.AMENDMENT, self._new_amount(number, parse)):
            return changed
        if adjusted := self._adjustment(number, parse):
            return adjusted
        reading = TurnClauses()
        if any(
            f.act in (*_REQUEST_ACTS, *FRAGMENTS, Act.PROHIBITION, Act.CONDITION)
            for f in parse.frames
        ):
            grounder = self._prior.grounder(number, parse)
            reading = read_turn(parse, grounder)
            asked_for = requests_of(reading.order)
            if asked_for and leaves_all_as_it_is(reading.order):
                return interruptions.leaving(self.history, number, reading.order, earlier)
            if not all(clause.keeps for clause in asked_for) or (
                asked_for and not interruptions.indirect_stop(self.history, number, earlier)
            ):
                return self._request(number, parse, reading)
            if reading.fragments and (revised := self._follow_up(number, reading, grounder)):
                return revised
        if called_off := interruptions.indirect_stop(self.history, number, earlier):
            return called_off
        # A fragment that fitted no order, as in "not the letter, mind", is no stop for all orders.
        only_warns = any(p.role is Role.EXCLUDED for f in reading.fragments for p in f.phrases)
        likely = parse.probability(Act.CANCEL) > interruptions.STOP_ABOVE and not only_warns
        stops = has_stop(text) or likely
        if reading.cancels or stops:
            named = self._prior.grounder(number, parse).discourse.named_by
            return interruptions.cancellation(text, parse, reading.order, earlier, named)
        if reading.order:
            return self._restriction(number, parse, reading.order)
        agrees = follow_ups.agreement(
            parse, fixed_phrase_kind(self.history.turns[number].text) == "yes"
        )
        if agrees >= UNSURE and (offer := self._prior.offer(number)):
            agreed = replace(offer, confidence=min(offer.confidence, agrees))
            return self._decide(number, agreed, FollowUp.ANSWER)
        if objected := interruptions.objection(self.history, number, earlier):
            return objected
        is_likely = parse.probability(*_REQUEST_ACTS) > _MISSED_REQUEST
        if is_likely or self.history.opens_as_order(number):
            return self._possible_request(number)
        if hinted := self._hint(number):
            return hinted
        talk = no_request(confidence=1 - parse.probability(*_REQUEST_ACTS, Act.HELP, Act.CANCEL))
        return replace(talk, follow_up=FollowUp.AGREEMENT if agrees > _SURE_YES else None)

    def _hint(self, number: int) -> Outcome | None:
        """Offers to bring what someone says that they lack: "I can't read without my glasses"."""
        wish = hints.lack_as_request(self.history, number)
        if not wish or is_for_someone_else(self.history, number):
            return None
        order = read_turn(wish, self._prior.grounder(number, wish)).order
        return self._decide(number, Draft(order, number, UNSURE, faults=())) if order else None

    def _possible_request(self, number: int) -> Outcome:
        """Reads back a turn that looks like a request, although the parser found none in it."""
        parse = self.history.parse_as_request(number)
        if is_for_someone_else(self.history, number):
            return no_request(reasons.FOR_SOMEONE_ELSE)
        order = read_turn(parse, self._prior.grounder(number, parse)).order
        if not requests_of(order):
            return _what_to_do()
        return self._decide(number, Draft(order, number, UNSURE))

    def _resume(self, number: int) -> Outcome:
        """Issues again the order that a pause such as "wait" stopped."""
        if not (paused := self._prior.requests_before(number).paused()):
            return replace(no_request(confidence=1.0), follow_up=FollowUp.RESUMPTION)
        return self._decide(number, _as_new_order(paused), FollowUp.RESUMPTION)

    def _request(self, number: int, parse: Parse, reading: TurnClauses) -> Outcome:
        """Handles a turn that has a whole request, and finds any earlier order that it replaces."""
        order = reading.order
        if is_for_someone_else(self.history, number):
            return no_request(reasons.FOR_SOMEONE_ELSE)
        confidence = confidence_in_request(parse, order)
        if may_be_talk(self.history, number, order):
            confidence = min(confidence, UNSURE)
        if follow_ups.agrees_and_adds(order, parse) and (offer := self._prior.offer(number)):
            both = follow_ups.after_offer(offer, order, confidence)
            return self._decide(number, both, FollowUp.ANSWER)
        corrects = reading.replaces or any(p.role is Role.EXCLUDED for p in parse.phrases)
        earlier = self._prior.corrected_order(number, parse) if corrects else None
        if earlier and (changed := edits.with_other_tool(earlier.order, order)):
            confidence = parse.probability(*_REQUEST_ACTS, Act.CORRECTION)
            draft = Draft(changed, earlier.origin, confidence, earlier.decided, faults=())
            return self._decide(number, draft, FollowUp.AMENDMENT)
        before = self._prior.requests_before(number)
        forbidden = before.forbidden_by(order[:1]) or before.given_up(parse)
        if not (forbidden or earlier) and matches_pattern("second_thought", parse.words):
            forbidden = before.just_given()
        if not forbidden and matches_pattern("preference", parse.words):
            forbidden = before.of_the_same_kind(order)
        if not (earlier := next(iter(forbidden), earlier if reading.replaces else None)):
            outcome = self._decide(number, Draft(order, number, confidence))
            return before.with_overruled(outcome, parse)
        order = tuple(
            edits.completed(c, earlier.order) if c.act is Act.REQUEST else c for c in order
        )
        return self._decide(number, Draft(order, number, confidence, earlier.decided))

    def _task(self, number: int, parse: Parse) -> Outcome:
        """Handles a turn in a closed world, where it is known to end in a household task."""
        grounder, history = self._prior.grounder(number, parse), self.history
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
            else no_request()
        )

    def _repeat(self, number: int, parse: Parse) -> Outcome | None:
        """Repeats the last order, if the turn is one such as "do that again"."""
        names = any(
            lang.has_content(word.lower) for phrase in parse.phrases for word in phrase.words
        )
        if names or not lang.pattern("again").search(text_of(parse.words)):
            return None
        if parse.probability(Act.PROHIBITION, Act.CANCEL, Act.QUESTION) > UNSURE:
            return None
        people = self.history.scene.people if self.history.scene else ()
        called = {word.lower for word in parse.words} & {one.name.lower() for one in people}
        if called and not matches_pattern("calls_robot", parse.words):
            return no_request(reasons.FOR_SOMEONE_ELSE)
        earlier = self._prior.last_action(number)
        if not earlier:
            return _what_to_do()
        # With a remark such as "it's still sticky", only one of several requests may be meant.
        has_remark = len(content_words(parse.words)) > _REPEAT_WORDS
        if has_remark and len(requests_of(earlier.order)) > 1:
            earlier = replace(earlier, confidence=UNSURE)
        if self.history.turns[earlier.decided].progress is Progress.OVER:
            # The time that a finished order waited for has come and gone.
            earlier = replace(earlier, order=for_now(earlier.order))
        return self._decide(number, _as_new_order(earlier))

    def _adjustment(self, number: int, parse: Parse) -> Outcome | None:
        """Handles "a bit louder" and "do it now", which name neither a thing nor an action."""
        draft, kind = None, FollowUp.AMENDMENT
        if adjustments.matching_words("degree", parse):
            draft = adjustments.by_degree(parse, self._prior.last_action(number))
            kind = FollowUp.REPETITION
        elif adjustments.matching_words("right_now", parse):
            waiting = self._prior.requests_before(number).latest(unfinished=True)
            draft = adjustments.brought_forward(waiting)
        return self._decide(number, draft, kind) if draft else None

    def _new_amount(self, number: int, parse: Parse) -> Outcome | None:
        """Changes the number or the time in the last order, as "make that three" asks."""
        amount = amounts.new_amount(parse.words)
        if not (amount and (earlier := self._prior.requests_before(number).latest())):
            return None
        order = edits.corrected(
            earlier.order, Clause(Act.CORRECTION, tuple(amount), (), 1.0, (), 0)
        )
        if not order:
            return None
        lowest = min(earlier.confidence, *(clause.confidence for clause in order))
        changed = replace(earlier, order=order, confidence=lowest, corrects=earlier.decided)
        return self._decide(number, replace(changed, questions=0))

    def _restriction(self, number: int, parse: Parse, order: Order) -> Outcome:
        """Handles a turn that has only a prohibition or a condition.

        "Don't wash it" withdraws the order that it forbids. "But only after lunch" becomes the
        condition of the robot's offer, or else of the latest unfinished order.
        """
        if forbidden := self._prior.requests_before(number).forbidden_by(order):
            return interruptions.withdrawal(forbidden, parse.probability(Act.PROHIBITION))
        offer, earlier = (
            self._prior.offer(number),
            self._prior.requests_before(number).latest(unfinished=True),
        )
        base = offer or (earlier and replace(earlier, corrects=earlier.decided))
        if base and (draft := follow_ups.with_condition(base, order, parse)):
            return self._decide(number, draft, FollowUp.ANSWER if offer else FollowUp.AMENDMENT)
        return no_request(confidence=1 - parse.probability(*_REQUEST_ACTS))

    def _follow_up(self, number: int, reading: TurnClauses, grounder: Grounder) -> Outcome | None:
        """Applies a turn's fragments to the open question, the offer or an earlier request.

        If a correction cannot be fitted into its order, the order is withdrawn, because the person
        evidently does not want it as it stands.
        """
        parse, first = self.history.parse(number), reading.fragments[0]
        asked, question = self._prior.open_question(number), self.history.question_before(number)
        base, earlier = (asked and asked.draft) or self._prior.offer(number), None
        if not base:
            wanted = any(
                lang.pattern(name).search(question) for name in ("asking_where", "asking_which")
            )
            # After the robot's "where is the knife?", "in the drawer" only gives information, and
            # changes no order.
            informs = first.act is Act.ANSWER and not wanted
            if first.act is Act.CORRECTION:
                earlier = self._prior.corrected_order(number, parse)
            elif not (informs and question):
                earlier = self._prior.requests_before(number).latest(unfinished=informs)
            if earlier and follow_ups.asks_about_another(self.history, number, earlier.order):
                earlier = None
            if not earlier:
                return self._without_verb(number, first, grounder)
            base = replace(earlier, corrects=earlier.decided, questions=0)
            is_over = self.history.turns[earlier.decided].progress is Progress.OVER
            if is_over and first.act is Act.ADDITION:
                # What is added to a finished order does not wait for that order's condition.
                base = replace(base, order=without_conditions(base.order))
            if follow_ups.topic_has_changed(
                self.history, number, earlier, self._prior.earlier_outcome
            ):
                base = replace(base, confidence=min(base.confidence, UNSURE))
        elif not asked:
            base = replace(base, confidence=1.0)
        slot, scene = asked.asked_about if asked else None, self.history.scene
        draft = follow_ups.with_fragments(
            base, reading, parse, grounder, slot, bool(question), scene
        )
        if not draft:
            probability = parse.probability(Act.CORRECTION)
            unclear = interruptions.withdrawal([base], probability, reasons.UNCLEAR_CORRECTION)
            return unclear if earlier and first.act is Act.CORRECTION else None
        outcome = self._decide(number, draft, FollowUp.AMENDMENT if earlier else FollowUp.ANSWER)
        before = earlier and self.outcome(earlier.decided)
        texts = [one.instruction.text for one in (before, outcome) if one and one.instruction]
        if before and draft.corrects is not None:
            if follow_ups.refuses_same(parse, before, outcome):
                return interruptions.withdrawal(
                    [base], parse.probability(*FRAGMENTS), reasons.OBJECTION
                )
            if before.status is Status.RESOLVED and texts[:1] == texts[1:]:
                return no_request("it adds nothing to an earlier request")
        return outcome

    def _without_verb(self, number: int, fragment: Frame, grounder: Grounder) -> Outcome | None:
        """Handles a fragment that has no request to build on.

        "Tea, please" is a request by itself. An addition such as "and the cup" gets a question.
        """
        parse = self.history.parse(number)
        if not any(phrase.role is Role.TARGET for phrase in fragment.phrases):
            return None
        polite = any(word.lower in lang.word_class("polite") for word in parse.words)
        if fragment.act is Act.ANSWER and polite:
            listed = follow_ups.as_one_list(parse)
            sentence = parse.words[listed.phrases[0].start].sentence
            beside = [p for p in parse.phrases if p.words and p.words[0].sentence == sentence]
            if len(beside) > len(listed.phrases):
                return _what_to_do()
            clause = replace(clause_of(listed, grounder), act=Act.REQUEST)
            if any(
                things.kind_of(b.referent) in ("in", "on") for b in clause.with_role(Role.TARGET)
            ):
                return _what_to_do()  # "Fridge, please" may say where something is to go.
            is_here = all(binding.naming and binding.in_scene for binding in clause.bindings)
            asks = 1.0 if is_here else parse.probability(*FRAGMENTS, *_REQUEST_ACTS)
            return self._decide(number, Draft((clause,), number, asks))
        return _what_to_do() if fragment.act is Act.ADDITION else None

    def _decide(self, number: int, draft: Draft, follow_up: FollowUp | None = None) -> Outcome:
        """Decides whether to act on a draft or ask about it, and records the kind of follow-up.

        If an answer picks an option that has left the scene since the question, no order results.
        """
        question = self.history.question_before(number).lower()
        outcome = disambiguation.decide_with(
            self._adviser, draft, self.history, number, self._settings
        )
        is_answer = draft.origin < number and lang.pattern("asking_which").search(question)
        references = outcome.instruction.references if is_answer and outcome.instruction else ()
        if any(not one.in_scene and one.referent.lower() in question for one in references):
            outcome = no_request(reasons.GONE)
        return replace(outcome, follow_up=follow_up)


def _what_to_do() -> Outcome:
    return Outcome(Status.CLARIFY, 0.0, question=Question(lang.sentence("what_to_do")))


def _as_new_order(draft: Draft) -> Draft:
    """Returns a draft as a fresh order, which corrects nothing and has had no questions."""
    return replace(draft, corrects=None, questions=0)


def _marked_as(follow_up: FollowUp, outcome: Outcome | None) -> Outcome | None:
    return outcome and replace(outcome, follow_up=follow_up)
