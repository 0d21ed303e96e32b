"""A conversation with the assistant's policy, on a clock that the test moves, with no ROS."""

from dataclasses import replace
from typing import NamedTuple

from rei_core import Scene, Speaker, Status, Turn
from rei_tocc.assistant.echo import Echo, find_echo
from rei_tocc.assistant.hazards import default_hazards
from rei_tocc.assistant.incoming_turn import Asked, IncomingTurn, InstructionState, Order, Said
from rei_tocc.assistant.policy import QUESTION_SECONDS, DialoguePolicy

THINGS = (
    "mug,cup,plate,bowl,sink,shelf,table,drawer,towel,blue jug,red jug,bin,letter,bread knife,"
    "radio,lamp,window,plant,glasses,blanket,denture box"
)


class Published(NamedTuple):
    """What a robot would have heard after one turn."""

    order: str = ""
    cancelled: tuple = ()
    question: str = ""
    reply: str = ""
    alert: bool = False


class Conversation:
    def __init__(self, resolver, scene=None, **settings):
        self.scene = scene or Scene.of_names(THINGS.split(","))
        self.policy = DialoguePolicy(resolver, default_hazards(), **settings)
        self.now, self.orders, self.decision = 0.0, [], None
        self._said, self._questions, self._spoken = [], [], []
        self._fates, self._things = {}, {}

    def robot(self, text, *objects):
        self._said.append((Turn(Speaker.ROBOT, text, objects=objects), self._id(), self.now))
        self._spoken.append((text, self.now))

    def finish(self):
        """The robot reports its oldest instruction as over."""
        del self.orders[0]

    def say(self, text, person="", after=8.0):
        self.now += after
        echo = find_echo(text, [(t, self.now - at) for t, at in self._spoken if self.now - at < 10])
        if echo is Echo.CERTAIN:
            return None
        self._said.append((Turn(Speaker.HUMAN, text, person), turn_id := self._id(), self.now))
        said = [
            Said(
                replace(turn, objects=self._things.get(one, turn.objects)),
                one,
                self.now - at,
                self._fates.get(one, InstructionState.UNKNOWN),
            )
            for turn, one, at in self._said[-30:]
        ]
        questions = [q for q, at in self._questions if self.now - at < QUESTION_SECONDS]
        incoming = replace(
            IncomingTurn.of(said, questions, self.orders), possible_echo=echo is Echo.POSSIBLE
        )
        found = self.policy.listen(incoming, self.scene)
        self.decision = self.policy.decide(incoming, self.scene, found)
        return self._publish(self.decision, turn_id)

    def _publish(self, decision, turn_id):
        found, order = decision.resolution, None
        self._fates[turn_id] = decision.fate
        cancelled = list(self.orders) if decision.cancels_all else decision.replaces
        self.orders = [one for one in self.orders if one not in cancelled]
        if decision.is_urgent:
            self._questions.clear()
        if instruction := found.instruction:
            order = Order(turn_id, turn_id, instruction.text, instruction, decision.stands_for)
        if found.status is Status.RESOLVED:
            self.orders.append(order)
            self._fates |= dict.fromkeys(decision.stands_for, InstructionState.GIVEN)
            things = tuple(one.object_id for one in instruction.references if one.object_id)
            self._things |= dict.fromkeys(order.turn_ids, things)
        if found.question:
            asked = Asked(found.question, turn_id, order if decision.confirming else None)
            self._questions.append((asked, self.now))
            self.robot(found.question.text)
        if decision.reply:
            self._spoken.append((decision.reply.text, self.now))
        return Published(
            order.text if found.status is Status.RESOLVED else "",
            tuple(one.text for one in cancelled),
            found.question.text if found.question else "",
            decision.reply.reason.value if decision.reply else "",
            found.status is Status.ALERT,
        )

    def _id(self):
        return f"turn {len(self._said)}"
