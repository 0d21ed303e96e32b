"""The live assistant's policy: what is done about a turn, given what the robot is doing."""

from collections.abc import Sequence
from dataclasses import replace

from rei_core import (
    ActionRequest,
    Dialogue,
    FollowUp,
    Instruction,
    Progress,
    Question,
    Resolution,
    Scene,
    Speaker,
    Status,
    Turn,
)
from rei_tocc import lang
from rei_tocc.assistant.decision import Decision
from rei_tocc.assistant.hazards import confirmation
from rei_tocc.assistant.incoming_turn import IncomingTurn, InstructionState, Order
from rei_tocc.assistant.pauses import Pauses, joined
from rei_tocc.assistant.replies import Reason, reply, reply_for
from rei_tocc.assistant.vocabulary import Vocabulary
from rei_tocc.defaults import NOT_ENGLISH
from rei_tocc.parse.words import Word, split_words
from rei_tocc.phrases import has_stop, has_words, is_pause, plain
from rei_tocc.protocol import Resolver
from rei_tocc.session import reasons
from rei_tocc.session.spoken_questions import aloud

QUESTION_SECONDS = 30.0
RESUME_SECONDS = 120.0
_REPLYING = (FollowUp.ANSWER, FollowUp.AGREEMENT, FollowUp.AMENDMENT)


