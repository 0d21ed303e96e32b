"""Converts a `Prompt` to tokens."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from rei_lm.protocol import Message, Prompt, without_system_role
from rei_lm.text.replies import HARMONY, THINKING_TAGS, ThinkingTags

_TODAY = datetime(2024, 7, 26)
"""Templates that insert today's date get this one, so that prompts stay the same. It is Llama 3's
own default."""
_DATE_CODES = ("%-d", *(f"%{letter}" for letter in "aAbBdeFHIjmMpSyY"))
_FIXED_CLOCK = (
    "{% macro strftime_now(format) %}{{ format"
    + "".join(f"|replace('{code}', '{_TODAY.strftime(code)}')" for code in _DATE_CODES)
    + " }}{% endmacro %}{{ '' }}"
)
"""A Jinja macro that shadows transformers' `strftime_now`. It is put before the template, because a
template can be passed only plain data, and no function.
"""


class ChatFormat:
    """Lays prompts out by a tokenizer's chat template, or as a plain transcript if it has none.

    The reply never starts inside a block of thinking: one that the template opens is closed.
    """

    def __init__(self, tokenizer: Any, thinking: bool = False) -> None:
        self._tokenizer, self._thinking = tokenizer, thinking
        added = tokenizer.added_tokens_decoder.values()
        special = {*tokenizer.all_special_tokens, *(t.content for t in added if t.special)}
        self._special = re.compile("|".join(map(re.escape, special)) or "(?!)")
        self.tags = self._tags_of_template()
        """The tags between which the model thinks, or None if it does not think."""

    @property
    def thinks(self) -> bool:
        """Whether thinking is wanted, and the template leaves room for it."""
        tags = self.tags
        return bool(self._thinking and tags and not self._ends_with(tags.closing, True))

    def mentions(self, tag: str) -> bool:
        """Returns whether the template or the added tokens have a tag. A base model has none."""
        template = self._tokenizer.chat_template
        return template is not None and (
            tag in str(template) or tag in self._tokenizer.get_added_vocab()
        )

    def encode(self, prompt: Prompt, thought: str = "") -> list[int]:
        """Returns the tokens of a prompt, up to the point at which the answer continues.

        `thought` is the thinking that the model wrote after `encode_for_thinking`, if any.
        """
        reply_start = self._escaped(prompt.reply_start)
        if self._tokenizer.chat_template is None:
            blocks = (
                f"{m.role.capitalize()}:\n{self._escaped(m.content)}" for m in prompt.messages
            )
            transcript = "".join(f"{message}\n\n" for message in blocks)
            return list(self._tokenizer.encode(f"{transcript}Assistant:\n{reply_start}"))
        text = self._render(prompt.messages, self._thinking)
        if (tags := self.tags) and not text.rstrip().endswith(tags.closing):
            text = f"{_opened(text, tags)}{thought or tags.gap}{tags.closing}{2 * tags.gap}"
        return self._tokenize(text + reply_start)

    def encode_for_thinking(self, prompt: Prompt) -> list[int]:
        """Returns the prompt's tokens up to the start of the thinking. Call it only if `thinks`."""
        assert self.tags
        return self._tokenize(_opened(self._render(prompt.messages, True), self.tags))

    def encode_options(self, prompt: Prompt, options: Sequence[str]) -> list[list[int]]:
        """Returns each option's tokens as they would be after the prompt.

        Some tokenizers split a text differently there than on its own.
        """
        tail = "\n" + self._escaped(prompt.reply_start).rpartition("\n")[2]
        before = self._tokenize(tail)
        texts = [self._escaped(option) for option in options]
        joined = self._tokenizer([tail + text for text in texts], add_special_tokens=False)
        return [
            tokens[len(before) :] if tokens[: len(before)] == before else self._tokenize(text)
            for tokens, text in zip(joined["input_ids"], texts, strict=True)
        ]

    def _tags_of_template(self) -> ThinkingTags | None:
        if self._tokenizer.chat_template is None:
            return None
        if self.mentions("<|channel|>") and self._ends_with("<|start|>assistant", True):
            return HARMONY
        for tags in filter(lambda tags: self.mentions(tags.opening), THINKING_TAGS):
            if self._ends_with(tags.opening, True) or self._ends_with(tags.closing, False):
                return tags
        return None

    def _ends_with(self, tag: str, thinking: bool) -> bool:
        return self._render([Message("user", "Hello.")], thinking).rstrip().endswith(tag)

    def _render(self, messages: Sequence[Message], thinking: bool) -> str:
        from jinja2 import TemplateError

        template = self._tokenizer.get_chat_template()
        clock = _FIXED_CLOCK if "strftime_now" in template else ""
        try:
            return str(
                self._tokenizer.apply_chat_template(
                    [{"role": m.role, "content": self._escaped(m.content)} for m in messages],
                    tokenize=False,
                    add_generation_prompt=True,
                    enable_thinking=thinking,
                    thinking=thinking,  # DeepSeek's and Granite's name for it.
                    chat_template=clock + template,
                )
            )
        except TemplateError:
            if messages[0].role != "system":
                raise
            return self._render(without_system_role(messages), thinking)

    def _tokenize(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False))

    def _escaped(self, text: str) -> str:
        """Breaks up control tokens, so that what a person says cannot end or start a message."""
        return self._special.sub(lambda match: f"{match[0][0]} {match[0][1:]}", text)


def _opened(text: str, tags: ThinkingTags) -> str:
    return text if text.rstrip().endswith(tags.opening) else text + tags.opening + tags.gap
