"""The `LanguageModel` protocol on top of a transformers model."""

import hashlib
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import torch

from rei_core import BadAnswerError, NoAnswerError, Usage
from rei_lm.decoding import Decoding
from rei_lm.local.checking import fastest_passes
from rei_lm.local.guided_decoding import Guide, Guides
from rei_lm.local.search import Branch, best_option
from rei_lm.local.tokenization import ChatFormat
from rei_lm.protocol import Choice, Completion, Message, Prompt
from rei_lm.text.replies import THINKING_TAGS, before_stop, without_thinking

_RECENT_TOKENS = 160
"""The end of a prompt, which tells what the next option is likely to name."""
_KEPT_THOUGHTS = 256
_HELLO = Prompt((Message("user", "Say hello."),))


class _Written(NamedTuple):
    text: str
    stopped: bool
    """It ended at one of the marks to stop at."""
    ended: bool
    """It ended in any way but by its limit."""
    tokens: int
    reused: int


class LocalModel:
    """A causal language model. Calls from several threads take turns.

    `concurrency` is how many plans are written in turns. With `speed_up` the model may be given
    faster kernels, and can then be neither trained nor saved.
    """

    def __init__(
        self,
        model: Any,
        tokenizer: Any,
        facts: Mapping[str, str] | None = None,
        decoding: Decoding | None = None,
        *,
        concurrency: int = 1,
        speed_up: bool = False,
    ) -> None:
        self._model, self._tokenizer = model.eval(), tokenizer
        self._decoding = decoding = decoding or Decoding()
        self._config = model.config.get_text_config()
        self._format = ChatFormat(tokenizer, decoding.thinking == "on")
        self._passes = fastest_passes(model, concurrency, speed_up)
        self._turn = threading.Lock()
        self._thoughts: OrderedDict[tuple[Message, ...], _Written] = OrderedDict()
        ends = model.generation_config.eos_token_id
        self._ends = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {
            None
        }
        self._guides = Guides(tokenizer, self._config.vocab_size, self._ends)
        self._notice_thinking()
        self.facts = {
            "back_end": "transformers",
            "chooses_by": "likelihood",
            "grammars": "llguidance",
            "greedy": str(not decoding.temperature).lower(),
            **({"seed": str(decoding.seed)} if decoding.temperature else {}),
            "thinks": str(self._format.thinks).lower(),
            "chat_template": str(tokenizer.chat_template is not None).lower(),
            "passes": self._passes.name,
            **(facts or {}),
        }

    @torch.inference_mode()
    def generate(
        self, prompt: Prompt, max_tokens: int, stop: Sequence[str] = (), grammar: str = ""
    ) -> Completion:
        with self._turn:
            began = time.perf_counter()
            thought, thinking = self._think(prompt, max_tokens)
            if thought is None:
                seconds = time.perf_counter() - began
                return Completion("", True, Usage(1, seconds=seconds, thinking_tokens=thinking))
            tokens = self._format.encode(prompt, thought)

            def read(made: list[int]) -> tuple[str, bool]:
                text = self._tokenizer.decode(made, skip_special_tokens=True)
                return before_stop(without_thinking(text).answer, stop, prompt.reply_start)

            guide = self._guides.for_grammar(grammar)
            reply = self._write(tokens, prompt.cache_key, max_tokens, guide, read)
            seconds = time.perf_counter() - began
        usage = Usage(1, len(tokens), reply.reused, reply.tokens, seconds, thinking_tokens=thinking)
        return Completion(reply.text, not reply.ended, usage)

    @torch.inference_mode()
    def choose(
        self, prompt: Prompt, options: Sequence[str], log_weights: Sequence[float]
    ) -> Choice:
        if not options or not all(options):
            raise ValueError("there must be options to choose from, and none may be empty")

        def expand(batch: Sequence[Branch]) -> list[list[float]]:
            rows = self._passes.expand(batch).float().log_softmax(-1)
            return [row[list(b.children)].tolist() for b, row in zip(batch, rows, strict=True)]

        with self._turn:
            began = time.perf_counter()
            encoded = self._format.encode_options(prompt, options)
            thought, thinking = self._think(prompt, longest := max(map(len, encoded)))
            if thought is None:
                usage = Usage(1, seconds=time.perf_counter() - began, thinking_tokens=thinking)
                raise BadAnswerError("the thinking does not end within thinking_tokens", usage)
            tokens = self._format.encode(prompt, thought)
            self._check_length(len(tokens) + longest)
            reused = self._passes.begin(self._model, tokens, prompt.cache_key, prompt.messages)
            best, scores, exact = best_option(
                encoded, log_weights, expand, tokens[-_RECENT_TOKENS:]
            )
            self._passes.end()
            seconds = time.perf_counter() - began
        usage = Usage(1, len(tokens), reused, len(encoded[best]), seconds, thinking_tokens=thinking)
        return Choice(best, tuple(scores), tuple(exact), usage)

    @torch.inference_mode()
    def _notice_thinking(self) -> None:
        """Some models open a block of thinking themselves, which their template does not show."""
        known = [tags for tags in THINKING_TAGS if self._format.mentions(tags.closing)]
        if known and not self._format.tags:
            self._passes.begin(self._model, self._format.encode(_HELLO), "")
            made: list[int] = []
            for _ in range(8):
                made.append(int(self._passes.extend(made, [])[0].argmax()))
            start = self._tokenizer.decode(made).lstrip()
            self._format.tags = next((t for t in known if start.startswith(t.opening)), None)

    def _think(self, prompt: Prompt, answer_tokens: int) -> tuple[str | None, int]:
        """Returns the thinking, or None if it does not end, and the tokens that it took now.

        The steps of a plan have the same messages, so the model thinks once for them all.
        """
        if not (self._format.thinks and (tags := self._format.tags)):
            return "", 0
        spent = 0
        if not (thought := self._thoughts.pop(prompt.messages, None)):
            tokens, room = self._format.encode_for_thinking(prompt), self._decoding.thinking_tokens
            if limit := self._longest:
                room = max(min(room, limit - len(tokens) - answer_tokens), 1)
            thought = self._write(
                tokens,
                prompt.cache_key,
                room,
                Guide(),
                lambda made: before_stop(self._tokenizer.decode(made), [tags.closing]),
            )
            spent = thought.tokens
        self._thoughts[prompt.messages] = thought
        if len(self._thoughts) > _KEPT_THOUGHTS:
            self._thoughts.popitem(last=False)
        return thought.text if thought.stopped else None, spent

    def _write(
        self,
        tokens: list[int],
        key: str,
        limit: int,
        guide: Guide,
        read: Callable[[list[int]], tuple[str, bool]],
    ) -> _Written:
        """Each pass also takes what the grammar forces, and checks a guess at what follows.

        `read` gives the text of the tokens so far, and whether it has reached a mark to stop at.
        """
        self._check_length(len(tokens) + limit)
        reused, sample = self._passes.begin(self._model, tokens, key), self._sampler(tokens)
        made, text, stopped, ended = list[int](), "", False, False

        def add(new: list[int]) -> bool:
            nonlocal text, stopped, ended
            fits = len(made) + len(new) <= limit
            made.extend(new[: limit - len(made)])
            text, stopped = read(made)
            ended = stopped or (fits and (guide.finished or not self._ends.isdisjoint(new)))
            return not ended and len(made) < limit

        going = add(guide.take_forced())
        while going:
            draft = guide.draft(tokens + made) if self._passes.checks_drafts else []
            draft = draft[: limit - len(made) - 1]
            for row, guess in zip(self._passes.extend(made, draft), [*draft, None], strict=True):
                if not (going := add([guide.take_best(sample(row))])) or made[-1] != guess:
                    break
            going = going and add(guide.take_forced())
        self._passes.end()
        return _Written(text, stopped, ended, len(made), reused)

    def _sampler(self, tokens: list[int]) -> Callable[[torch.Tensor], torch.Tensor]:
        """Adds Gumbel noise to logits, so that their maximum is a sample.

        The noise depends on the seed and the prompt alone, and so not on the order of calls.
        """
        if not (temperature := self._decoding.temperature):
            return lambda logits: logits
        digest = hashlib.sha256(repr((self._decoding.seed, tokens)).encode()).digest()
        rng = torch.Generator().manual_seed(int.from_bytes(digest[:7]))

        def sample(logits: torch.Tensor) -> torch.Tensor:
            noise = -torch.empty(len(logits), dtype=torch.float64).exponential_(generator=rng).log()
            return logits.cpu().double() + temperature * noise

        return sample

    @property
    def _longest(self) -> int | None:
        return getattr(self._config, "max_position_embeddings", None)

    def _check_length(self, count: int) -> None:
        if (limit := self._longest) and count > limit:
            raise NoAnswerError(
                f"the prompt and reply need {count} tokens; the model takes {limit}"
            )