class DialoguePolicy:
    """`listener` tells what a turn is. A `rewriter`, if any, then words the instruction.

    `actions` are those that the robot has, or none for all. Each turn brings its own context, so
    the only state is what a "wait" has paused. `hazards` may be set at any time.
    """

    def __init__(
        self,
        listener: Resolver,
        hazards: Sequence[str],
        question_seconds: float = QUESTION_SECONDS,
        rewriter: Resolver | None = None,
        *,
        resume_seconds: float = RESUME_SECONDS,
        actions: Sequence[str] = (),
        vocabulary: Vocabulary | None = None,
    ) -> None:
        self._listener, self.hazards, self._rewriter = listener, hazards, rewriter
        self._question_seconds, self._resume_seconds = question_seconds, resume_seconds
        self._actions, self._vocabulary = actions, vocabulary or Vocabulary()
        self._pauses = Pauses()

    def listen(self, incoming: IncomingTurn, scene: Scene | None) -> Resolution:
        """Reads the turn, and changes nothing. It is enough to tell a stop."""
        if urgent := plainly_urgent(incoming.dialogue.pending.text):
            return urgent
        dialogue = self._dialogue(incoming, scene)
        if dialogue.pending.text != incoming.dialogue.pending.text:
            # "I've broken my teeth" must be heard as it was said.
            as_said = self._listener.resolve(Dialogue((), incoming.dialogue.pending), None)
            if as_said.status is Status.ALERT:
                return as_said
        found = self._listener.resolve(dialogue, scene)
        # While a question is open, a no answers it, and there is no order to object to.
        answers = found.detail == reasons.OBJECTION and (incoming.asked or incoming.awaited)
        return Resolution(Status.NO_REQUEST) if answers else found

    def may_be_urgent(self, text: str) -> bool:
        """Tells at little cost whether words may be a stop or a call for help."""
        return self._listener.may_be_urgent(Turn(Speaker.HUMAN, text))

    def screen(self, incoming: IncomingTurn, scene: Scene | None) -> Decision | None:
        """Returns the stop or the alert in a turn that may start nothing, if it has one."""
        if not self._listener.may_be_urgent(incoming.dialogue.pending):
            return None
        found = self.listen(incoming, scene)
        if found.status in (Status.STOP, Status.ALERT):
            return self._call_off(incoming, found)
        corrected = self._withdraw(incoming, [found.corrects] if found.corrects else [])
        return Decision(Resolution(Status.NO_REQUEST), replaces=corrected) if corrected else None

    def stop_in(self, incoming: IncomingTurn, scene: Scene | None) -> Decision | None:
        """Returns the decision on a turn that calls everything off, which may jump the queue."""
        if not self._listener.may_be_urgent(incoming.dialogue.pending):
            return None
        found = self.listen(incoming, scene)
        return self._call_off(incoming, found) if Decision(found).cancels_all else None

    def decide(self, incoming: IncomingTurn, scene: Scene | None, found: Resolution) -> Decision:
        """Says what to publish. `found` is what `listen` gave, and turns must come in order."""
        if found.status in (Status.STOP, Status.ALERT):
            return self._call_off(incoming, found)
        decision = (
            self._from_bystander(incoming, scene, found)
            or self._confirmation(incoming, scene, found)
            or self._resumption(incoming, scene, found)
            or self._request(incoming, scene, found)
        )
        found = decision.resolution
        if found.status is Status.RESOLVED:
            self._pauses.withdraw(incoming, (), found.instruction)
        question = found.question and replace(found.question, text=aloud(found.question.text))
        return replace(decision, resolution=replace(found, question=question))

    def _call_off(self, incoming: IncomingTurn, found: Resolution) -> Decision:
        if not found.withdraws:
            if found.follow_up is FollowUp.PAUSE:
                # A second "wait" prolongs a pause, unless the robot has gone on to something else.
                goes_on = not (self._has_lapsed(incoming) or self._pauses.orders_since(incoming))
                self._pauses.begin(incoming, self._paused(incoming) if goes_on else ())
            else:
                self._pauses.end(incoming)
            return Decision(found)
        forbidden = self._withdraw(incoming, found.withdraws)
        several = any(o.instruction and len(o.instruction.requests) > 1 for o in forbidden)
        said = reply(Reason.CANCELLED, "all_cancelled") if several else None
        return Decision(found, replaces=forbidden, reply=reply_for(found.detail) or said)

    def _from_bystander(
        self, incoming: IncomingTurn, scene: Scene | None, found: Resolution
    ) -> Decision | None:
        """Turns down an answer to a question that someone else was asked."""
        if not incoming.awaited:
            return None
        theirs = incoming.said[-1 - found.turns_back].turn.person == incoming.awaited
        bare = plain(incoming.dialogue.pending.text) in ("yes", "no") or not found.instruction
        first = {word.lower for word in split_words(incoming.dialogue.pending.text)[:1]}
        yes_or_no = bare and not first.isdisjoint(lang.word_class("plain_yes", "refusals"))
        answers = found.follow_up in _REPLYING or found.detail == reasons.SAID_NO or yes_or_no
        if not (answers and (theirs or bare)):
            return None
        if _is_veto(split_words(incoming.dialogue.pending.text)) and not found.instruction:
            # "No, he can't have those" is a stop, which counts whoever says it.
            asked = max(
                n for n, one in enumerate(incoming.said) if one.turn.person == incoming.awaited
            )
            stop = Resolution(
                Status.STOP, confidence=1.0, withdraws=(len(incoming.said) - 1 - asked,)
            )
            return Decision(stop, reply=reply(Reason.CANCELLED, "left_it"))
        names = [p.name for p in (scene.people if scene else ()) if p.id == incoming.awaited]
        name = "".join(names) or lang.sentence("someone_else")
        said = reply(Reason.WRONG_PERSON, "wrong_person", name=name)
        return Decision.nothing("the question was put to someone else", said)

    def _confirmation(
        self, incoming: IncomingTurn, scene: Scene | None, found: Resolution
    ) -> Decision | None:
        """Deals with a yes or a no to an instruction that was held back."""
        proposal = incoming.asked.proposal if incoming.asked else None
        if not (proposal and proposal.instruction):
            return None
        text = incoming.dialogue.pending.text
        said = [word.lower for word in split_words(text)]
        first, hedges = said[:1], lang.word_class("reservations", "refusals", "hedges")
        # "Yes, that's the one" and "yes, bring the knife" are a yes, and "yes, but" is not.
        restated = (
            found.instruction.text == proposal.text
            if found.instruction
            else not any(word in hedges or lang.is_negation(word) for word in said)
        )
        if (
            plain(text) == "yes"
            or found.follow_up in (FollowUp.AGREEMENT, FollowUp.RESUMPTION)
            or (restated and not lang.word_class("plain_yes").isdisjoint(first))
        ):
            sure = replace(proposal.instruction, confidence=1.0)
            return _given(sure, scene, proposal.turn_ids)
        refuses = not (found.instruction or lang.word_class("refusals").isdisjoint(first))
        return Decision.nothing(reasons.SAID_NO) if refuses or plain(text) == "no" else None

    def _resumption(
        self, incoming: IncomingTurn, scene: Scene | None, found: Resolution
    ) -> Decision | None:
        """Gives anew what a "wait" has cancelled."""
        if found.follow_up is not FollowUp.RESUMPTION:
            return None
        paused, lapsed = self._paused(incoming), self._has_lapsed(incoming)
        moved_on = self._pauses.orders_since(incoming) > 1
        self._pauses.end(incoming)
        if not paused:
            said = None if incoming.orders else reply(Reason.CANNOT_DO, "nothing_paused")
            return Decision.nothing("nothing is paused", said)
        if lapsed:
            late = reply(Reason.TOO_LATE, "expired")
            return Decision.nothing("the pause is older than resume_seconds", late)
        turn_ids = tuple(turn_id for order in paused for turn_id in order.turn_ids)
        decision = _given(joined(paused), scene, turn_ids)
        # A robot that sends no plan_result leaves every order open, and may have done an old one.
        recent = {one.id for one in incoming.said if one.age < 2 * self._resume_seconds}
        is_old = any(order.turn_id not in recent for order in paused[:-1])
        return _held_back(decision) if is_old or moved_on or incoming.possible_echo else decision

    def _request(self, incoming: IncomingTurn, scene: Scene | None, found: Resolution) -> Decision:
        if not found.instruction:
            # One unknown word is more likely an exclamation than a request in another language.
            is_word = (
                found.detail == NOT_ENGLISH and len(incoming.dialogue.pending.text.split()) < 2
            )
            return Decision(found, reply=None if is_word else reply_for(found.detail))
        place = len(incoming.said) - 1 - found.turns_back
        if self._is_late(incoming, found, place):
            late = reply(Reason.TOO_LATE, "expired")
            return Decision.nothing("it answers no question that is still open", late)
        corrected = self._withdraw(incoming, [found.corrects] if found.corrects else [])
        requests, dialogue = found.instruction.requests, self._dialogue(incoming, scene)
        if lacking := [request for request in requests if not self._can_do(request)]:
            sentence = "unsupported" if len(lacking) == len(requests) else "unsupported_part"
            verb = lacking[0].verb or lacking[0].action.replace("_", " ")
            cannot = reply(Reason.CANNOT_DO, sentence, verb=verb)
            decision = Decision.nothing("the robot does not have that action", cannot)
            return replace(decision, replaces=corrected)
        literal = self._vocabulary.may_be_literal(incoming.dialogue.pending.text, requests)
        if self._rewriter:
            found = self._rewriter.resolve(dialogue, scene)
        decision = Decision(found, replaces=corrected)
        if any(len({*order.stands_for} - {incoming.id_before(0)}) > 2 for order in corrected):
            decision = replace(decision, reply=reply(Reason.CANCELLED, "all_cancelled"))
        if found.status is not Status.RESOLVED or not found.instruction:
            return decision
        # The options of a question were named aloud, so choosing one is no guess.
        said = " . ".join(turn.text for turn in dialogue.turns[place:])
        hazards = (*self.hazards, *self._vocabulary.hazards)
        if question := confirmation(found.instruction, said, hazards):
            return _held_back(decision, question)
        return _held_back(decision) if literal or incoming.possible_echo else decision

    def _is_late(self, incoming: IncomingTurn, found: Resolution, place: int) -> bool:
        """Tells whether a turn answers or corrects something that is no longer in the air."""
        since = incoming.said[place:-1]
        if incoming.asked or found.follow_up is FollowUp.REPETITION:
            return False
        if incoming.said[place].age < self._question_seconds:
            return False
        known = {
            turn_id for o in (*incoming.orders, *self._paused(incoming)) for turn_id in o.turn_ids
        }
        if any(one.id in known for one in since):
            return False
        if found.follow_up is FollowUp.ANSWER or all(
            one.fate is not InstructionState.GIVEN for one in since
        ):
            return True
        # What has been done can be added to at any time, and corrected while it is talked of.
        return bool(found.corrects) and since[-1].age >= self._question_seconds

    def _can_do(self, request: ActionRequest) -> bool:
        stems = [lang.stem(word) for word in request.verb.split()]
        verbs = ([lang.stem(word) for word in action.split()] for action in self._actions)
        by_verb = request.action == "other" and any(stems[: len(v)] == v for v in verbs)
        return not self._actions or request.action in self._actions or by_verb

    def _withdraw(self, incoming: IncomingTurn, turns_back: Sequence[int]) -> tuple[Order, ...]:
        """Returns the open orders of these turns, and sees that "carry on" brings none back."""
        turn_ids = set(map(incoming.id_before, turns_back))
        self._pauses.withdraw(incoming, turn_ids, None)
        return tuple(order for order in incoming.orders if not turn_ids.isdisjoint(order.turn_ids))

    def _paused(self, incoming: IncomingTurn) -> tuple[Order, ...]:
        return self._pauses.orders(incoming)

    def _has_lapsed(self, incoming: IncomingTurn) -> bool:
        return (self._pauses.age(incoming) or 0.0) >= self._resume_seconds

    def _dialogue(self, incoming: IncomingTurn, scene: Scene | None) -> Dialogue:
        """Returns the dialogue in the scene's own names, with what became of each request."""
        known = {
            turn_id for o in (*incoming.orders, *self._paused(incoming)) for turn_id in o.turn_ids
        }
        turns, built_on = list[Turn](), True
        for turn, turn_id, _, fate in reversed(incoming.said):
            progress = {
                InstructionState.GIVEN: Progress.OVER,
                InstructionState.DECLINED: Progress.DECLINED,
            }.get(fate)
            if fate is InstructionState.PROPOSED and not built_on:
                progress = Progress.DECLINED
            if turn.speaker is Speaker.HUMAN:
                built_on = fate in (InstructionState.GIVEN, InstructionState.PROPOSED) or (
                    not turns and bool(incoming.asked)
                )
            progress = Progress.OPEN if turn_id in known else progress
            text = self._vocabulary.translated(turn.text, scene)
            turns.append(replace(turn, text=text, progress=progress))
        return Dialogue(tuple(turns[:0:-1]), turns[0])


