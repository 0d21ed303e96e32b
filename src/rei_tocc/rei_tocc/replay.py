"""Resolving the turns of a live assistant's bag again. It has no ROS, so it can publish nothing."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rei_core import InputError, NoAnswerError, Scene
from rei_core.bag import Codec, Stored, bag_errors, read_stored
from rei_tocc.assistant.heard import Heard, scene_for
from rei_tocc.assistant.manners import Manners

_TYPES = {
    "episode_outcome": "rei_interfaces/msg/EpisodeOutcome",
    "pending_turn": "rei_interfaces/msg/PendingTurn",
    "people": "rei_interfaces/msg/People",
    "resolution": "rei_interfaces/msg/Resolution",
    "scene": "rei_interfaces/msg/Scene",
}
"""A topic is ours only if it has both the name and the type."""


@dataclass(frozen=True)
class Outcome:
    status: str
    text: str
    """The instruction or the question."""


@dataclass(frozen=True)
class ReplayedTurn:
    turn_id: str
    said: str
    then: Outcome
    now: Outcome
    namespace: str


class Recording:
    """The turns that live assistants resolved. A bag may hold several, each in its namespace."""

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
            raise InputError(f"{bag} has no resolution; record pending_turn, resolution and scene")

    def replay(self, new_manners: Callable[[], Manners], room: Scene) -> Iterator[ReplayedTurn]:
        """Resolves each turn in the context that it had, with one `Manners` for each assistant.

        `room` stands in where the bag has no scene.
        """
        manners = {namespace: new_manners() for namespace in self.namespaces}
        unmatched = {key: deque(outcomes) for key, outcomes in self._outcomes.items()}
        for namespace, pending, seen, people in self._turns():
            turn = pending.turn
            outcomes = unmatched.get((namespace, pending.conversation, turn.id))
            if outcomes and (then := outcomes.popleft()).status != "dropped":
                scene = scene_for(pending.conversation, seen, people, room)
                now = _outcome(manners[namespace], pending, scene)
                yield ReplayedTurn(turn.id, turn.text, then, now, namespace)

    def _turns(self) -> Iterator[tuple[str, Any, Any, Any]]:
        """Yields each PendingTurn with its namespace and the Scene and People that it had."""
        # Scenes can far outnumber turns, so they are decoded only for a turn.
        latest: dict[tuple[str, str], Stored] = {}
        waiting: dict[str, deque[Any]] = {namespace: deque() for namespace in self.namespaces}
        found_turns = False

        def current(namespace: str, name: str) -> Any:
            return self._decode(stored) if (stored := latest.get((namespace, name))) else None

        def release(namespace: str, resolved: str | None) -> Iterator[tuple[str, Any, Any, Any]]:
            """A turn waits for its scene until it is the one `resolved`. None ends all waiting."""
            while turns := waiting[namespace]:
                scene = current(namespace, "scene")
                # Topics have no order between them, so the scene that a turn names may follow it.
                early = turns[0].turn.scene_revision > (scene.revision if scene else 0)
                if early and resolved not in (None, turns[0].turn.id):
                    return
                yield namespace, turns.popleft(), scene, current(namespace, "people")

        for namespace, name, stored in self._read("scene", "people", "pending_turn", "resolution"):
            if namespace not in waiting:
                continue
            resolved = ""
            if name == "pending_turn":
                waiting[namespace].append(self._decode(stored))
                found_turns = True
            elif name == "resolution":
                resolved = self._decode(stored).turn_id
            else:
                latest[namespace, name] = stored
            yield from release(namespace, resolved)
        for namespace in waiting:
            yield from release(namespace, None)
        if not found_turns:
            raise InputError(
                f"{self._bag} has no pending_turn; record pending_turn, resolution and scene"
            )

    def _read(self, *names: str) -> Iterator[tuple[str, str, Stored]]:
        wanted = {(name, _TYPES[name]) for name in names}
        for stored in read_stored(
            self._bag, lambda channel: (channel.topic.rpartition("/")[2], channel.type) in wanted
        ):
            namespace, _, name = stored.channel.topic.rpartition("/")
            yield namespace or "/", name, stored

    def _decode(self, stored: Stored) -> Any:
        with bag_errors(self._bag):
            return self._codec.decode(stored)


def _outcome(manners: Manners, pending: Any, scene: Scene | None) -> Outcome:
    heard = Heard.from_msg(pending, pending.open_question, pending.open_instructions)
    try:
        found = manners.decide(heard, scene, manners.listen(heard, scene)).resolution
    except (InputError, NoAnswerError):
        return Outcome("failed", "")
    shown = found.question or found.instruction
    return Outcome(found.status, shown.text if shown else "")
