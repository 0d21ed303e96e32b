"""Helps the parser with turns that are only a phrase, whose act depends on the turn before.

The network sees one turn at a time, so it may take "and the comb" for a question and "no the plate"
for a statement. Such a turn is tagged as if it had been said in a form that the network knows.
"""

import re
from collections.abc import Callable, Collection, Sequence
from functools import partial

from rei_tocc import lang
from rei_tocc.lang.verbs import is_verb
from rei_tocc.parse.tags import Act, Tags

_LONGEST_PHRASE = 4
_FRAGMENTS = (Act.CORRECTION, Act.ADDITION, Act.ANSWER)


def in_usual_words(text: str, is_answer: bool, people: Collection[str]) -> str:
    """Rewords a few forms that the network reads badly.

    For example, "the cup can go in too" becomes "and the cup too". `is_answer` says that the robot
    has just asked something. `people` has the names of those who are present, in lower case.
    """
    usual, names = (
        lang.table("ellipsis")["usual"],
        lang.pattern("not_name", "ellipsis").search(text),
    )
    are_people = names and all(name.lower() in people for name in names.groups())
    if names and are_people and not any(map(is_verb, text.lower().split())):
        return str(usual["not_name"].format(name=names[2]))
    if (other := lang.pattern("other_name", "ellipsis").search(text)) and other[
        "name"
    ].lower() in people:
        return str(usual["not_name"].format(name=other["name"]))
    text = lang.pattern("vocative", "ellipsis").sub(partial(_set_apart, people), text)
    for name in (
        "goes_too",
        "so_can",
        "lives_in",
        "unmarked_repair",
        "its",
        *(["will_do"] if is_answer else []),
    ):
        text = lang.pattern(name, "ellipsis").sub(usual[name], text)
    return text


def _set_apart(people: Collection[str], vocative: re.Match[str]) -> str:
    """Writes the robot's name as "robot", between commas, unless a person here has that name."""
    if vocative["name"].lower() in people:
        return vocative[0]
    follows_word = vocative.string[: vocative.start()][-1:].isalnum()
    name = lang.table("ellipsis")["usual"]["robot"]
    return f"{',' * follows_word}{vocative['before']}{name}{',' * (vocative['after'] is not None)}"


def act_of_bare_phrase(words: Sequence[str], name_ends: Collection[int]) -> tuple[Act, int] | None:
    """Returns the act of a turn that is only a phrase, and the index where the phrase starts.

    For "no the plate", that is a correction and 1. `name_ends` has the indexes at which the names
    of objects end. Returns None for any other kind of turn.
    """
    if not (lead := lang.pattern("lead", "ellipsis").match(" ".join(words))):
        return None
    start = len(lead[0].split())
    end = len(words) - (words[-1] in lang.word_class("polite") or words[-1] in ".!")
    phrase_ends = {
        *name_ends,
        *(n + 1 for n, w in enumerate(words) if w in lang.word_class("pro_forms")),
    }
    # "And the bowl on the trolley" is two phrases with a preposition between.
    inner = (n for n in phrase_ends if start < n < end and words[n] in lang.word_class("in", "on"))
    cut = min(inner, default=end) if lead["addition"] else end
    if end not in phrase_ends or max(cut - start, end - cut) > _LONGEST_PHRASE:
        return None
    act = Act.CORRECTION if lead["correction"] else Act.ADDITION if lead["addition"] else Act.ANSWER
    return act, start


def tags_as(
    act: Act, words: Sequence[str], start: int, tag: Callable[[tuple[str, ...]], Tags]
) -> Tags:
    """Returns the tags of a bare phrase that starts at `start` and is known to have this act.

    `tag` runs the network. Unless that is sure of a fragment or a request by itself, the phrase is
    tagged again after the usual opening of a correction, which gives its roles, and is given `act`.
    """
    tags = tag(tuple(words))
    if tags.shows(*_FRAGMENTS, Act.REQUEST):
        return tags
    lead = lang.table("ellipsis")["usual"]["lead"].split()
    tags = tag((*lead, *words[start:])).without_first(len(lead)).after_chat(start)
    courtesy = lang.word_class("polite") | set(".,!")
    return tags.with_act(act, [n for n in range(start, len(words)) if words[n] not in courtesy])