def plainly_urgent(text: str) -> Resolution | None:
    """Returns the stop or the alert that plain words give, which waits for no model."""
    said = plain(text)
    if said == Status.STOP:
        pause = FollowUp.PAUSE if is_pause(text) else None
        return Resolution(Status.STOP, confidence=1.0, follow_up=pause)
    if said == Status.ALERT:
        return Resolution(Status.ALERT, confidence=1.0, stop=has_stop(text))
    return None


def _is_veto(words: Sequence[Word]) -> bool:
    """Tells a no that forbids or gives a reason from one that merely answers."""
    said = [word.lower for word in words if not word.is_mark]
    refusals = lang.word_class("refusals")
    reason = [word for word in said if word not in refusals | lang.word_class("answer_words")]
    return not refusals.isdisjoint(said[:1]) and (len(reason) > 1 or has_words("veto", words))


def _given(instruction: Instruction, scene: Scene | None, turn_ids: tuple[str, ...]) -> Decision:
    """Gives an instruction that was worked out earlier, if its things are still there."""
    things = (r.object_id for r in instruction.references if r.object_id and r.role != "person")
    if not all(scene and (scene.get(one) or scene.held == one) for one in things):
        return Decision.nothing(reasons.GONE)
    found = Resolution(Status.RESOLVED, instruction, None, instruction.confidence)
    return Decision(found, stands_for=turn_ids)


def _held_back(decision: Decision, question: Question | None = None) -> Decision:
    """Asks for a yes to a decision's instruction, in place of giving it."""
    found = decision.resolution
    if not found.instruction:
        return decision
    text = lang.sentence("confirm", instruction=found.instruction.text.rstrip("."))
    asking = replace(found, status=Status.CLARIFY, question=question or Question(text))
    return replace(decision, resolution=asking, confirming=True)
