"""Finds where a text mentions objects. Scoring uses this, so no resolver or planner may."""

from rei_core.mentions.finder import Match, aliases, find_mentions, names_thing
from rei_core.mentions.transcript import Span, Transcript, tidy

__all__ = ["Match", "Span", "Transcript", "aliases", "find_mentions", "names_thing", "tidy"]
