"""Dialogues in which a pronoun simply means what was last spoken of.

The written dialogues are mostly about the harder cases, where it does not. Without these, the
ranker would learn too little trust in the commonest cue of all.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rei_tocc.fitting import action_of, lang, things
from rei_training.markup import LabelledDialogue, LabelledTurn, phrase_spans

_ANY_THING = ("put", "bring", "pick_up", "discard", "clean")
"""The actions that suit nearly every portable thing."""


def follow_on_dialogues(
    turns: Sequence[LabelledTurn],
    earlier: Sequence[LabelledDialogue],
    count: int,
    rng: random.Random,
) -> Iterator[tuple[LabelledDialogue, int]]:
    """Joins other talk, a turn about one thing, and a request with "it".

    Each dialogue comes with the number of its turns that are not to be learnt from.
    """
    remarks = [(turn, name) for turn in turns if (name := _only_subject(turn))]
    requests = [turn for turn in turns if _asks_about_it(turn)]
    for _ in range(count if remarks and requests else 0):
        (remark, name), request = rng.choice(remarks), rng.choice(requests)
        before = [rng.choice(earlier) for _ in range(rng.choice((0, 1, 1, 2)))]
        talk = [turn for dialogue in before for turn in dialogue.turns]
        talk += [turn for turn, _ in rng.sample(remarks, min(rng.choice((0, 0, 1)), len(remarks)))]
        words = [replace(w, referent=name if w.role == "t" else "") for w in request.words]
        others = [entry.name for entry in rng.sample(things.entries(), rng.choice((3, 8, 20)))]
        others += [thing for dialogue in before for thing in dialogue.things]
        listed = [
            name,
            *(other for other in others if things.look_up(other) != things.look_up(name)),
        ]
        yield LabelledDialogue([*talk, remark, LabelledTurn(words)], listed), len(talk) + 1


def _only_subject(turn: LabelledTurn) -> str:
    """Returns the portable thing that a turn is about, if it names no other but as a place."""
    words = turn.words
    spans = [(a, b) for a, b in phrase_spans(words) if words[a].role != "p"]
    subjects = [
        (a, b)
        for a, b in spans
        if not a or words[a - 1].text not in lang.word_class("prepositions")
    ]
    if len(subjects) != 1 or not {word.act for word in words} <= {"", "ask", "do"}:
        return ""
    said = [word.text.lower() for word in words[slice(*subjects[0])]]
    entry = things.look_up(" ".join(said))
    single = entry and entry.kind == "item" and not lang.is_plural(said[-1])
    return entry.name if entry and single and not words[subjects[0][0]].vague else ""


def _asks_about_it(turn: LabelledTurn) -> bool:
    """Tells whether a turn is one request about "it", in which nothing else could be meant."""
    words = turn.words
    targets = [word.text.lower() for word in words if word.role in ("t", "o", "x", "c")]
    action = action_of([word.text.lower() for word in words if word.verb])
    single = sum(word.opens_clause for word in words) == 1 and any(w.act == "do" for w in words)
    return targets == ["it"] and single and action in _ANY_THING
