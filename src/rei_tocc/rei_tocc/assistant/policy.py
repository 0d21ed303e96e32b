"""Decides what the live assistant does about a turn, given what the robot is doing."""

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
from rei_tocc.assistant.incoming_turn import IncomingTurn, InstructionState, OpenInstruction
from rei_tocc.assistant.pauses import Pauses, joined
from rei_tocc.assistant.plugin_questions import PluginQuestions, is_clear_answer
from rei_tocc.assistant.replies import Reason, reply, reply_for
from rei_tocc.assistant.vocabulary import Vocabulary
from rei_tocc.defaults import NOT_ENGLISH
from rei_tocc.parse.words import Word, split_words
from rei_tocc.phrases import fixed_phrase_kind, has_stop, is_pause, matches_pattern
from rei_tocc.protocol import Resolver
from rei_tocc.session import reasons
from rei_tocc.session.spoken_questions import aloud

QUESTION_SECONDS = 30.0
RESUME_SECONDS = 120.0
_REPLYING = (FollowUp.ANSWER, FollowUp.AGREEMENT, FollowUp.AMENDMENT)


class DialoguePolicy:
    """Turns a resolver's result into a `Decision` about what to publish.

    Call `interpret` for each turn, and pass its result to `decide`. Each turn brings its own
    context, so the only state kept here is what a "wait" has paused, and which questions came from
    `rewriter`.

    - `resolver` works out what kind of turn it is and what it asks for.
    - `hazards` are the words that make a guess risky. The attribute may be set at any time.
    - `question_seconds` is how long a question can be answered.
    - `rewriter`, if given, is a second resolver that writes the instruction's text. It also gets
      the answers to its own questions.
    - `resume_seconds` is how long "carry on" works after "wait".
    - `actions` are the actions that the robot has. If it is empty, all are allowed.
    - `vocabulary` has the household's own names and hazards.
    """

    def __init__(
        self,
        resolver: Resolver,
        hazards: Sequence[str],
        question_seconds: float = QUESTION_SECONDS,
        rewriter: Resolver | None = None,
        *,
        resume_seconds: float = RESUME_SECONDS,
        actions: Sequence[str] = (),
        vocabulary: Vocabulary | None = None,
    ) -> None:
        self._resolver, self.hazards, self._rewriter = resolver, hazards, rewriter
        self._question_seconds, self._resume_seconds = question_seconds, resume_seconds
        self._actions, self._vocabulary = actions, vocabulary or Vocabulary()
        self._pauses, self._plugin_questions = Pauses(), PluginQuestions()

    def interpret(self, incoming: IncomingTurn, scene: Scene | None) -> Resolution:
        """Resolves the turn without changing any state. That is enough to recognise a stop."""
        if urgent := plainly_urgent(incoming.dialogue.pending.text):
            return urgent
        dialogue = self._dialogue(incoming, scene)
        if dialogue.pending.text != incoming.dialogue.pending.text:
            # Look for an alert in the original words, because translating "I've broken my teeth" to
            # "the denture box" would hide it.
            as_said = self._resolver.resolve(Dialogue((), incoming.dialogue.pending), None)
            if as_said.status is Status.ALERT:
                return as_said
        if self._rewriter:
            dialogue = self._plugin_questions.with_answers_spelt_out(incoming, dialogue)
        resolution = self._resolver.resolve(dialogue, scene)
        # While a question is open, a "no" answers it and is no objection to an instruction.
        answers = resolution.detail == reasons.OBJECTION and (
            incoming.asked or incoming.awaited_person
        )
        return Resolution(Status.NO_REQUEST) if answers else resolution

    def may_be_urgent(self, text: str) -> bool:
        """Returns, at little cost, whether a text may be a stop or a call for help."""
        return self._resolver.may_be_urgent(Turn(Speaker.HUMAN, text))

    def screen(self, incoming: IncomingTurn, scene: Scene | None) -> Decision | None:
        """Checks a turn only for a stop, a call for help or the cancelling part of a correction.

        This is for a turn that may start nothing, such as one that was refused. Returns None if it
        has none of these.
        """
        if not self._resolver.may_be_urgent(incoming.dialogue.pending):
            return None
        resolution = self.interpret(incoming, scene)
        if resolution.status in (Status.STOP, Status.ALERT):
            return self._stop(incoming, resolution)
        corrected = self._withdraw(incoming, [resolution.corrects] if resolution.corrects else [])
        return Decision(Resolution(Status.NO_REQUEST), replaces=corrected) if corrected else None

    def find_stop(self, incoming: IncomingTurn, scene: Scene | None) -> Decision | None:
        """Returns the decision for a turn that cancels everything, and None for any other.

        Unlike `decide`, this may be called for a turn while earlier ones still wait.
        """
        if not self._resolver.may_be_urgent(incoming.dialogue.pending):
            return None
        resolution = self.interpret(incoming, scene)
        return self._stop(incoming, resolution) if Decision(resolution).cancels_all else None

    def decide(
        self, incoming: IncomingTurn, scene: Scene | None, resolution: Resolution
    ) -> Decision:
        """Decides what to publish, given the result of `interpret`. Turns must come in order."""
        if resolution.status in (Status.STOP, Status.ALERT):
            return self._stop(incoming, resolution)
        decision = (
            self._from_bystander(incoming, scene, resolution)
            or self._confirmation(incoming, scene, resolution)
            or self._resumption(incoming, scene, resolution)
            or self._request(incoming, scene, resolution)
        )
        resolution = decision.resolution
        if resolution.status is Status.RESOLVED:
            self._pauses.withdraw(incoming, (), resolution.instruction)
        question = resolution.question and replace(
            resolution.question, text=aloud(resolution.question.text)
        )
        return replace(decision, resolution=replace(resolution, question=question))

    def _stop(self, incoming: IncomingTurn, resolution: Resolution) -> Decision:
        """Handles a stop or an alert, which cancels either everything or what it forbids."""
        if not resolution.withdraws:
            if resolution.follow_up is FollowUp.PAUSE:
                # A second "wait" prolongs a pause, unless the robot has gone on to something else.
                goes_on = not (self._has_lapsed(incoming) or self._pauses.orders_since(incoming))
                self._pauses.begin(incoming, self._paused(incoming) if goes_on else ())
            else:
                self._pauses.end(incoming)
            # Whoever was asked a question is told that someone else has called it off.
            words = split_words(incoming.dialogue.pending.text)
            overrules = (
                incoming.awaited_person and resolution.status is Status.STOP and _is_veto(words)
            )
            return Decision(
                resolution, reply=reply(Reason.CANCELLED, "left_it") if overrules else None
            )
        forbidden = self._withdraw(incoming, resolution.withdraws)
        several = any(o.instruction and len(o.instruction.requests) > 1 for o in forbidden)
        notice = reply(Reason.CANCELLED, "all_cancelled") if several else None
        return Decision(
            resolution, replaces=forbidden, reply=reply_for(resolution.detail) or notice
        )

    def _from_bystander(
        self, incoming: IncomingTurn, scene: Scene | None, resolution: Resolution
    ) -> Decision | None:
        """Rejects an answer to a question that someone else was asked."""
        if not incoming.awaited_person:
            return None
        theirs = incoming.records[-1 - resolution.turns_back].turn.person == incoming.awaited_person
        bare = (
            fixed_phrase_kind(incoming.dialogue.pending.text) in ("yes", "no")
            or not resolution.instruction
        )
        first = {word.lower for word in split_words(incoming.dialogue.pending.text)[:1]}
        yes_or_no = bare and not first.isdisjoint(lang.word_class("plain_yes", "refusals"))
        answers = (
            resolution.follow_up in _REPLYING or resolution.detail == reasons.SAID_NO or yes_or_no
        )
        if not (answers and (theirs or bare)):
            return None
        if _is_veto(split_words(incoming.dialogue.pending.text)) and not resolution.instruction:
            # "No, he can't have those" is a stop, which counts whoever says it.
            asked = max(
                n
                for n, one in enumerate(incoming.records)
                if one.turn.person == incoming.awaited_person
            )
            stop = Resolution(
                Status.STOP, confidence=1.0, withdraws=(len(incoming.records) - 1 - asked,)
            )
            return Decision(stop, reply=reply(Reason.CANCELLED, "left_it"))
        names = [p.name for p in (scene.people if scene else ()) if p.id == incoming.awaited_person]
        name = "".join(names) or lang.sentence("someone_else")
        notice = reply(Reason.WRONG_PERSON, "wrong_person", name=name)
        return Decision.nothing("the question was put to someone else", notice)

    def _confirmation(
        self, incoming: IncomingTurn, scene: Scene | None, resolution: Resolution
    ) -> Decision | None:
        """Handles a yes or a no to an instruction that was held back for confirmation."""
        proposal = incoming.asked.proposal if incoming.asked else None
        if not (proposal and proposal.instruction):
            return None
        text = incoming.dialogue.pending.text
        words = [word.lower for word in split_words(text)]
        first, hedges = words[:1], lang.word_class("reservations", "refusals", "hedges")
        # "Yes, that's the one" and "yes, bring the knife" confirm, but "yes, but ..." does not.
        restated = (
            resolution.instruction.text == proposal.text
            if resolution.instruction
            else not any(word in hedges or lang.is_negation(word) for word in words)
        )
        if (
            fixed_phrase_kind(text) == "yes"
            or resolution.follow_up in (FollowUp.AGREEMENT, FollowUp.RESUMPTION)
            or (restated and not lang.word_class("plain_yes").isdisjoint(first))
        ):
            confirmed = replace(proposal.instruction, confidence=1.0)
            return _reissue(confirmed, scene, proposal.turn_ids)
        refuses = not (resolution.instruction or lang.word_class("refusals").isdisjoint(first))
        return (
            Decision.nothing(reasons.SAID_NO)
            if refuses or fixed_phrase_kind(text) == "no"
            else None
        )

    def _resumption(
        self, incoming: IncomingTurn, scene: Scene | None, resolution: Resolution
    ) -> Decision | None:
        """Handles "carry on" by publishing again what "wait" has cancelled."""
        if resolution.follow_up is not FollowUp.RESUMPTION:
            return None
        paused, lapsed = self._paused(incoming), self._has_lapsed(incoming)
        moved_on = self._pauses.orders_since(incoming) > 1
        self._pauses.end(incoming)
        if not paused:
            notice = None if incoming.orders else reply(Reason.CANNOT_DO, "nothing_paused")
            return Decision.nothing("nothing is paused", notice)
        if lapsed:
            late = reply(Reason.TOO_LATE, "expired")
            return Decision.nothing("the pause is older than resume_seconds", late)
        turn_ids = tuple(turn_id for order in paused for turn_id in order.turn_ids)
        decision = _reissue(joined(paused), scene, turn_ids)
        # If a robot sends no plan_result, all its instructions stay open. It may have finished an
        # old one long ago, so resuming that needs a confirmation.
        recent = {one.id for one in incoming.records if one.age < 2 * self._resume_seconds}
        is_old = any(order.turn_id not in recent for order in paused[:-1])
        return (
            _ask_to_confirm(decision) if is_old or moved_on or incoming.possible_echo else decision
        )

    def _request(
        self, incoming: IncomingTurn, scene: Scene | None, resolution: Resolution
    ) -> Decision:
        """Handles any other turn. A request is checked for lateness, ability and hazards."""
        answered = self._plugin_questions.request_answered(incoming, resolution)
        if not resolution.instruction and answered is None:
            # One unknown word is more likely an exclamation than a request in another language.
            is_word = (
                resolution.detail == NOT_ENGLISH and len(incoming.dialogue.pending.text.split()) < 2
            )
            return Decision(resolution, reply=None if is_word else reply_for(resolution.detail))
        place = len(incoming.records) - 1 - resolution.turns_back if answered is None else answered
        if self._is_late(incoming, resolution, place):
            late = reply(Reason.TOO_LATE, "expired")
            return Decision.nothing("it answers no question that is still open", late)
        corrected = self._withdraw(incoming, [resolution.corrects] if resolution.corrects else [])
        if refusal := self._unsupported(resolution):
            return replace(refusal, replaces=corrected)
        text, dialogue = incoming.dialogue.pending.text, self._dialogue(incoming, scene)
        doubtful = self._vocabulary.may_be_literal(text, _requests(resolution))
        # The options of a question were named aloud, so choosing one is no guess.
        turns, stands_for = dialogue.turns[place:], tuple[str, ...]()
        if answered is not None and incoming.asked:
            # A plug-in may take small talk for an answer, or pick an option that nobody chose.
            doubtful = doubtful or not is_clear_answer(text, incoming.asked.question, resolution)
            turns = tuple(turn for turn in turns if turn.speaker is Speaker.HUMAN)
            stands_for = (incoming.records[place].id,)
        if self._rewriter:
            resolution = self._rewriter.resolve(dialogue, scene)
            if answered is not None and (refusal := self._unsupported(resolution)):
                return replace(refusal, replaces=corrected)
            if resolution.question:
                self._plugin_questions.add(incoming, place)
        decision = Decision(resolution, replaces=corrected, stands_for=stands_for)
        if any(len({*order.stands_for} - {incoming.id_before(0)}) > 2 for order in corrected):
            decision = replace(decision, reply=reply(Reason.CANCELLED, "all_cancelled"))
        if resolution.status is not Status.RESOLVED or not resolution.instruction:
            return decision
        said = " . ".join(turn.text for turn in turns)
        hazards = (*self.hazards, *self._vocabulary.hazards)
        if question := confirmation(resolution.instruction, said, hazards):
            return _ask_to_confirm(decision, question)
        return _ask_to_confirm(decision) if doubtful or incoming.possible_echo else decision

    def _unsupported(self, resolution: Resolution) -> Decision | None:
        """Returns a refusal if the instruction needs an action that the robot does not have."""
        requests = _requests(resolution)
        if not (lacking := [request for request in requests if not self._can_do(request)]):
            return None
        sentence = "unsupported" if len(lacking) == len(requests) else "unsupported_part"
        verb = lacking[0].verb or lacking[0].action.replace("_", " ")
        cannot = reply(Reason.CANNOT_DO, sentence, verb=verb)
        return Decision.nothing("the robot does not have that action", cannot)

    def _is_late(self, incoming: IncomingTurn, resolution: Resolution, place: int) -> bool:
        """Returns whether a turn answers or corrects something from too long ago.

        `place` is the index of the turn that began the request.
        """
        since = incoming.records[place:-1]
        if incoming.asked or resolution.follow_up is FollowUp.REPETITION:
            return False
        if incoming.records[place].age < self._question_seconds:
            return False
        known = {
            turn_id for o in (*incoming.orders, *self._paused(incoming)) for turn_id in o.turn_ids
        }
        if any(one.id in known for one in since):
            return False
        if resolution.follow_up is FollowUp.ANSWER or all(
            one.state is not InstructionState.GIVEN for one in since
        ):
            return True
        # A finished instruction can be added to at any time, but it can be corrected only while the
        # conversation is still going on.
        return bool(resolution.corrects) and since[-1].age >= self._question_seconds

    def _can_do(self, request: ActionRequest) -> bool:
        stems = [lang.stem(word) for word in request.verb.split()]
        verbs = ([lang.stem(word) for word in action.split()] for action in self._actions)
        by_verb = request.action == "other" and any(stems[: len(v)] == v for v in verbs)
        return not self._actions or request.action in self._actions or by_verb

    def _withdraw(
        self, incoming: IncomingTurn, turns_back: Sequence[int]
    ) -> tuple[OpenInstruction, ...]:
        """Returns the open instructions of these turns, and keeps "carry on" from resuming them."""
        turn_ids = set(map(incoming.id_before, turns_back))
        self._pauses.withdraw(incoming, turn_ids, None)
        return tuple(order for order in incoming.orders if not turn_ids.isdisjoint(order.turn_ids))

    def _paused(self, incoming: IncomingTurn) -> tuple[OpenInstruction, ...]:
        return self._pauses.orders(incoming)

    def _has_lapsed(self, incoming: IncomingTurn) -> bool:
        return (self._pauses.age(incoming) or 0.0) >= self._resume_seconds

    def _dialogue(self, incoming: IncomingTurn, scene: Scene | None) -> Dialogue:
        """Returns the dialogue for the resolver, with household names translated.

        Each turn also gets its `progress`. A proposal counts as declined unless the next human turn
        built on it.
        """
        known = {
            turn_id for o in (*incoming.orders, *self._paused(incoming)) for turn_id in o.turn_ids
        }
        turns, built_on = list[Turn](), True
        for turn, turn_id, _, state in reversed(incoming.records):
            progress = {
                InstructionState.GIVEN: Progress.OVER,
                InstructionState.DECLINED: Progress.DECLINED,
            }.get(state)
            if state is InstructionState.PROPOSED and not built_on:
                progress = Progress.DECLINED
            if turn.speaker is Speaker.HUMAN:
                built_on = state in (InstructionState.GIVEN, InstructionState.PROPOSED) or (
                    not turns and bool(incoming.asked)
                )
            progress = Progress.OPEN if turn_id in known else progress
            text = self._vocabulary.translated(turn.text, scene)
            turns.append(replace(turn, text=text, progress=progress))
        return Dialogue(tuple(turns[:0:-1]), turns[0])


