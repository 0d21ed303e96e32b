"""The client through which other nodes call the model node."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from rei_core import BadAnswerError, NoAnswerError, Usage, messages
from rei_core.ros import ReiNode
from rei_interfaces import msg
from rei_interfaces.srv import Choose, Generate
from rei_lm import Choice, Completion, Prompt
from rei_lm.wrappers.task_state import PerThread


@dataclass
class _Task:
    conversation: str = ""
    usage: Usage = field(default_factory=Usage)


class ModelClient:
    """A `LanguageModel` that calls the model node's `generate` and `choose` services.

    Its calls block, so make them on a node's worker threads. Each thread has its own conversation
    and usage.

    Args:
        node: The calling node, on which this declares the parameter `model_timeout`.
    """

    def __init__(self, node: ReiNode) -> None:
        self._node = node
        self._timeout = node.parameter("model_timeout", 600.0, "Seconds to wait for the model.")
        self._generate = node.need_service(Generate, "generate")
        self._choose = node.need_service(Choose, "choose")
        self._tasks = PerThread(_Task())

    def begin(self, conversation: str) -> None:
        """Starts a task on this thread. Later calls are booked to this conversation."""
        self._tasks.begin(_Task(conversation))

    @property
    def usage(self) -> Usage:
        """What this thread's calls have cost since `begin`."""
        return self._tasks.current.usage

    def generate(
        self, prompt: Prompt, max_tokens: int, stop: Sequence[str] = (), grammar: str = ""
    ) -> Completion:
        request = Generate.Request(max_tokens=max_tokens, stop=list(stop), grammar=grammar)
        response, usage = self._call(self._generate, request, prompt)
        return Completion(response.text, response.truncated, usage)

    def choose(
        self, prompt: Prompt, options: Sequence[str], log_weights: Sequence[float]
    ) -> Choice:
        request = Choose.Request(options=list(options), log_weights=list(log_weights))
        response, usage = self._call(self._choose, request, prompt)
        if response.bad_answer:
            raise BadAnswerError(response.bad_answer, usage)
        return Choice(response.index, tuple(response.log_likelihoods), tuple(response.exact), usage)

    def _call(self, client: Any, request: Any, prompt: Prompt) -> tuple[Any, Usage]:
        task = self._tasks.current
        request.conversation, request.caller = task.conversation, self._node.get_name()
        request.prompt = msg.Prompt(
            messages=[msg.ChatMessage(role=m.role, content=m.content) for m in prompt.messages],
            reply_start=prompt.reply_start,
            cache_key=prompt.cache_key,
        )
        response = self._node.call(client, request, self._timeout)
        usage = messages.usage_from_msg(response.usage, response.extras)
        task.usage += usage
        if response.refusal:
            raise NoAnswerError(response.refusal)
        return response, usage
