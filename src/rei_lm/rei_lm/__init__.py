"""The interface to language models, with a local back end and one for OpenAI-compatible servers.

`load_model` opens either. A `LanguageModel` can do two things: `generate` text, and `choose` among
given options.
"""

from rei_lm.decoding import THINKING, Decoding
from rei_lm.loading import (
    DEFAULT_MODEL,
    DEVICES,
    REQUEST_TIMEOUT,
    check_server_options,
    load_model,
    server_url,
)
from rei_lm.protocol import BackEnd, Choice, Completion, LanguageModel, Message, Prompt
from rei_lm.text.grammar import grammar_of, literal, one_of
from rei_lm.text.prompts import read_messages
from rei_lm.wrappers.budget import CappedModel, Caps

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
    "check_server_options",
    "grammar_of",
    "literal",
    "load_model",
    "one_of",
    "read_messages",
    "server_url",
]
