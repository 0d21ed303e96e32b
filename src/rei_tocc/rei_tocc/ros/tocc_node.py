"""The TOCC node: turns each pending turn into a clear instruction."""

import time
import uuid
from typing import Any

from rei_core import InputError, NoAnswerError, describe
from rei_core.ros import convert, topics
from rei_core.ros.node import ReiNode, run_node
from rei_interfaces.msg import Resolution
from rei_lm.ros.client import ModelClient
from rei_tocc import Resolver, RewriteResolver


class ToccNode(ReiNode):
    def __init__(self) -> None:
        super().__init__("tocc")
        self._method = self.parameter("method", "tocc", "The resolver.")
        if self._method != "tocc":
            raise InputError(f"unknown method {self._method!r}; choose from tocc")
        self._model = ModelClient(self)
        self._resolver: Resolver = RewriteResolver(self._model)
        self._instructions = self.send(topics.RESOLVED_INSTRUCTION)
        self._resolutions = self.send(topics.RESOLUTION)
        self.hear(topics.PENDING_TURN, lambda pending: self.work(self._resolve, pending))

    def _resolve(self, pending: Any) -> None:
        began = time.perf_counter()
        self._model.begin(pending.conversation)
        resolution = Resolution(conversation=pending.conversation, turn_id=pending.turn.id)
        try:
            instruction = convert.instruction_to_msg(
                self._resolver.resolve(convert.dialogue_from_msg(pending)),
                stamp=self.now(),
                id=uuid.uuid4().hex,
                conversation=pending.conversation,
                turn_id=pending.turn.id,
                original_text=pending.turn.text,
                method=self._method,
                scene_revision=pending.turn.scene_revision,
            )
        except Exception as error:
            self.report(error)
            own = isinstance(error, NoAnswerError)
            resolution.status = Resolution.FAILED if own else Resolution.ERROR
            resolution.detail = describe(error)
        else:
            resolution.status, resolution.instruction = Resolution.RESOLVED, [instruction]
            self._instructions.publish(instruction)
        resolution.stamp = self.now()
        resolution.usage = convert.usage_to_msg(self._model.usage)
        resolution.seconds = time.perf_counter() - began
        self._resolutions.publish(resolution)


def main() -> None:
    run_node(ToccNode)


if __name__ == "__main__":
    main()
