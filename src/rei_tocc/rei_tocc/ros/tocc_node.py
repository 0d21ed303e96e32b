"""The TOCC node: says what came of each pending turn, and publishes whatever is to be acted on."""

import time
import uuid
from typing import Any

from rei_core import InputError, NoAnswerError, Resolution, Status, describe
from rei_core.ros import convert, topics
from rei_core.ros.node import ReiNode, run_node
from rei_core.ros.scenes import SceneWatch
from rei_interfaces import msg
from rei_lm.ros.client import ModelClient
from rei_tocc import ASK_BELOW, ENCODER, RESOLVERS, Memory, Resolver, RewriteResolver, load_grounded


class ToccNode(ReiNode):
    def __init__(self) -> None:
        super().__init__("tocc")
        self._method = self.parameter("method", "grounded", "The resolver: grounded or tocc.")
        ask_below = self.parameter("ask_below", ASK_BELOW, "Ask when less confident than this.")
        encoder = self.parameter("encoder", ENCODER, "The encoder, or a local copy's folder.")
        self._guess_after = self.parameter(
            "guess_after", -1, "Act on the best guess after so many questions in a row; -1 never."
        )
        self._timeout = self.parameter("scene_timeout", 10.0, "Seconds to wait for a turn's scene.")
        if self._method not in RESOLVERS:
            raise InputError(f"unknown method {self._method!r}; choose from {', '.join(RESOLVERS)}")
        self._model = ModelClient(self) if self._method == "tocc" else None
        self._scenes = None if self._model else SceneWatch(self)
        self._resolver: Resolver = (
            RewriteResolver(self._model) if self._model else load_grounded(ask_below, encoder)
        )
        # For each conversation: the last instruction's id, and the questions asked since.
        self._orders: Memory[str] = Memory(1)
        self._asked: Memory[str] = Memory()
        self._instructions = self.send(topics.RESOLVED_INSTRUCTION)
        self._clarifications = self.send(topics.CLARIFICATION)
        self._cancels = self.send(topics.CANCEL)
        self._alerts = self.send(topics.ALERT)
        self._resolutions = self.send(topics.RESOLUTION)
        self.hear(topics.PENDING_TURN, lambda pending: self.work(self._serve, pending))

    def _serve(self, pending: Any) -> None:
        began = time.perf_counter()
        if self._model:
            self._model.begin(pending.conversation)
        report = msg.Resolution(conversation=pending.conversation, turn_id=pending.turn.id)
        try:
            self._announce(self._resolve(pending), pending, report)
        except Exception as error:
            self.report(error)
            own = isinstance(error, NoAnswerError | InputError)
            report.status = msg.Resolution.FAILED if own else msg.Resolution.ERROR
            report.detail = describe(error)
        report.stamp = self.now()
        if self._model:
            report.usage = convert.usage_to_msg(self._model.usage)
        report.seconds = time.perf_counter() - began
        self._resolutions.publish(report)

    def _resolve(self, pending: Any) -> Resolution:
        scene = self._scenes and self._scenes.current(pending.turn.scene_revision, self._timeout)
        fits = scene and scene.conversation in ("", pending.conversation)
        resolution = self._resolver.resolve(
            convert.dialogue_from_msg(pending), convert.scene_from_msg(scene) if fits else None
        )
        enough = 0 <= self._guess_after <= len(self._asked.turns(pending.conversation))
        if resolution.status is Status.CLARIFY and resolution.instruction and enough:
            return Resolution(Status.RESOLVED, resolution.instruction, None, resolution.confidence)
        return resolution

    def _announce(self, resolution: Resolution, pending: Any, report: Any) -> None:
        conversation, turn = pending.conversation, pending.turn

        def envelope() -> dict[str, Any]:
            ids = {"id": uuid.uuid4().hex, "conversation": conversation, "turn_id": turn.id}
            return {"stamp": self.now(), **ids}

        report.status = resolution.status.value
        if resolution.instruction:
            report.instruction = [
                convert.instruction_to_msg(
                    resolution.instruction,
                    original_text=turn.text,
                    method=self._method,
                    scene_revision=turn.scene_revision,
                    **envelope(),
                )
            ]
        if resolution.question:
            report.question = [convert.question_to_msg(resolution.question, **envelope())]
            self._asked.add(conversation, report.question[0].id)
            self._clarifications.publish(report.question[0])
            return
        self._asked.load(conversation, [])
        if resolution.status is Status.RESOLVED:
            self._orders.add(conversation, report.instruction[0].id)
            self._instructions.publish(report.instruction[0])
        elif resolution.status is Status.STOP:
            order = "".join(self._orders.turns(conversation))
            self._cancels.publish(
                msg.Cancel(
                    stamp=self.now(),
                    conversation=conversation,
                    instruction_id=order,
                    reason="the person called it off",
                )
            )
        elif resolution.status is Status.ALERT:
            self._alerts.publish(
                msg.Alert(text=turn.text, confidence=resolution.confidence, **envelope())
            )


def main() -> None:
    run_node(ToccNode)


if __name__ == "__main__":
    main()
