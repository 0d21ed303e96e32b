"""A language model for second opinions that can never hold the assistant up."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait

from rei_core import InfrastructureError, NoAnswerError, describe
from rei_lm import Choice, Completion, LanguageModel, Prompt

_POLL_SECONDS = 0.02
_RELOAD_SECONDS = 30.0
_MOST_ABANDONED = 4
"""With so many calls given up and still running, no further one is made."""


class BackgroundModel:
    """Loads a model and calls it on threads of their own, and waits only as long as it may.

    It answers only inside `consulted`. `fault` says what is wrong with the model, if anything is.
    """

    def __init__(self, load: Callable[[], LanguageModel], seconds: float) -> None:
        self._load, self._seconds = load, seconds
        self._model: LanguageModel | None = None
        self._loaded = threading.Event()
        self._calls: list[Future[Completion]] = []
        self._deadline = 0.0
        self._is_needed_elsewhere: Callable[[], bool] = lambda: False
        self._closed = threading.Event()
        self.fault = ""
        threading.Thread(target=self._keep_loading, daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    @contextlib.contextmanager
    def consulted(self, is_needed_elsewhere: Callable[[], bool] = lambda: False) -> Iterator[None]:
        """Allows calls for one turn, until the time is up or the caller is needed elsewhere."""
        self._deadline = time.monotonic() + self._seconds
        self._is_needed_elsewhere = is_needed_elsewhere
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
        if not (model := self._model) or len(self._calls) >= _MOST_ABANDONED:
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
            # An error's own words could repeat what the person said.
            self.fault = f"a call failed with {type(error).__name__}"
            raise InfrastructureError(self.fault)
        self.fault = ""
        return call.result()

    def choose(
        self, prompt: Prompt, options: Sequence[str], log_weights: Sequence[float]
    ) -> Choice:
        raise NoAnswerError("a second opinion is never forced to choose")

    def _await(self, is_ready: Callable[[], bool]) -> None:
        while self._deadline and not self._is_needed_elsewhere():
            if time.monotonic() > self._deadline:
                self.fault = f"it did not answer within {self._seconds:g} s"
                break
            if is_ready():
                return
        raise InfrastructureError("there is no time for a second opinion")

    def _keep_loading(self) -> None:
        """A server that is down when the robot starts may be up later."""
        while not self._model:
            try:
                self._model, self.fault = self._load(), ""
                self._loaded.set()
            except Exception as error:
                self.fault = describe(error)
                if self._closed.wait(_RELOAD_SECONDS):
                    return
