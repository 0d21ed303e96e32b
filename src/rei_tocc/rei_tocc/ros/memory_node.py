"""The memory node: keeps what was said and done, and hands each human turn on with its context."""

import time
import uuid
from collections import deque
from dataclasses import replace
from functools import partial
from typing import Any

from rclpy.qos import QoSProfile
from std_srvs.srv import Trigger

from rei_core import MAX_TURN_LENGTH, Action, InputError, Point, Ray, Speaker, Turn, messages
from rei_core.ros import ManagedNode, convert, run_node, topics
from rei_core.runtime import slot_of
from rei_interfaces.msg import DialogueContext, PendingTurn
from rei_interfaces.srv import LoadDialogue
from rei_tocc import Memory
from rei_tocc.assistant.decision import INACTIVE
from rei_tocc.assistant.echo import Echo, find_echo
from rei_tocc.assistant.incoming_turn import POSSIBLE_ECHO, SAID_AT, STATE_KEY, InstructionState
from rei_tocc.assistant.narration import Narrator
from rei_tocc.assistant.parameters import MemoryParameters
from rei_tocc.assistant.replies import Reason, Reply, reply
from rei_tocc.assistant.speech_filter import age_of, shortened
from rei_tocc.phrases import plain
from rei_tocc.ros.conversation_log import ConversationLog
from rei_tocc.ros.reply_publisher import ReplyPublisher


