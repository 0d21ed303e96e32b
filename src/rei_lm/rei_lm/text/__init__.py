"""Text that goes to or comes from any back end: prompts, grammars and replies."""
