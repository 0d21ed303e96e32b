"""The memory node: keeps what was said, and hands each human turn on with its context."""

import uuid
from typing import Any

from rei_core import MAX_TURN_LENGTH, MAX_TURNS, InputError, Speaker, Turn
from rei_core.ros import convert, topics
from rei_core.ros.node import ReiNode, run_node
from rei_interfaces.msg import DialogueContext, PendingTurn
from rei_interfaces.srv import LoadDialogue
from rei_tocc import Memory


class MemoryNode(ReiNode):
    def __init__(self) -> None:
        super().__init__("memory")
        turns = self.parameter("max_turns", MAX_TURNS - 1, "Earlier turns kept of a conversation.")
        conversations = self.parameter("max_conversations", 16, "Conversations kept.")
        self._memory: Memory[Any] = Memory(turns, conversations)
        self._questions: Memory[Any] = Memory(1, conversations)
        self._contexts = self.send(topics.DIALOGUE_CONTEXT)
        self._pending = self.send(topics.PENDING_TURN)
        self.hear(topics.UTTERANCE, self._hear)
        self.hear(topics.CLARIFICATION, self._note_question)
        self.create_service(LoadDialogue, "load_dialogue", self._load)

    def _hear(self, utterance: Any) -> None:
        try:
            _normalise(utterance)
        except InputError as error:
            self.get_logger().warning(f"dropped an utterance: {error}")
            return
        conversation = utterance.conversation
        human = utterance.speaker == Speaker.HUMAN
        question = self._open_question(conversation) if human else []
        context = self._memory.turns(conversation)
        if question and context[-1].id == question[0].turn_id:
            # The robot has not reported asking it, and an answer means nothing without it.
            self._memory.add(conversation, _as_utterance(question[0]))
            context = self._memory.turns(conversation)
        self._memory.add(conversation, utterance)
        self._publish(conversation)
        if human:
            self._pending.publish(
                PendingTurn(
                    stamp=self.now(),
                    conversation=conversation,
                    turn=utterance,
                    context=context,
                    context_revision=self._memory.revision,
                    open_question=question,
                )
            )

    def _note_question(self, question: Any) -> None:
        self._questions.load(question.conversation, [question])
        if self._open_question(question.conversation):
            self._memory.revision += 1
            self._publish(question.conversation)

    def _open_question(self, conversation: str) -> list[Any]:
        """A question is open until the person speaks again."""
        said = [
            turn.id for turn in self._memory.turns(conversation) if turn.speaker == Speaker.HUMAN
        ]
        return [q for q in self._questions.turns(conversation) if q.turn_id in said[-1:]]

    def _load(self, request: Any, response: Any) -> Any:
        try:
            for turn in request.turns:
                turn.conversation = request.conversation
                _normalise(turn)
        except InputError as error:
            response.error_msg = str(error)
            return response
        self._memory.load(request.conversation, request.turns)
        self._questions.load(request.conversation, [])
        self._publish(request.conversation)
        response.revision = self._memory.revision
        return response

    def _publish(self, conversation: str) -> None:
        self._contexts.publish(
            DialogueContext(
                stamp=self.now(),
                conversation=conversation,
                revision=self._memory.revision,
                turns=self._memory.turns(conversation),
                open_question=self._open_question(conversation),
            )
        )


def _as_utterance(question: Any) -> Any:
    turn = Turn(Speaker.ROBOT, question.question)
    envelope = {name: getattr(question, name) for name in ("stamp", "id", "conversation")}
    return convert.turn_to_msg(turn, **envelope)


def _normalise(utterance: Any) -> None:
    """Gives the utterance an id and a speaker where it has none, or raises if it is unfit."""
    if not utterance.text.strip():
        raise InputError("its text is empty")
    if len(utterance.text) > MAX_TURN_LENGTH:
        raise InputError(f"it has {len(utterance.text)} characters; the limit is {MAX_TURN_LENGTH}")
    try:
        utterance.speaker = convert.turn_from_msg(utterance).speaker.value
    except ValueError:
        raise InputError("its speaker is neither human nor robot") from None
    utterance.id = utterance.id or uuid.uuid4().hex


def main() -> None:
    run_node(MemoryNode)


if __name__ == "__main__":
    main()
