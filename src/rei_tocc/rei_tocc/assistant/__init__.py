"""What the assistant adds to a resolver on a real robot. docs/assistant.md describes it."""

from rei_tocc.assistant.graph import AssistantOptions, assistant_graph
from rei_tocc.assistant.narration import Narrator
from rei_tocc.phrases import plain

__all__ = ["AssistantOptions", "Narrator", "assistant_graph", "plain"]
