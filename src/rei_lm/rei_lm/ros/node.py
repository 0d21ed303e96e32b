"""The model node, which holds the graph's one copy of the weights behind two services."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from rei_core import BadAnswerError, NoAnswerError, Usage, describe
from rei_core.ros import ReiNode, convert, run_node, topics
from rei_interfaces.msg import ModelCall
from rei_interfaces.srv import Choose, Generate
from rei_lm import BackEnd, Message, Prompt, load_model, server_url
from rei_lm.parameters import ModelParameters
from rei_lm.protocol import DeclinedError

T = TypeVar("T")
_Job = Callable[[Prompt, Any, Any], tuple[str, Usage]]


class ModelNode(ReiNode):
    """Serves `generate` and `choose`, and publishes a record of every call on `model_call`."""

    settings: ModelParameters

    def __init__(self, load: Callable[[str, str, str, float], BackEnd] = load_model) -> None:
        super().__init__("model", ModelParameters)
        # Loading can take minutes, so a misspelt name is refused first.
        self.check_parameter_names()
        settings = self.settings
        if load is load_model:
            load = partial(
                load_model,
                decoding=settings.decoding,
                cache=settings.cache,
                concurrency=settings.concurrency,
            )
        self._model = load(
            settings.model, settings.device, settings.model_name, settings.request_timeout
        )
        workers = settings.concurrency if server_url(settings.model) else 1
        self._callers = ThreadPoolExecutor(workers, thread_name_prefix="call")
        self.offer_facts(self._model.facts)
        self._calls = self.advertise(topics.MODEL_CALL)
        self.serve(Generate, "generate", self._publishing_calls(self._generate))
        self.serve(Choose, "choose", self._publishing_calls(self._choose))

    def work(self, job: Callable[..., T], *arguments: Any) -> Future[T]:
        """Queues a call. Calls start in order, up to `concurrency` of them at once."""
        return self._callers.submit(job, *arguments)

    def _generate(self, prompt: Prompt, request: Any, response: Any) -> tuple[str, Usage]:
        completion = self._model.generate(prompt, request.max_tokens, request.stop, request.grammar)
        response.text, response.truncated = completion.text, completion.truncated
        return completion.text, completion.usage

    def _choose(self, prompt: Prompt, request: Any, response: Any) -> tuple[str, Usage]:
        choice = self._model.choose(prompt, request.options, list(request.log_weights))
        response.index = choice.index
        response.log_likelihoods = list(choice.log_likelihoods)
        response.exact = list(choice.exact)
        return request.options[choice.index], choice.usage

    def _publishing_calls(self, job: _Job) -> Callable[[Any, Any], None]:
        """Returns a service handler that runs a job and always publishes a `ModelCall`."""

        def run(request: Any, response: Any) -> None:
            messages = tuple(Message(m.role, m.content) for m in request.prompt.messages)
            prompt = Prompt(messages, request.prompt.reply_start, request.prompt.cache_key)
            call = ModelCall(
                conversation=request.conversation,
                caller=request.caller,
                prompt=request.prompt,
                grammar=getattr(request, "grammar", ""),
            )
            usage = Usage(calls=1)
            try:
                call.reply, usage = job(prompt, request, response)
            except BadAnswerError as error:
                call.error_msg = response.bad_answer = describe(error)
                usage = error.usage
            except NoAnswerError as error:
                call.error_msg = response.refusal = describe(error)
                usage = error.usage if isinstance(error, DeclinedError) else usage
            except Exception as error:
                call.error_msg = describe(error)
                raise
            finally:
                call.stamp = self.now()
                call.usage = response.usage = convert.usage_to_msg(usage)
                call.extras = response.extras = convert.usage_extras(usage)
                self._calls.publish(call)

        return run


def main() -> None:
    """Runs the model node."""
    run_node(ModelNode)


if __name__ == "__main__":
    main()
