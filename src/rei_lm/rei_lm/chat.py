"""From a `Prompt` to tokens."""

import re
from collections.abc import Sequence
from typing import Any

from rei_lm.protocol import Message, Prompt


class ChatFormat:
    """Lays prompts out by a tokenizer's chat template, or as a plain transcript if it has none."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        added = tokenizer.added_tokens_decoder.values()
        special = {*tokenizer.all_special_tokens, *(t.content for t in added if t.special)}
        self._special = re.compile("|".join(map(re.escape, special)) or "(?!)")

    def encode(self, prompt: Prompt) -> list[int]:
        messages = [Message(m.role, self._as_text(m.content)) for m in prompt.messages]
        reply_start = self._as_text(prompt.reply_start)
        if self._tokenizer.chat_template is None:
            transcript = "".join(f"{m.role.capitalize()}:\n{m.content}\n\n" for m in messages)
            return list(self._tokenizer.encode(f"{transcript}Assistant:\n{reply_start}"))
        return self._plain(self._render(messages) + reply_start)

    def encode_options(self, prompt: Prompt, options: Sequence[str]) -> list[list[int]]:
        """Each option's tokens where it follows the prompt, which some tokenizers tell apart."""
        tail = "\n" + self._as_text(prompt.reply_start).rpartition("\n")[2]
        before = self._plain(tail)
        texts = [self._as_text(option) for option in options]
        joined = self._tokenizer([tail + text for text in texts], add_special_tokens=False)
        return [
            tokens[len(before) :] if tokens[: len(before)] == before else self._plain(text)
            for tokens, text in zip(joined["input_ids"], texts, strict=True)
        ]

    def _render(self, messages: list[Message]) -> str:
        from jinja2 import TemplateError

        chat = [{"role": m.role, "content": m.content} for m in messages]
        try:
            return str(
                self._tokenizer.apply_chat_template(
                    chat, tokenize=False, add_generation_prompt=True
                )
            )
        except TemplateError:
            if len(messages) < 2 or messages[0].role != "system":
                raise
            # Some templates, such as Gemma's, have no system role.
            system, first, *rest = messages
            return self._render([Message("user", f"{system.content}\n\n{first.content}"), *rest])

    def _plain(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False))

    def _as_text(self, text: str) -> str:
        """Breaks up control tokens, so that what a person says cannot end or start a message."""
        return self._special.sub(lambda match: f"{match[0][0]} {match[0][1:]}", text)
