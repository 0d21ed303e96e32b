"""The memory node, which stores the dialogue and passes on each human turn with its context."""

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
from rei_tocc.phrases import fixed_phrase_kind
from rei_tocc.ros.conversation_log import ConversationLog
from rei_tocc.ros.reply_publisher import ReplyPublisher


class MemoryNode(ManagedNode):
    """Receives utterances, and publishes a PendingTurn for each human one.

    On a live robot it also takes plain speech, drops echoes, attaches pointing rays to turns, turns
    skill results into robot turns, and tracks the open instructions.
    """

    settings: MemoryParameters

    def __init__(self) -> None:
        super().__init__("memory", MemoryParameters)
        settings = self.settings
        self._log = ConversationLog(
            settings.max_turns, settings.max_conversations, settings.max_age
        )
        self._spoken: Memory[tuple[str, float]] = Memory(8, 1, settings.echo_seconds or 1e-9)
        self._rays: Memory[Any] = Memory(
            8, settings.max_conversations, settings.pointing_seconds or 1e-9
        )
        self._ids: deque[str] = deque(maxlen=1024)
        self._slots: dict[int, str] = {}
        self._narrator = Narrator()
        self._pending = self.advertise(topics.for_bursts(topics.PENDING_TURN))
        self._replies = ReplyPublisher(self) if self.live else None
        # Messages that arrive together are handled in the order of these subscriptions, so a
        # question is handled before its answer.
        self.subscribe(topics.CLARIFICATION, self._on_question)
        if self.live:
            self._connect_live_topics()
        else:
            self._contexts = self.advertise(topics.DIALOGUE_CONTEXT)
        self.subscribe_with_send_time(topics.for_bursts(topics.UTTERANCE), self._on_utterance)
        self.create_service(LoadDialogue, "load_dialogue", self._load, qos_profile=self.service_qos)

    def _connect_live_topics(self) -> None:
        """Creates the topics and the service that only a live assistant has."""
        # With a longer history, a late joiner would still be sent what has been forgotten.
        latest = QoSProfile(
            depth=1, reliability=topics.STATE.reliability, durability=topics.STATE.durability
        )
        self._contexts = self.advertise(replace(topics.DIALOGUE_CONTEXT, qos=latest))
        self.subscribe(topics.RESOLVED_INSTRUCTION, self._log.open_order)
        self.subscribe(topics.for_bursts(topics.RESOLUTION), self._on_resolution)
        self.subscribe(topics.CANCEL, self._log.close_order)
        self.subscribe(topics.PLAN_RESULT, self._log.close_order)
        self.subscribe(topics.REPLY, lambda notice: self._note_spoken(notice.text))
        self.subscribe(topics.SKILL_RESULT, self._narrate)
        self.subscribe(topics.POINTING, lambda ray: self._rays.add(ray.conversation, ray))
        self.subscribe_with_send_time(topics.ROBOT_SPEECH, partial(self._on_speech, Speaker.ROBOT))
        self.subscribe_with_send_time(
            topics.for_bursts(topics.SPEECH), partial(self._on_speech, Speaker.HUMAN)
        )
        self.create_service(Trigger, "forget", self._forget_all)

    def clean_up(self) -> None:
        self._narrator = Narrator()
        self._spoken.load("", [])
        for conversation in dict.fromkeys([*self._log.turns.conversations, ""]):
            self._replace(conversation, [])

    def tick(self) -> None:
        super().tick()
        self._spoken.expire()
        self._rays.expire()
        for conversation in self._log.expire():
            self._publish(conversation)

    def _on_speech(self, speaker: Speaker, text: Any, sent_at: float) -> None:
        self._on_utterance(convert.turn_to_msg(Turn(speaker, text.data)), sent_at)

    def _on_utterance(self, utterance: Any, sent_at: float) -> None:
        """Checks an utterance, stores it, and passes it on if a person spoke it."""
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
            self._log.turns.add(utterance.conversation, utterance)
        elif self.live and fixed_phrase_kind(utterance.text) == "forget":
            self._log.replace(utterance.conversation, [])
        else:
            self._publish_pending(utterance, age, echo)
        self._publish(utterance.conversation)

    def _take_slot(self, utterance: Any) -> None:
        """Forgets the previous episode of this utterance's slot in a concurrent bench run.

        Otherwise finished episodes could push a slow one out of the memory.
        """
        slot, conversation = slot_of(utterance, self.concurrency), utterance.conversation
        if (last := self._slots.get(slot, conversation)) != conversation:
            self._log.replace(last, [])
        self._slots[slot] = conversation

    def _publish_pending(self, utterance: Any, age: float, echo: Echo) -> None:
        """Stores a human turn and publishes its PendingTurn. `age` is in seconds."""
        conversation = utterance.conversation
        self._add_pointing(utterance)
        person = messages.turn_from_msg(utterance).person
        question = self._log.open_question(conversation, messages.seconds(self.now()), person)
        if question:
            self._log.add_question_as_turn(question[0])
        context = self._log.turns.turns(conversation)
        self._log.turns.add(conversation, utterance)
        extras = convert.extras(SAID_AT, [repr(time.time() - age)] if self.live else [])
        self._pending.publish(
            PendingTurn(
                stamp=self.now(),
                conversation=conversation,
                turn=utterance,
                context=context,
                context_revision=self._log.turns.revision,
                open_question=question,
                open_instructions=self._log.orders(conversation),
                extras=extras + convert.extras(POSSIBLE_ECHO, ["true"] if echo else []),
            )
        )

    def _add_pointing(self, utterance: Any) -> None:
        """Gives a turn its speaker's latest ray, unless it has one. Each ray is used once."""
        turn, rays = messages.turn_from_msg(utterance), self._rays.turns(utterance.conversation)
        matching = [
            ray for ray in rays if "" in (ray.person, turn.person) or ray.person == turn.person
        ]
        if matching and not turn.pointing:
            points = (
                Point(end.x, end.y, end.z) for end in (matching[-1].origin, matching[-1].toward)
            )
            utterance.extras = [*utterance.extras, convert.ray_to_extra(Ray(*points))]
        self._rays.remove(utterance.conversation, lambda ray: ray in matching)

    def _admit(self, utterance: Any) -> Echo:
        """Returns whether a turn may be an echo, or raises `InputError` if it must be dropped."""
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
        """Validates an utterance, stamps it, and fills in a missing id or speaker."""
        if not utterance.text.strip():
            raise InputError("its text is empty")
        if len(utterance.text) > MAX_TURN_LENGTH:
            raise InputError(f"it is longer than the limit of {MAX_TURN_LENGTH} characters")
        try:
            utterance.speaker = messages.turn_from_msg(utterance).speaker.value
        except ValueError:
            raise InputError("its speaker is neither human nor robot") from None
        utterance.id, utterance.stamp = utterance.id or uuid.uuid4().hex, self.now()

    def _reply(self, notice: Reply | None, utterance: Any) -> None:
        if notice and self._replies and utterance.speaker.strip().lower() != Speaker.ROBOT:
            self._replies.say(notice, utterance)

    def _narrate(self, result: Any) -> None:
        known = self.active and result.skill.action in set(Action)
        if known and (sentence := self._narrator.narrate(messages.result_from_msg(result))):
            turn = Turn(Speaker.ROBOT, sentence[:MAX_TURN_LENGTH], objects=self._narrator.handled)
            utterance = convert.turn_to_msg(turn, conversation=result.conversation)
            self._normalise(utterance)
            self._log.turns.add(result.conversation, utterance)
            self._publish(result.conversation)

    def _note_spoken(self, text: str) -> None:
        """Remembers a text that the robot says, in order to detect its echo."""
        self._spoken.add("", (text, time.monotonic()))

    def _on_question(self, question: Any) -> None:
        self._note_spoken(question.question)
        if self._log.add_question(question, messages.seconds(self.now())):
            self._publish(question.conversation)

    def _on_resolution(self, resolution: Any) -> None:
        if self._log.add_resolution(resolution):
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
        response.revision = self._log.turns.revision
        return response

    def _forget_all(self, _: Any, response: Any) -> Any:
        self.clean_up()
        response.success = True
        return response

    def _replace(self, conversation: str, turns: list[Any]) -> None:
        self._log.replace(conversation, turns)
        self._publish(conversation)

    def _publish(self, conversation: str) -> None:
        now = self.now()
        self._contexts.publish(
            DialogueContext(
                stamp=now,
                conversation=conversation,
                revision=self._log.turns.revision,
                turns=self._log.turns.turns(conversation),
                open_question=self._log.open_question(conversation, messages.seconds(now)),
                open_instructions=self._log.orders(conversation),
            )
        )


def main() -> None:
    """Runs the node until it is stopped."""
    run_node(MemoryNode)


if __name__ == "__main__":
    main()
