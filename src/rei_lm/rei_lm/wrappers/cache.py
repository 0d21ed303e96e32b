"""Caches a model's replies in a folder, which several processes may share."""

import hashlib
import json
import logging
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from rei_core import BadAnswerError, InputError, Usage
from rei_core.files import atomic_write
from rei_lm.protocol import BackEnd, Choice, Completion, DeclinedError, Prompt

FORMAT = 1
"""A version that is part of every key. Increase it when the same call would be sent to a model in
another way.
"""

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _Entry:
    """The result of one call. A refusal or a bad answer is kept too, because it would recur."""

    usage: Usage
    text: str = ""
    truncated: bool = False
    index: int = 0
    log_likelihoods: Sequence[float] = ()
    exact: Sequence[bool] = ()
    bad_answer: str = ""
    no_answer: str = ""


def cache_folder(name: str) -> Path:
    """Creates the folder, and raises `InputError` if nothing can be written there."""
    folder = Path(name).expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot keep a cache in {folder}: {error.strerror}") from None
    return folder


class CachedModel:
    """Answers a call from the folder if it has been made before. Each reply is one JSON file.

    `identity` is everything that decides a reply besides the call itself, such as the model's
    revision.
    """

    def __init__(self, model: BackEnd, folder: Path, identity: Mapping[str, Any]) -> None:
        self._model, self._folder, self._identity = model, folder, identity
        self._warned = False

    @property
    def facts(self) -> Mapping[str, str]:
        return self._model.facts

    def generate(
        self, prompt: Prompt, max_tokens: int, stop: Sequence[str] = (), grammar: str = ""
    ) -> Completion:
        entry = self._cached_call(
            prompt,
            ["generate", max_tokens, list(stop), grammar],
            lambda: self._model.generate(prompt, max_tokens, stop, grammar),
        )
        return Completion(entry.text, entry.truncated, entry.usage)

    def choose(
        self, prompt: Prompt, options: Sequence[str], log_weights: Sequence[float]
    ) -> Choice:
        entry = self._cached_call(
            prompt,
            ["choose", list(options), list(map(float, log_weights))],
            lambda: self._model.choose(prompt, options, log_weights),
        )
        return Choice(entry.index, tuple(entry.log_likelihoods), tuple(entry.exact), entry.usage)

    def _cached_call(
        self, prompt: Prompt, arguments: list[Any], call: Callable[[], Completion | Choice]
    ) -> _Entry:
        messages = [(message.role, message.content) for message in prompt.messages]
        key = _digest([FORMAT, self._identity, messages, prompt.reply_start, arguments])
        path = self._folder / key[:2] / f"{key[2:]}.json"
        if entry := _read(path):
            entry = replace(entry, usage=replace(entry.usage, seconds=0.0, cached_calls=1))
        else:
            entry = self._store(path, _entry_from(call))
        if entry.bad_answer:
            raise BadAnswerError(entry.bad_answer, entry.usage)
        if entry.no_answer:
            raise DeclinedError(entry.no_answer, entry.usage)
        return entry

    def _store(self, path: Path, entry: _Entry) -> _Entry:
        """Stores a reply unless another caller has done so first, and returns the one that is kept.

        Two callers that miss the cache at once thus continue with the same reply, as a later run
        will.
        """
        fields = asdict(entry)
        text = json.dumps({"reply": fields, "sha256": _digest(fields)})
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                with atomic_write(path, overwrite=False) as draft:
                    draft.write_text(text)
            except FileExistsError:
                if first := _read(path):
                    return replace(first, usage=replace(first.usage, seconds=entry.usage.seconds))
                with atomic_write(path) as draft:  # The file that is there is damaged.
                    draft.write_text(text)
        except OSError as error:
            if not self._warned:
                _log.warning("warning: cannot add to the cache in %s: %s", self._folder, error)
            self._warned = True
        return entry


def _entry_from(call: Callable[[], Completion | Choice]) -> _Entry:
    try:
        reply = call()
    except BadAnswerError as error:
        return _Entry(error.usage, bad_answer=str(error))
    except DeclinedError as error:
        return _Entry(error.usage, no_answer=str(error))
    fields: dict[str, Any] = asdict(reply) | {"usage": reply.usage}
    return _Entry(**fields)


def _read(path: Path) -> _Entry | None:
    """Returns the entry in a file, or None if the file is missing or damaged."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        stored = json.loads(path.read_bytes())
        if _digest(fields := stored["reply"]) == stored["sha256"]:
            return _Entry(**fields | {"usage": Usage(**fields["usage"])})
    return None


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
