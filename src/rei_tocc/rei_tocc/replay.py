"""Resolves the turns in a live assistant's bag again. It uses no ROS, so it publishes nothing."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rei_core import InputError, NoAnswerError, Scene
from rei_core.bag import Codec, StoredMessage, bag_errors, read_stored
from rei_tocc.assistant.incoming_turn import IncomingTurn, scene_for
from rei_tocc.assistant.location_history import LocationHistory
from rei_tocc.assistant.policy import DialoguePolicy

_TYPES = {
    "episode_outcome": "rei_interfaces/msg/EpisodeOutcome",
    "pending_turn": "rei_interfaces/msg/PendingTurn",
    "people": "rei_interfaces/msg/People",
    "resolution": "rei_interfaces/msg/Resolution",
    "scene": "rei_interfaces/msg/Scene",
}
"""The topics to read, each with its type. A topic must match both the name and the type."""
_WHAT_TO_RECORD = "record pending_turn, resolution, scene and people"


@dataclass(frozen=True)
class Outcome:
    """What came of a turn: the status of its resolution, and the text that was published."""

    status: str
    text: str
    """The text of the instruction or of the question."""


@dataclass(frozen=True)
class ReplayedTurn:
    """One turn, with its recorded outcome (`then`) and its new one (`now`)."""

    turn_id: str
    said: str
    then: Outcome
    now: Outcome
    reply: str
    """What the assistant would now say, if it gives neither an instruction nor a question."""
    namespace: str


class _Assistant:
    """Simulates the assistant of one namespace, as of the last message read from the bag."""

    def __init__(self, policy: DialoguePolicy, room: Scene) -> None:
        self._policy, self._room = policy, room
        self._scene: Any = None
        self._people: Any = None
        self._locations = LocationHistory()
        self.waiting: deque[Any] = deque()

    def receive(self, topic: str, message: Any) -> Iterator[Any]:
        """Takes the bag's next message, and yields the turns that can now be resolved.

        ROS does not order messages across topics, so the scene revision that a turn names may come
        after the turn. The turn then waits for that scene, or for its own recorded resolution.
        """
        if topic == "pending_turn":
            self.waiting.append(message)
        elif topic == "people":
            self._people = message
        elif topic == "scene":
            self._scene = message
            self._locations.update((thing.id, thing.parent) for thing in message.objects)
        revision = self._scene.revision if self._scene else 0
        while self.waiting:
            turn = self.waiting[0].turn
            resolved = topic == "resolution" and message.turn_id == turn.id
            if turn.scene_revision > revision and not resolved:
                return
            yield self.waiting.popleft()

    def answer(self, pending: Any) -> tuple[Outcome, str]:
        """Returns what would now come of a turn, and the reply to it."""
        try:
            scene = scene_for(pending.conversation, self._scene, self._people, self._room)
            if scene:
                scene = replace(scene, origins=self._locations.origins)
            incoming = IncomingTurn.from_msg(
                pending, pending.open_question, pending.open_instructions
            )
            decision = self._policy.decide(incoming, scene, self._policy.interpret(incoming, scene))
        except (InputError, NoAnswerError):
            return Outcome("failed", ""), ""
        found = decision.resolution
        shown = found.question or found.instruction
        reply = decision.reply.text if decision.reply else ""
        return Outcome(found.status, shown.text if shown else ""), reply


class Recording:
    """The turns in a bag of one or more live assistants, each in its own namespace.

    The constructor raises `InputError` if the bag is from a bench run or has no resolutions.
    """

    def __init__(self, bag: Path) -> None:
        self._bag, self._codec = bag, Codec()
        # An id can come again after a restart, so each has its outcomes in order.
        self._outcomes: dict[tuple[str, str, str], list[Outcome]] = defaultdict(list)
        benches = set()
        for namespace, name, stored in self._read("resolution", "episode_outcome"):
            if name == "episode_outcome":
                benches.add(namespace)
                continue
            report = self._decode(stored)
            shown = [q.question for q in report.question] or [i.text for i in report.instruction]
            key = namespace, report.conversation, report.turn_id
            self._outcomes[key].append(Outcome(report.status, "".join(shown)))
        self.namespaces = sorted({namespace for namespace, _, _ in self._outcomes} - benches)
        if benches and not self.namespaces:
            raise InputError(
                f"{bag} is a bench run; run it again with rei eval, and use rei compare"
            )
        if not self.namespaces:
            raise InputError(f"{bag} has no resolution; {_WHAT_TO_RECORD}")

    def replay(
        self, new_policy: Callable[[], DialoguePolicy], room: Scene
    ) -> Iterator[ReplayedTurn]:
        """Resolves each turn again in its recorded context, except those that were dropped.

        `new_policy` is called once for each assistant. `room` is used if the bag has no scene.
        """
        assistants = {name: _Assistant(new_policy(), room) for name in self.namespaces}
        unmatched = {key: deque(outcomes) for key, outcomes in self._outcomes.items()}
        for namespace, pending in self._turns(assistants):
            turn = pending.turn
            outcomes = unmatched.get((namespace, pending.conversation, turn.id))
            if outcomes and (then := outcomes.popleft()).status != "dropped":
                now, reply = assistants[namespace].answer(pending)
                yield ReplayedTurn(turn.id, turn.text, then, now, reply, namespace)

    def _turns(self, assistants: Mapping[str, _Assistant]) -> Iterator[tuple[str, Any]]:
        """Yields each PendingTurn once its assistant has all the messages that the live one had."""
        found_turns = False
        for namespace, name, stored in self._read("scene", "people", "pending_turn", "resolution"):
            if assistant := assistants.get(namespace):
                found_turns |= name == "pending_turn"
                for pending in assistant.receive(name, self._decode(stored)):
                    yield namespace, pending
        if not found_turns:
            raise InputError(f"{self._bag} has no pending_turn; {_WHAT_TO_RECORD}")
        for namespace, assistant in assistants.items():
            for pending in assistant.waiting:
                yield namespace, pending

    def _read(self, *names: str) -> Iterator[tuple[str, str, StoredMessage]]:
        wanted = {(name, _TYPES[name]) for name in names}
        for stored in read_stored(
            self._bag, lambda channel: (channel.topic.rpartition("/")[2], channel.type) in wanted
        ):
            namespace, _, name = stored.channel.topic.rpartition("/")
            yield namespace or "/", name, stored

    def _decode(self, stored: StoredMessage) -> Any:
        with bag_errors(self._bag):
            return self._codec.decode(stored)
