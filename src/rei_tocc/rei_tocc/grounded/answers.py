"""The resolver's questions, and the plain answers to them.

An answer that says more than which thing is meant is left to the reader, as any other turn is.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from rei_core import Question, Speaker, Turn, spoken
from rei_tocc.grounded.case import Case
from rei_tocc.grounded.mentions import Match, Mention
from rei_tocc.grounded.words import NEGATIONS, ORDINALS

_OPENINGS = ("do you mean ", "what do you mean by ", "which thing ", "where should ")
_YES = frozenset(("yes", "yeah", "yep", "yup", "right", "correct", "exactly", "sure"))
_NO = frozenset(("no", "nope", "none", "neither"))
_FILLERS = frozenset(
    "the a my that this it is it's that's one ones of them those these i mean meant want please "
    "oh um er well sorry course thanks not but in on".split()
)
_KNOWN = _YES | _NO | _FILLERS | ORDINALS.keys()


@dataclass(frozen=True)
class Answer:
    """What an answer says of one part of the request. Things are places in the list of names."""

    options: tuple[int, ...]
    chosen: frozenset[int]
    rejected: frozenset[int]


def question(options: Sequence[str], expression: str, role: str) -> Question:
    if options:
        *others, last = (f"the {spoken(name)}" for name in options)
        text = f"Do you mean {', '.join(others)}{' or ' if others else ''}{last}?"
    elif role == "destination":
        text = "Where should it go?"
    else:
        text = f'What do you mean by "{expression}"?' if expression else "Which thing is that?"
    return Question(text, tuple(options), expression, role)


def is_ours(turn: Turn) -> bool:
    """Whether a turn is worded as the resolver's questions are."""
    return turn.speaker is Speaker.ROBOT and turn.text.strip().lower().startswith(_OPENINGS)


def split_answers(turns: Sequence[Turn], names: Sequence[str]) -> tuple[list[Turn], list[Answer]]:
    """Takes questions that were plainly answered off the end of a dialogue."""
    turns, answers = list(turns), list[Answer]()
    while len(turns) >= 3 and turns[-3].speaker is Speaker.HUMAN:
        answer = _answer(turns[-2], turns[-1], names)
        if answer is None:
            break
        answers.insert(0, answer)
        del turns[-2:]
    return turns, answers


def settle(turns: Sequence[Turn], names: Sequence[str]) -> list[Turn]:
    """Takes the options out of earlier questions, lest they count as things that were spoken of."""
    turns = list(turns)
    for place, turn in enumerate(turns[:-2]):
        if is_ours(turn) and turn.text.strip().lower().startswith(_OPENINGS[0]):
            answer = _answer(turn, turns[place + 1], names)
            turns[place] = Turn(Speaker.ROBOT, "Which thing is that?")
            if answer and len(answer.chosen) == 1:
                name = spoken(names[min(answer.chosen)])
                turns[place + 1] = Turn(Speaker.HUMAN, f"The {name}.")
    return turns


def was_repeated(turns: Sequence[Turn], names: Sequence[str]) -> bool:
    """Whether the last turn, which led to a question, itself followed one and named nothing."""
    if len(turns) < 3 or turns[-3].speaker is not Speaker.HUMAN:
        return False
    case = Case(turns[-2:], names)
    asked, reply = (case.mentions_in(span, Match.HEAD) for span in case.transcript.turns)
    return turns[-2].speaker is Speaker.ROBOT and len(asked) > 1 and not reply


def _answer(asked: Turn, reply: Turn, names: Sequence[str]) -> Answer | None:
    if asked.speaker is not Speaker.ROBOT:
        return None
    case = Case([asked, reply], names)
    in_question, in_reply = case.transcript.turns
    options = tuple(
        dict.fromkeys(m.thing for m in _best(case.mentions_in(in_question, Match.HEAD)))
    )
    choice = len(options) > 1 and "or" in case.transcript.lower(in_question)
    if not (choice or is_ours(asked)):
        return None
    if is_ours(asked) and not asked.text.strip().lower().startswith(_OPENINGS[0]):
        options = ()
    mentions = case.mentions_in(in_reply)
    named = {index for mention in mentions for index in range(*mention.span)}
    rest = [
        w
        for i in range(*in_reply)
        if i not in named and (w := case.transcript.words[i].text).strip(".,!")
    ]
    if not _KNOWN.issuperset(rest):
        return None

    chosen, rejected = set[int](), set[int]()
    for mention in _best([m for m in mentions if m.thing in options] or mentions):
        before = case.transcript.lower((max(mention.span[0] - 2, in_reply[0]), mention.span[0]))
        (rejected if "not" in before else chosen).add(mention.thing)
    for place in (ORDINALS[word] for word in rest if word in ORDINALS):
        if options and place < len(options):
            (rejected if "not" in rest and not rejected else chosen).add(options[place])
    if not (chosen or rejected):
        if not is_ours(asked):
            return None
        if (_NO | NEGATIONS).intersection(rest):
            rejected.update(options)
        elif options and _YES.intersection(rest):
            chosen.update(options)
        else:
            return None
    return Answer(options, frozenset(chosen - rejected), frozenset(rejected))


def _best(mentions: Sequence[Mention]) -> list[Mention]:
    """Of the things that the same words could name, those that they name most closely."""
    return [m for m in mentions if m.match == max(o.match for o in mentions if o.span == m.span)]
