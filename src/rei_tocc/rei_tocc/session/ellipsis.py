"""Turns that are only a phrase, whose act depends on the turn before.

The network sees one turn at a time, so it may take "and the comb" for a question and "no the plate"
for a statement. Such a turn is tagged as if it had been said in full.
"""

from collections.abc import Callable, Collection, Sequence

from rei_tocc import lang
from rei_tocc.lang.verbs import is_verb
from rei_tocc.parse.tags import Act, Tags

_LONGEST_PHRASE = 4
_FRAGMENTS = (Act.CORRECTION, Act.ADDITION, Act.ANSWER)


def in_usual_words(text: str, is_answer: bool, people: Collection[str]) -> str:
    """Rewords forms that the network reads badly: "the cup can go in too" is "and the cup too".

    `people` are the names of those who are present, in lower case.
    """
    usual, names = (
        lang.table("ellipsis")["usual"],
        lang.pattern("not_name", "ellipsis").search(text),
    )
    are_people = names and all(name.lower() in people for name in names.groups())
    if names and are_people and not any(map(is_verb, text.lower().split())):
        return str(usual["not_name"].format(name=names[2]))
    for name in ("goes_too", "unmarked_repair", "its", *(["will_do"] if is_answer else [])):
        text = lang.pattern(name, "ellipsis").sub(usual[name], text)
    return text


def act_of_bare_phrase(said: Sequence[str], name_ends: Collection[int]) -> tuple[Act, int] | None:
    """Returns what a turn does if it is only a phrase, and how many words lead up to that phrase.

    `name_ends` are the places at which the names of things end.
    """
    if not (lead := lang.pattern("lead", "ellipsis").match(" ".join(said))):
        return None
    start = len(lead[0].split())
    end = len(said) - (said[-1] in lang.word_class("polite") or said[-1] in ".!")
    ends = {*name_ends, *(n + 1 for n, w in enumerate(said) if w in lang.word_class("pro_forms"))}
    # "And the bowl on the trolley" is two phrases with a preposition between.
    inner = (n for n in ends if start < n < end and said[n] in lang.word_class("in", "on"))
    cut = min(inner, default=end) if lead["addition"] else end
    if end not in ends or max(cut - start, end - cut) > _LONGEST_PHRASE:
        return None
    act = Act.CORRECTION if lead["correction"] else Act.ADDITION if lead["addition"] else Act.ANSWER
    return act, start


def tags_as(
    act: Act, said: Sequence[str], start: int, tag: Callable[[tuple[str, ...]], Tags]
) -> Tags:
    """Returns the tags of a bare phrase that starts at `start` and is known to have this act."""
    tags = tag(tuple(said))
    if tags.shows(*_FRAGMENTS, Act.REQUEST):
        return tags
    lead = lang.table("ellipsis")["usual"]["lead"].split()
    tags = tag((*lead, *said[start:])).without_first(len(lead)).after_chat(start)
    return tags.with_acts_swapped(Act.CORRECTION, act)
