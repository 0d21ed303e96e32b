"""The language-model protocol and its back ends."""

from rei_lm.budget import CappedModel, Caps
from rei_lm.decoding import THINKING, Decoding
from rei_lm.loading import DEFAULT_MODEL, DEVICES, REQUEST_TIMEOUT, load_model, server_url
from rei_lm.prompts import read_messages
from rei_lm.protocol import BackEnd, Choice, Completion, LanguageModel, Message, Prompt

__all__ = [
    "DEFAULT_MODEL",
    "DEVICES",
    "REQUEST_TIMEOUT",
    "THINKING",
    "BackEnd",
    "CappedModel",
    "Caps",
    "Choice",
    "Completion",
    "Decoding",
    "LanguageModel",
    "Message",
    "Prompt",
    "load_model",
    "read_messages",
    "server_url",
]
