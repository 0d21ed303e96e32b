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
"""How much of the prompt's end is searched for the object that the next option may name."""
_KEPT_THOUGHTS = 256
_HELLO = Prompt((Message("user", "Say hello."),))


class _Generated(NamedTuple):
    """The result of one decoding loop."""

    text: str
    stopped: bool
    """Whether it ended at one of the stop strings."""
    ended: bool
    """Whether it ended for any reason other than the token limit."""
    tokens: int
    reused: int
    """How many of the prompt's tokens came from the cache."""


class LocalModel:
    """A causal language model in this process. Calls from several threads take turns.

    `concurrency` is how many plans may be in progress at once, each with its own cache. With
    `speed_up`, the model may be given faster kernels, and can then be neither trained nor saved.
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
        self._lock = threading.Lock()
        self._thoughts: OrderedDict[tuple[Message, ...], _Generated] = OrderedDict()
        ends = model.generation_config.eos_token_id
        self._end_tokens = {
            tokenizer.eos_token_id,
            *(ends if isinstance(ends, list) else [ends]),
        } - {None}
        self._guides = Guides(tokenizer, self._config.vocab_size, self._end_tokens)
        self._detect_thinking_tags()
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
        with self._lock:
            began = time.perf_counter()
            thought, thinking = self._think(prompt, max_tokens)
            if thought is None:
                seconds = time.perf_counter() - began
                return Completion("", True, Usage(1, seconds=seconds, thinking_tokens=thinking))
            tokens = self._format.encode(prompt, thought)

            def read(generated: list[int]) -> tuple[str, bool]:
                text = self._tokenizer.decode(generated, skip_special_tokens=True)
                return before_stop(without_thinking(text).answer, stop, prompt.reply_start)

            guide = self._guides.for_grammar(grammar)
            reply = self._decode(tokens, prompt.cache_key, max_tokens, guide, read)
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

        with self._lock:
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
    def _detect_thinking_tags(self) -> None:
        """Generates a few tokens to see whether the model opens a block of thinking itself.

        Some models do, though their chat template shows no sign of it.
        """
        known = [tags for tags in THINKING_TAGS if self._format.mentions(tags.closing)]
        if known and not self._format.tags:
            self._passes.begin(self._model, self._format.encode(_HELLO), "")
            generated: list[int] = []
            for _ in range(8):
                generated.append(int(self._passes.extend(generated, [])[0].argmax()))
            start = self._tokenizer.decode(generated).lstrip()
            self._format.tags = next((t for t in known if start.startswith(t.opening)), None)

    def _think(self, prompt: Prompt, answer_tokens: int) -> tuple[str | None, int]:
        """Returns the model's thinking, or None if it does not end, and the tokens just spent on
        it.

        The steps of a plan have the same messages, so the model thinks once for them all.
        """
        if not (self._format.thinks and (tags := self._format.tags)):
            return "", 0
        spent = 0
        if not (thought := self._thoughts.pop(prompt.messages, None)):
            tokens, room = self._format.encode_for_thinking(prompt), self._decoding.thinking_tokens
            if limit := self._context_length:
                room = max(min(room, limit - len(tokens) - answer_tokens), 1)
            thought = self._decode(
                tokens,
                prompt.cache_key,
                room,
                Guide(),
                lambda generated: before_stop(self._tokenizer.decode(generated), [tags.closing]),
            )
            spent = thought.tokens
        self._thoughts[prompt.messages] = thought
        if len(self._thoughts) > _KEPT_THOUGHTS:
            self._thoughts.popitem(last=False)
        return thought.text if thought.stopped else None, spent

    def _decode(
        self,
        tokens: list[int],
        key: str,
        limit: int,
        guide: Guide,
        read: Callable[[list[int]], tuple[str, bool]],
    ) -> _Generated:
        """Generates up to `limit` tokens after a prompt.

        Two things save passes: tokens that the grammar forces are added without one, and each pass
        also verifies a draft of the next tokens. `read` returns the text of the tokens so far, and
        whether it has reached a stop string.
        """
        self._check_length(len(tokens) + limit)
        reused, sample = self._passes.begin(self._model, tokens, key), self._sampler(tokens)
        generated, text, stopped, ended = list[int](), "", False, False

        def add(new: list[int]) -> bool:
            nonlocal text, stopped, ended
            fits = len(generated) + len(new) <= limit
            generated.extend(new[: limit - len(generated)])
            text, stopped = read(generated)
            ended = stopped or (fits and (guide.finished or not self._end_tokens.isdisjoint(new)))
            return not ended and len(generated) < limit

        going = add(guide.take_forced())
        while going:
            draft = guide.draft(tokens + generated) if self._passes.checks_drafts else []
            draft = draft[: limit - len(generated) - 1]
            for row, guess in zip(
                self._passes.extend(generated, draft), [*draft, None], strict=True
            ):
                if not (going := add([guide.take_best(sample(row))])) or generated[-1] != guess:
                    break
            going = going and add(guide.take_forced())
        self._passes.end()
        return _Generated(text, stopped, ended, len(generated), reused)

    def _sampler(self, tokens: list[int]) -> Callable[[torch.Tensor], torch.Tensor]:
        """Returns a function that adds Gumbel noise to logits, so that their argmax is a sample.

        The noise depends only on the seed and the prompt, and so not on the order of calls.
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
    def _context_length(self) -> int | None:
        return getattr(self._config, "max_position_embeddings", None)

    def _check_length(self, count: int) -> None:
        if (limit := self._context_length) and count > limit:
            raise NoAnswerError(
                f"the prompt and reply need {count} tokens; the model takes {limit}"
            )
