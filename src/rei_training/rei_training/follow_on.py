"""Generates easy dialogues, in which a pronoun refers to the thing that was mentioned last.

The model-written dialogues are mostly about harder cases. Without these easy ones, the ranker would
learn too little trust in recency, which is the commonest cue.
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
    """Yields dialogues of unrelated turns, a turn about one thing, and a request with "it".

    Each comes with the number of its leading turns that are only context, and give no examples.
    """
    remarks = [(turn, name) for turn in turns if (name := _only_subject(turn))]
    requests = [turn for turn in turns if _asks_about_it(turn)]
    for _ in range(count if remarks and requests else 0):
        (remark, name), request = rng.choice(remarks), rng.choice(requests)
        before = [rng.choice(earlier) for _ in range(rng.choice((0, 1, 1, 2)))]
        context = [turn for dialogue in before for turn in dialogue.turns]
        context += [
            turn for turn, _ in rng.sample(remarks, min(rng.choice((0, 0, 1)), len(remarks)))
        ]
        words = [replace(w, referent=name if w.role == "t" else "") for w in request.words]
        others = [entry.name for entry in rng.sample(things.entries(), rng.choice((3, 8, 20)))]
        others += [thing for dialogue in before for thing in dialogue.things]
        listed = [
            name,
            *(other for other in others if things.look_up(other) != things.look_up(name)),
        ]
        yield LabelledDialogue([*context, remark, LabelledTurn(words)], listed), len(context) + 1


def _only_subject(turn: LabelledTurn) -> str:
    """Returns the one portable thing that a turn is about, or "". Places do not count."""
    words = turn.words
    spans = [(a, b) for a, b in phrase_spans(words) if words[a].role != "p"]
    subjects = [
        (a, b)
        for a, b in spans
        if not a or words[a - 1].text not in lang.word_class("prepositions")
    ]
    if len(subjects) != 1 or not {word.act for word in words} <= {"", "ask", "do"}:
        return ""
    texts = [word.text.lower() for word in words[slice(*subjects[0])]]
    entry = things.look_up(" ".join(texts))
    single = entry and entry.kind == "item" and not lang.is_plural(texts[-1])
    return entry.name if entry and single and not words[subjects[0][0]].vague else ""


def _asks_about_it(turn: LabelledTurn) -> bool:
    """Returns whether a turn is a single request about "it", and names no rival for that."""
    words = turn.words
    targets = [word.text.lower() for word in words if word.role in ("t", "o", "x", "c")]
    action = action_of([word.text.lower() for word in words if word.verb])
    single = sum(word.opens_clause for word in words) == 1 and any(w.act == "do" for w in words)
    return targets == ["it"] and single and action in _ANY_THING