def plainly_urgent(text: str) -> Resolution | None:
    """Returns a stop or an alert if a fixed phrase such as "stop" gives one, without any model."""
    kind = fixed_phrase_kind(text)
    if kind == Status.STOP:
        pause = FollowUp.PAUSE if is_pause(text) else None
        return Resolution(Status.STOP, confidence=1.0, follow_up=pause)
    if kind == Status.ALERT:
        return Resolution(Status.ALERT, confidence=1.0, stop=has_stop(text))
    return None


def _requests(resolution: Resolution) -> tuple[ActionRequest, ...]:
    return resolution.instruction.requests if resolution.instruction else ()


def _is_veto(words: Sequence[Word]) -> bool:
    """Returns whether a "no" forbids something or gives a reason, and is not a mere answer."""
    texts = [word.lower for word in words if not word.is_mark]
    refusals = lang.word_class("refusals")
    reason = [word for word in texts if word not in refusals | lang.word_class("answer_words")]
    return not refusals.isdisjoint(texts[:1]) and (
        len(reason) > 1 or matches_pattern("veto", words)
    )


def _reissue(instruction: Instruction, scene: Scene | None, turn_ids: tuple[str, ...]) -> Decision:
    """Returns a decision to publish an earlier instruction, unless one of its objects has gone."""
    things = (r.object_id for r in instruction.references if r.object_id and r.role != "person")
    if not all(scene and (scene.get(one) or scene.held == one) for one in things):
        return Decision.nothing(reasons.GONE)
    resolution = Resolution(Status.RESOLVED, instruction, None, instruction.confidence)
    return Decision(resolution, stands_for=turn_ids)


def _ask_to_confirm(decision: Decision, question: Question | None = None) -> Decision:
    """Changes a decision so that it asks the person to confirm its instruction first."""
    resolution = decision.resolution
    if not resolution.instruction:
        return decision
    text = lang.sentence("confirm", instruction=resolution.instruction.text.rstrip("."))
    asking = replace(resolution, status=Status.CLARIFY, question=question or Question(text))
    return replace(decision, resolution=asking, confirming=True)
