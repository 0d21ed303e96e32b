"""Drives the dialogue policy without ROS, on a clock that the test advances."""

from dataclasses import replace
from typing import NamedTuple

from rei_core import Scene, Speaker, Status, Turn
from rei_tocc.assistant.echo import Echo, find_echo
from rei_tocc.assistant.hazards import default_hazards
from rei_tocc.assistant.incoming_turn import (
    IncomingTurn,
    InstructionState,
    OpenInstruction,
    OpenQuestion,
    TurnRecord,
)
from rei_tocc.assistant.policy import QUESTION_SECONDS, DialoguePolicy

THINGS = (
    "mug,cup,plate,bowl,sink,shelf,table,drawer,towel,blue jug,red jug,bin,letter,bread knife,"
    "radio,lamp,window,plant,glasses,blanket,denture box"
)


class Published(NamedTuple):
    """What the assistant would have published for one turn."""

    order: str = ""
    cancelled: tuple = ()
    question: str = ""
    reply: str = ""
    alert: bool = False


class Conversation:
    """Stands in for the memory node and the TOCC node's publishers."""

    def __init__(self, resolver, scene=None, **settings):
        self.scene = scene or Scene.of_names(THINGS.split(","))
        self.policy = DialoguePolicy(resolver, default_hazards(), **settings)
        self.now, self.orders, self.decision = 0.0, [], None
        self._turns, self._questions, self._spoken = [], [], []
        self._states, self._object_ids = {}, {}

    def robot(self, text, *objects):
        """Adds a turn of the robot, with the ids of the objects that it handled."""
        self._turns.append((Turn(Speaker.ROBOT, text, objects=objects), self._id(), self.now))
        self._spoken.append((text, self.now))

    def finish(self):
        """Reports the oldest open instruction as over, as a plan_result would."""
        del self.orders[0]

    def say(self, text, person="", after=8.0):
        """Speaks a human turn `after` so many seconds. Returns None if it is dropped as an echo."""
        self.now += after
        echo = find_echo(text, [(t, self.now - at) for t, at in self._spoken if self.now - at < 10])
        if echo is Echo.CERTAIN:
            return None
        self._turns.append((Turn(Speaker.HUMAN, text, person), turn_id := self._id(), self.now))
        records = [
            TurnRecord(
                replace(turn, objects=self._object_ids.get(one, turn.objects)),
                one,
                self.now - at,
                self._states.get(one, InstructionState.UNKNOWN),
            )
            for turn, one, at in self._turns[-30:]
        ]
        questions = [q for q, at in self._questions if self.now - at < QUESTION_SECONDS]
        incoming = replace(
            IncomingTurn.of(records, questions, self.orders), possible_echo=echo is Echo.POSSIBLE
        )
        resolution = self.policy.interpret(incoming, self.scene)
        self.decision = self.policy.decide(incoming, self.scene, resolution)
        return self._publish(self.decision, turn_id)

    def _publish(self, decision, turn_id):
        resolution, order = decision.resolution, None
        self._states[turn_id] = decision.state
        cancelled = list(self.orders) if decision.cancels_all else decision.replaces
        self.orders = [one for one in self.orders if one not in cancelled]
        if decision.is_urgent:
            self._questions.clear()
        if instruction := resolution.instruction:
            order = OpenInstruction(
                turn_id, turn_id, instruction.text, instruction, decision.stands_for
            )
        if resolution.status is Status.RESOLVED:
            self.orders.append(order)
            self._states |= dict.fromkeys(decision.stands_for, InstructionState.GIVEN)
            things = tuple(one.object_id for one in instruction.references if one.object_id)
            self._object_ids |= dict.fromkeys(order.turn_ids, things)
        if resolution.question:
            asked = OpenQuestion(
                resolution.question, turn_id, order if decision.confirming else None
            )
            self._questions.append((asked, self.now))
            self.robot(resolution.question.text)
        if decision.reply:
            self._spoken.append((decision.reply.text, self.now))
        return Published(
            order.text if resolution.status is Status.RESOLVED else "",
            tuple(one.text for one in cancelled),
            resolution.question.text if resolution.question else "",
            decision.reply.reason.value if decision.reply else "",
            resolution.status is Status.ALERT,
        )

    def _id(self):
        return f"turn {len(self._turns)}"
