"""Finds things that were named together, which "them" means and "it" cannot choose among."""

from collections.abc import Sequence

from rei_tocc import lang
from rei_tocc.ground import names
from rei_tocc.ground.binding import Binding
from rei_tocc.ground.discourse import Discourse
from rei_tocc.ground.mentions import Mention
from rei_tocc.parse.words import Word


def listed_with(discourse: Discourse, thing: str, mentions: Sequence[Mention]) -> list[str]:
    """Returns the things in the list where `thing` was last named, including itself."""
    runs: list[list[Mention]] = []
    for mention in mentions:
        last = runs[-1][-1] if runs else mention
        between = discourse.turns[mention.turn][last.end : mention.start]
        if runs and last.turn == mention.turn and _joins(between):
            runs[-1].append(mention)
        else:
            runs.append([mention])
    lists = ([mention.thing for mention in run] for run in reversed(runs))
    return list(dict.fromkeys(next((found for found in lists if thing in found), [])))


def together(discourse: Discourse, binding: Binding, mentions: Sequence[Mention]) -> Binding:
    """Binds a plural pronoun to all things of a list, or else to the two likeliest."""
    group = listed_with(discourse, binding.referent, mentions)
    pair = [name for name, probability in binding.probabilities[:2] if probability > 0.1]
    spoken_of = [m for m in mentions if m.thing in pair]
    singular = not any(lang.is_plural(discourse.turns[m.turn][m.end - 1].lower) for m in spoken_of)
    if len(group) < 2 and singular and len({m.thing for m in spoken_of}) == 2:
        group = list(dict.fromkeys(m.thing for m in spoken_of))
    if len(group) < 2:
        return binding
    return binding.chosen(
        *group, confidence=sum(c for name, c in binding.probabilities if name in group)
    )


def _joins(between: Sequence[Word]) -> bool:
    """Returns whether these words join two mentions into a list, as "and the old" does."""
    rest = [
        word.lower
        for word in between
        if word.lower not in lang.word_class("conjunctions", "alternatives")
    ]
    modifiers = all(
        word in lang.word_class("determiners") or names.attribute_class(word) for word in rest
    )
    return len(rest) < len(between) and modifiers
