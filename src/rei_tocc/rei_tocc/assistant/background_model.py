"""Runs the second-opinion language model in the background, so that it cannot block a turn."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait

from rei_core import InfrastructureError, NoAnswerError, describe
from rei_lm import Choice, Completion, LanguageModel, Prompt

_POLL_SECONDS = 0.02
_RELOAD_SECONDS = 30.0
_MAX_ABANDONED_CALLS = 4
"""No new call is made while this many abandoned calls are still running."""


class BackgroundModel:
    """A `LanguageModel` that loads and calls another model on background threads.

    Calls are allowed only inside `time_limit`, and all calls inside one such block share `seconds`.
    A call that fails or runs out of time raises `InfrastructureError`. `fault` describes the
    model's current problem for the node's diagnostics, and is empty if there is none.
    """

    def __init__(self, load: Callable[[], LanguageModel], seconds: float) -> None:
        self._load, self._seconds = load, seconds
        self._model: LanguageModel | None = None
        self._loaded = threading.Event()
        self._calls: list[Future[Completion]] = []
        self._deadline = 0.0
        self._is_interrupted: Callable[[], bool] = lambda: False
        self._closed = threading.Event()
        self.fault = ""
        threading.Thread(target=self._keep_loading, daemon=True).start()

    def close(self) -> None:
        """Stops retrying a model that has failed to load."""
        self._closed.set()

    @contextlib.contextmanager
    def time_limit(self, is_interrupted: Callable[[], bool] = lambda: False) -> Iterator[None]:
        """Allows calls for one turn, until the time is up or `is_interrupted` returns True."""
        self._deadline = time.monotonic() + self._seconds
        self._is_interrupted = is_interrupted
        try:
            yield
        finally:
            self._deadline = 0.0

    def generate(
        self, prompt: Prompt, max_tokens: int, stop: Sequence[str] = (), grammar: str = ""
    ) -> Completion:
        self._calls = [call for call in self._calls if not call.done()]
        self._await(
            lambda: bool(self.fault and not self._model) or self._loaded.wait(_POLL_SECONDS)
        )
        if not (model := self._model) or len(self._calls) >= _MAX_ABANDONED_CALLS:
            raise InfrastructureError(self.fault)
        self._calls.append(call := Future[Completion]())

        def run() -> None:
            try:
                call.set_result(model.generate(prompt, max_tokens, stop, grammar))
            except Exception as error:
                call.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        self._await(lambda: bool(wait([call], _POLL_SECONDS).done))
        if error := call.exception():
            # Only the error's type is kept, because its message could quote the person.
            self.fault = f"a call failed with {type(error).__name__}"
            raise InfrastructureError(self.fault)
        self.fault = ""
        return call.result()

    def choose(
        self, prompt: Prompt, options: Sequence[str], log_weights: Sequence[float]
    ) -> Choice:
        raise NoAnswerError("a second opinion is never forced to choose")

    def _await(self, is_ready: Callable[[], bool]) -> None:
        """Polls `is_ready`, and raises if the time runs out or the caller is interrupted."""
        while self._deadline and not self._is_interrupted():
            if time.monotonic() > self._deadline:
                self.fault = f"it did not answer within {self._seconds:g} s"
                break
            if is_ready():
                return
        raise InfrastructureError("there is no time for a second opinion")

    def _keep_loading(self) -> None:
        """Retries until the model loads, since a server may start later than the robot."""
        while not self._model:
            try:
                self._model, self.fault = self._load(), ""
                self._loaded.set()
            except Exception as error:
                self.fault = describe(error)
                if self._closed.wait(_RELOAD_SECONDS):
                    return
