"""The language-model protocol and its back ends."""

from rei_lm.loading import DEFAULT_MODEL, DEVICES, load_model
from rei_lm.prompts import read_messages
from rei_lm.protocol import Choice, Completion, LanguageModel, Message, Prompt

__all__ = [
    "DEFAULT_MODEL",
    "DEVICES",
    "Choice",
    "Completion",
    "LanguageModel",
    "Message",
    "Prompt",
    "load_model",
    "read_messages",
]
