"""Uses a language model behind any OpenAI-compatible URL."""

from rei_lm.remote.model import RemoteModel

__all__ = ["RemoteModel"]