class MemoryNode(ManagedNode):
    settings: MemoryParameters

    def __init__(self) -> None:
        super().__init__("memory", MemoryParameters)
        own = self.settings
        self._ledger = ConversationLog(own.max_turns, own.max_conversations, own.max_age)
        self._spoken: Memory[tuple[str, float]] = Memory(8, 1, own.echo_seconds or 1e-9)
        self._rays: Memory[Any] = Memory(8, own.max_conversations, own.pointing_seconds or 1e-9)
        self._ids: deque[str] = deque(maxlen=1024)
        self._slots: dict[int, str] = {}
        self._narrator = Narrator()
        self._pending = self.send(topics.for_bursts(topics.PENDING_TURN))
        self._replier = ReplyPublisher(self) if self.live else None
        # Messages that arrive together are taken in this order: a question before its answer.
        self.hear(topics.CLARIFICATION, self._note_question)
        if self.live:
            self._wire_for_a_robot()
        else:
            self._contexts = self.send(topics.DIALOGUE_CONTEXT)
        self.hear_dated(topics.for_bursts(topics.UTTERANCE), self._hear)
        self.create_service(LoadDialogue, "load_dialogue", self._load, qos_profile=self.service_qos)

    def _wire_for_a_robot(self) -> None:
        # With a longer history, a late joiner would still be sent what has been forgotten.
        latest = QoSProfile(
            depth=1, reliability=topics.STATE.reliability, durability=topics.STATE.durability
        )
        self._contexts = self.send(replace(topics.DIALOGUE_CONTEXT, qos=latest))
        self.hear(topics.RESOLVED_INSTRUCTION, self._ledger.open_order)
        self.hear(topics.for_bursts(topics.RESOLUTION), self._note_resolution)
        self.hear(topics.CANCEL, self._ledger.close_order)
        self.hear(topics.PLAN_RESULT, self._ledger.close_order)
        self.hear(topics.REPLY, lambda said: self._note_spoken(said.text))
        self.hear(topics.SKILL_RESULT, self._narrate)
        self.hear(topics.POINTING, lambda ray: self._rays.add(ray.conversation, ray))
        self.hear_dated(topics.ROBOT_SPEECH, partial(self._hear_text, Speaker.ROBOT))
        self.hear_dated(topics.for_bursts(topics.SPEECH), partial(self._hear_text, Speaker.HUMAN))
        self.create_service(Trigger, "forget", self._forget_all)

    def clean_up(self) -> None:
        self._narrator = Narrator()
        self._spoken.load("", [])
        for conversation in dict.fromkeys([*self._ledger.turns.conversations, ""]):
            self._replace(conversation, [])

    def tick(self) -> None:
        super().tick()
        self._spoken.expire()
        self._rays.expire()
        for conversation in self._ledger.expire():
            self._publish(conversation)

    def _hear_text(self, speaker: Speaker, text: Any, sent_at: float) -> None:
        self._hear(convert.turn_to_msg(Turn(speaker, text.data)), sent_at)

    def _hear(self, utterance: Any, sent_at: float) -> None:
        stamped = age_of(messages.seconds(utterance.stamp), messages.seconds(self.now()))
        age = max(stamped, age_of(sent_at, time.time()))
        try:
            echo = self._admit(utterance)
        except InputError as error:
            self.drop(str(error))
            return
        self.count("turns")
        if self.concurrency > 1:
            self._take_slot(utterance)
        if self.settings.log_speech:
            self.get_logger().info(f"{utterance.speaker}: {utterance.text!r}")
        if utterance.speaker == Speaker.ROBOT:
            self._note_spoken(utterance.text)
            self._ledger.turns.add(utterance.conversation, utterance)
        elif self.live and plain(utterance.text) == "forget":
            self._ledger.replace(utterance.conversation, [])
        else:
            self._hand_on(utterance, age, echo)
        self._publish(utterance.conversation)

    def _take_slot(self, utterance: Any) -> None:
        """Forgets the slot's last episode, so that finished ones never crowd out a slow one."""
        slot, conversation = slot_of(utterance, self.concurrency), utterance.conversation
        if (last := self._slots.get(slot, conversation)) != conversation:
            self._ledger.replace(last, [])
        self._slots[slot] = conversation

    def _hand_on(self, utterance: Any, age: float, echo: Echo) -> None:
        conversation = utterance.conversation
        self._add_pointing(utterance)
        person = messages.turn_from_msg(utterance).person
        question = self._ledger.open_question(conversation, messages.seconds(self.now()), person)
        if question:
            self._ledger.note_as_said(question[0])
        context = self._ledger.turns.turns(conversation)
        self._ledger.turns.add(conversation, utterance)
        extras = convert.extras(SAID_AT, [repr(time.time() - age)] if self.live else [])
        self._pending.publish(
            PendingTurn(
                stamp=self.now(),
                conversation=conversation,
                turn=utterance,
                context=context,
                context_revision=self._ledger.turns.revision,
                open_question=question,
                open_instructions=self._ledger.orders(conversation),
                extras=extras + convert.extras(POSSIBLE_ECHO, ["true"] if echo else []),
            )
        )

    def _add_pointing(self, utterance: Any) -> None:
        """Gives a turn its speaker's latest ray, unless it has its own. A ray serves one turn."""
        turn, rays = messages.turn_from_msg(utterance), self._rays.turns(utterance.conversation)
        own = [ray for ray in rays if "" in (ray.person, turn.person) or ray.person == turn.person]
        if own and not turn.pointing:
            ends = (Point(end.x, end.y, end.z) for end in (own[-1].origin, own[-1].toward))
            utterance.extras = [*utterance.extras, convert.ray_to_extra(Ray(*ends))]
        self._rays.remove(utterance.conversation, lambda ray: ray in own)

    def _admit(self, utterance: Any) -> Echo:
        """Raises if a turn is to go no further. It returns whether the turn may be an echo."""
        utterance.text = shortened(utterance.text) if self.live else utterance.text
        try:
            self._normalise(utterance)
        except InputError:
            if len(utterance.text.strip()) > MAX_TURN_LENGTH:
                self._reply(reply(Reason.NOT_UNDERSTOOD, "too_long"), utterance)
            raise
        if utterance.id in self._ids:
            raise InputError("its id has been heard before")
        self._ids.append(utterance.id)
        echo, now = Echo.NO, time.monotonic()
        if self.live and utterance.speaker == Speaker.HUMAN:
            echo = find_echo(utterance.text, ((t, now - at) for t, at in self._spoken.turns("")))
        if echo is Echo.CERTAIN:
            raise InputError("it is the robot's own words")
        if not self.active:
            self._reply(INACTIVE.reply, utterance)
            raise InputError(INACTIVE.detail)
        return echo

    def _normalise(self, utterance: Any) -> None:
        """Stamps it, and gives it an id and a speaker if it has none. Raises if it is unfit."""
        if not utterance.text.strip():
            raise InputError("its text is empty")
        if len(utterance.text) > MAX_TURN_LENGTH:
            raise InputError(f"it is longer than the limit of {MAX_TURN_LENGTH} characters")
        try:
            utterance.speaker = messages.turn_from_msg(utterance).speaker.value
        except ValueError:
            raise InputError("its speaker is neither human nor robot") from None
        utterance.id, utterance.stamp = utterance.id or uuid.uuid4().hex, self.now()

    def _reply(self, said: Reply | None, utterance: Any) -> None:
        if said and self._replier and utterance.speaker.strip().lower() != Speaker.ROBOT:
            self._replier.say(said, utterance)

    def _narrate(self, result: Any) -> None:
        known = self.active and result.skill.action in set(Action)
        if known and (told := self._narrator.tell(messages.result_from_msg(result))):
            turn = Turn(Speaker.ROBOT, told[:MAX_TURN_LENGTH], objects=self._narrator.handled)
            utterance = convert.turn_to_msg(turn, conversation=result.conversation)
            self._normalise(utterance)
            self._ledger.turns.add(result.conversation, utterance)
            self._publish(result.conversation)

    def _note_spoken(self, text: str) -> None:
        self._spoken.add("", (text, time.monotonic()))

    def _note_question(self, question: Any) -> None:
        self._note_spoken(question.question)
        if self._ledger.ask(question, messages.seconds(self.now())):
            self._publish(question.conversation)

    def _note_resolution(self, resolution: Any) -> None:
        if self._ledger.note(resolution):
            self._publish(resolution.conversation)

    def _load(self, request: Any, response: Any) -> Any:
        try:
            for turn in request.turns:
                turn.conversation = request.conversation
                self._normalise(turn)
                turn.extras += convert.extras(
                    STATE_KEY, [InstructionState.OTHER.value] if self.live else []
                )
        except InputError as error:
            response.error_msg = str(error)
            return response
        self._replace(request.conversation, request.turns)
        response.revision = self._ledger.turns.revision
        return response

    def _forget_all(self, _: Any, response: Any) -> Any:
        self.clean_up()
        response.success = True
        return response

    def _replace(self, conversation: str, turns: list[Any]) -> None:
        self._ledger.replace(conversation, turns)
        self._publish(conversation)

    def _publish(self, conversation: str) -> None:
        now = self.now()
        self._contexts.publish(
            DialogueContext(
                stamp=now,
                conversation=conversation,
                revision=self._ledger.turns.revision,
                turns=self._ledger.turns.turns(conversation),
                open_question=self._ledger.open_question(conversation, messages.seconds(now)),
                open_instructions=self._ledger.orders(conversation),
            )
        )


def main() -> None:
    run_node(MemoryNode)


if __name__ == "__main__":
    main()
