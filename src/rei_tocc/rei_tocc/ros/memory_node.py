"""The memory node: keeps what was said and done, and hands each human turn on with its context."""

import uuid
from collections import deque
from dataclasses import replace
from functools import partial
from typing import Any

from rclpy.qos import QoSProfile
from std_srvs.srv import Trigger

from rei_core import (
    MAX_TURN_LENGTH,
    Action,
    InputError,
    Point,
    Ray,
    Speaker,
    Turn,
    messages,
)
from rei_core.ros import convert, topics
from rei_core.ros.managed import ManagedNode
from rei_core.ros.node import run_node
from rei_interfaces.msg import DialogueContext, PendingTurn
from rei_interfaces.srv import LoadDialogue
from rei_tocc import Memory
from rei_tocc.assistant.echo import is_echo
from rei_tocc.assistant.heard import is_open
from rei_tocc.assistant.narration import Narrator
from rei_tocc.assistant.parameters import MemoryParameters
from rei_tocc.phrases import plain

_OPEN_INSTRUCTIONS = 8


class MemoryNode(ManagedNode):
    settings: MemoryParameters

    def __init__(self) -> None:
        super().__init__("memory", MemoryParameters)
        turns, age = self.settings.max_turns, self.settings.max_age
        count = self.settings.max_conversations
        echo, pointing = self.settings.echo_seconds, self.settings.pointing_seconds
        self._memory: Memory[Any] = Memory(turns, count, age)
        self._questions: Memory[Any] = Memory(1, count, age)
        self._orders: Memory[Any] = Memory(_OPEN_INSTRUCTIONS, count, age)
        self._spoken: Memory[str] = Memory(8, 1, echo or 1e-9)
        self._rays: Memory[Any] = Memory(8, count, pointing or 1e-9)
        self._ids: deque[str] = deque(maxlen=1024)
        self._narrator = Narrator()
        self._pending = self.send(topics.PENDING_TURN)
        # Messages that arrive together are taken in this order: a question before its answer.
        self.hear(topics.CLARIFICATION, self._note_question)
        if self.live:
            self._wire_for_a_robot()
        else:
            self._contexts = self.send(topics.DIALOGUE_CONTEXT)
        self.hear(topics.UTTERANCE, self._hear)
        self.create_service(LoadDialogue, "load_dialogue", self._load)

    def _wire_for_a_robot(self) -> None:
        # With a longer history, a late joiner would still be sent what has been forgotten.
        latest = QoSProfile(
            depth=1, reliability=topics.STATE.reliability, durability=topics.STATE.durability
        )
        self._contexts = self.send(replace(topics.DIALOGUE_CONTEXT, qos=latest))
        self.hear(topics.RESOLVED_INSTRUCTION, lambda m: self._orders.add(m.conversation, m))
        self.hear(topics.CANCEL, self._close_order)
        self.hear(topics.PLAN_RESULT, self._close_order)
        self.hear(topics.SKILL_RESULT, self._narrate)
        self.hear(topics.POINTING, lambda ray: self._rays.add(ray.conversation, ray))
        self.hear(topics.ROBOT_SPEECH, partial(self._hear_text, Speaker.ROBOT))
        self.hear(topics.SPEECH, partial(self._hear_text, Speaker.HUMAN))
        self.create_service(Trigger, "forget", self._forget_all)

    def clean_up(self) -> None:
        self._narrator = Narrator()
        for conversation in dict.fromkeys([*self._memory.conversations, ""]):
            self._replace(conversation, [])

    def tick(self) -> None:
        super().tick()
        for kept in (self._questions, self._orders, self._spoken, self._rays):
            kept.expire()
        for conversation in self._memory.expire():
            self._publish(conversation)

    def _hear_text(self, speaker: Speaker, text: Any) -> None:
        self._hear(convert.turn_to_msg(Turn(speaker, text.data)))

    def _hear(self, utterance: Any) -> None:
        try:
            self._admit(utterance)
        except InputError as error:
            self.drop(str(error))
            return
        self.count("turns")
        if self.settings.log_speech:
            self.get_logger().info(f"{utterance.speaker}: {utterance.text!r}")
        conversation = utterance.conversation
        if utterance.speaker == Speaker.ROBOT:
            self._spoken.add("", utterance.text)
            self._memory.add(conversation, utterance)
            self._publish(conversation)
            return
        if self.live and plain(utterance.text) == "forget":
            self._replace(conversation, [])
            return
        self._add_pointing(utterance)
        question = self._open_question(conversation)
        if question and self._memory.turns(conversation)[-1].text != question[0].question:
            # The robot has not reported asking it, and an answer means nothing without it.
            self._memory.add(conversation, _as_utterance(question[0]))
        context = self._memory.turns(conversation)
        self._memory.add(conversation, utterance)
        self._pending.publish(
            PendingTurn(
                stamp=self.now(),
                conversation=conversation,
                turn=utterance,
                context=context,
                context_revision=self._memory.revision,
                open_question=question,
                open_instructions=self._orders.turns(conversation),
            )
        )
        self._publish(conversation)

    def _add_pointing(self, utterance: Any) -> None:
        """Gives a turn its speaker's latest ray, unless it has its own. A ray serves one turn."""
        turn, rays = messages.turn_from_msg(utterance), self._rays.turns(utterance.conversation)
        own = [ray for ray in rays if "" in (ray.person, turn.person) or ray.person == turn.person]
        if own and not turn.pointing:
            ends = (Point(end.x, end.y, end.z) for end in (own[-1].origin, own[-1].toward))
            utterance.extras = [*utterance.extras, convert.ray_to_extra(Ray(*ends))]
        self._rays.remove(utterance.conversation, lambda ray: ray in own)

    def _admit(self, utterance: Any) -> None:
        if not self.active:
            raise InputError("the node is not active")
        self._normalise(utterance)
        if utterance.id in self._ids:
            raise InputError("its id has been heard before")
        self._ids.append(utterance.id)
        human = utterance.speaker == Speaker.HUMAN
        if self.live and human and is_echo(utterance.text, self._spoken.turns("")):
            raise InputError("it is the robot's own words")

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

    def _narrate(self, result: Any) -> None:
        known = self.active and result.skill.action in set(Action)
        if known and (told := self._narrator.tell(messages.result_from_msg(result))):
            turn = Turn(Speaker.ROBOT, told[:MAX_TURN_LENGTH], objects=self._narrator.handled)
            utterance = convert.turn_to_msg(turn, conversation=result.conversation)
            self._normalise(utterance)
            self._memory.add(result.conversation, utterance)
            self._publish(result.conversation)

    def _close_order(self, message: Any) -> None:
        self._orders.remove(message.conversation, lambda order: order.id == message.instruction_id)

    def _note_question(self, question: Any) -> None:
        self._spoken.add("", question.question)
        self._questions.load(question.conversation, [question])
        if self._open_question(question.conversation):
            self._memory.revision += 1
            self._publish(question.conversation)

    def _open_question(self, conversation: str) -> list[Any]:
        """A question is open until the person speaks again, or it expires."""
        turns, now = self._memory.turns(conversation), messages.seconds(self.now())
        last = [turn.id for turn in turns if turn.speaker == Speaker.HUMAN][-1:]
        asked = self._questions.turns(conversation)
        return [
            question for question in asked if question.turn_id in last and is_open(question, now)
        ]

    def _load(self, request: Any, response: Any) -> Any:
        try:
            for turn in request.turns:
                turn.conversation = request.conversation
                self._normalise(turn)
        except InputError as error:
            response.error_msg = str(error)
            return response
        self._replace(request.conversation, request.turns)
        response.revision = self._memory.revision
        return response

    def _forget_all(self, _: Any, response: Any) -> Any:
        self.clean_up()
        response.success = True
        return response

    def _replace(self, conversation: str, turns: list[Any]) -> None:
        self._memory.load(conversation, turns)
        self._questions.load(conversation, [])
        # What is under way can still be stopped, but its words are gone too.
        blank = [type(order)(id=order.id) for order in self._orders.turns(conversation)]
        self._orders.load(conversation, blank)
        self._publish(conversation)

    def _publish(self, conversation: str) -> None:
        self._contexts.publish(
            DialogueContext(
                stamp=self.now(),
                conversation=conversation,
                revision=self._memory.revision,
                turns=self._memory.turns(conversation),
                open_question=self._open_question(conversation),
                open_instructions=self._orders.turns(conversation),
            )
        )


def _as_utterance(question: Any) -> Any:
    turn = Turn(Speaker.ROBOT, question.question)
    envelope = {name: getattr(question, name) for name in ("stamp", "id", "conversation")}
    return convert.turn_to_msg(turn, **envelope)


def main() -> None:
    run_node(MemoryNode)


if __name__ == "__main__":
    main()
