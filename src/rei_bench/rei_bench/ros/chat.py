"""The chat node, which uses a terminal in place of a microphone and a loudspeaker."""

import contextlib
import sys
import uuid
from collections.abc import Callable, Sequence
from typing import Any

from rei_core import (
    MAX_TURN_LENGTH,
    InfrastructureError,
    Scene,
    Speaker,
    Turn,
    describe,
    messages,
    spoken,
)
from rei_core.ros import ReiNode, await_graph, convert, run_node, topics
from rei_core.runtime import EXIT_FAILED
from rei_core.text import printable
from rei_data import starter_room
from rei_interfaces.msg import DialogueContext, PlanResult, Resolution
from rei_interfaces.srv import GetLinks, ResetEpisode
from rei_tocc.assistant import Narrator, fixed_phrase_kind

_START_SECONDS = 3600.0
_REPLY_SECONDS = 600.0
_MEMORY_SECONDS = 5.0
_TOPICS = (topics.RESOLUTION, topics.SKILL_RESULT, topics.PLAN_RESULT, topics.DIALOGUE_CONTEXT)
_REPLIES = {
    Resolution.NO_REQUEST: "(nothing to do)",
    Resolution.STOP: "(stopped)",
    Resolution.ALERT: "(a call for help went out on the alert topic)",
}


class ChatNode(ReiNode):
    """Publishes each typed line as an utterance, and prints what the assistant and robot do."""

    def __init__(self) -> None:
        super().__init__("chat")
        self._room: Scene = starter_room(self.parameter("room", "kitchen", "A bundled room."))
        peers = self.parameter("peers", "", "The other nodes of the graph, with commas between.")
        self._peers = [
            self.need_service(GetLinks, f"{name}/get_links") for name in peers.split(",")
        ]
        self._reset = self.need_service(ResetEpisode, "reset_episode")
        self._utterances = self.advertise(topics.UTTERANCE)
        self._received: list[Any] = []
        self._narrator = Narrator()
        for topic in _TOPICS:
            self.subscribe(topic, lambda message: self._received.append(message))

    def start(self) -> None:
        self.work(self._run)

    def _run(self) -> None:
        try:
            await_graph(self, self._peers, _START_SECONDS)
            reset = ResetEpisode.Request(scene=convert.scene_to_msg(self._room))
            revision = self.call(self._reset, reset, _REPLY_SECONDS).revision
            names = dict.fromkeys(
                " ".join([*o.attributes, spoken(o.type)]) for o in self._room.objects
            )
            _show(f"In the room: {', '.join(names)}. Ctrl-D leaves.")
            while (line := _read()) is not None:
                if line:
                    self._exchange(line, revision)
        except Exception as error:
            self.report(error)
            print(f"error: {describe(error)}", file=sys.stderr)
            self.exit_code = EXIT_FAILED
        finally:
            self.stop()

    def _exchange(self, line: str, revision: int) -> None:
        """Publishes one line, and returns when the reply or the whole plan has been printed."""
        if len(line) > MAX_TURN_LENGTH:
            _show(f"     (a turn may have {MAX_TURN_LENGTH} characters)")
            return
        self._received, turn = [], uuid.uuid4().hex
        human_turn = Turn(Speaker.HUMAN, line)
        self._utterances.publish(convert.turn_to_msg(human_turn, id=turn, scene_revision=revision))
        if fixed_phrase_kind(line) == "forget":
            _show("     (forgotten)")
            return
        found = self.wait_until(lambda: self._all(Resolution), _REPLY_SECONDS, "the resolver")[0]
        if found.question:
            _show(f"rei: {found.question[0].question}")
            self._await_memory(lambda context: bool(context.open_question))
        elif found.status == Resolution.RESOLVED:
            self._follow(found.instruction[0])
        elif replies := messages.extras(found, "reply"):
            _show(f"rei: {replies[0]}")
        else:
            _show(f"     ({found.detail})" if found.detail else f"     {_REPLIES[found.status]}")

    def _follow(self, instruction: Any) -> None:
        """Prints an instruction, and then each step of its plan as it is executed."""
        meanings = (
            r for r in instruction.references if spoken(r.referent) not in r.expression.lower()
        )
        for words, name in dict.fromkeys((r.expression, spoken(r.referent)) for r in meanings):
            _show(f'     "{words}" is the {name}' if words else f"     left unsaid: the {name}")
        _show(f"rei: {instruction.text}")
        shown = 0
        while True:
            self.wait_until(
                lambda: self._all(PlanResult) or len(self._steps(instruction.id)) > shown,  # noqa: B023
                _REPLY_SECONDS,
                "the planner",
            )
            ended = self._all(PlanResult)
            for step in (ended[0].steps if ended else self._steps(instruction.id))[shown:]:
                shown += 1
                failure = "" if step.success else f" (failed: {step.error_msg})"
                _show(f"     {shown}. {self._described(step)}{failure}")
            if ended:
                if ended[0].status != PlanResult.DONE:
                    _show(f"     (the planner gave up: {ended[0].detail})")
                self._await_narration(ended[0].steps)
                return

    def _described(self, step: Any) -> str:
        """Returns a step in words, with its object's attributes, as in "pick up the red mug"."""
        skill = messages.skill_from_msg(step.skill)
        thing = self._room.get(skill.object_id)
        name = " ".join([*(thing.attributes if thing else ()), spoken(skill.object_type)])
        return f"{skill.action} the {name}"

    def _await_narration(self, steps: Sequence[Any]) -> None:
        sentences = (self._narrator.narrate(messages.result_from_msg(step)) for step in steps)
        if narration := [text for text in sentences if text]:
            self._await_memory(
                lambda context: [t.text for t in context.turns[-1:]] == narration[-1:]
            )

    def _await_memory(self, ready: Callable[[Any], bool]) -> None:
        """Waits for the memory node, so that the next piped line cannot overtake its context."""
        with contextlib.suppress(InfrastructureError):
            self.wait_until(
                lambda: any(map(ready, self._all(DialogueContext))), _MEMORY_SECONDS, "the memory"
            )

    def _all(self, kind: type) -> list[Any]:
        return [message for message in self._received if isinstance(message, kind)]

    def _steps(self, instruction_id: str) -> list[Any]:
        return [
            s for s in self._all(topics.SKILL_RESULT.type) if s.instruction_id == instruction_id
        ]


def _read() -> str | None:
    print("you: ", end="", flush=True)
    line = sys.stdin.buffer.readline(4 * MAX_TURN_LENGTH + 2).decode(errors="replace")
    text = printable(line).strip()
    if not (line and sys.stdin.isatty()):
        print(text)
    return text if line else None


def _show(line: str) -> None:
    print(printable(line), flush=True)


def main() -> None:
    run_node(ChatNode)


if __name__ == "__main__":
    main()
