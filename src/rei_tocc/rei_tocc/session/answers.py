"""Applies the answer to one of the session's own questions."""

from collections.abc import Sequence
from dataclasses import replace

from rei_core import Question
from rei_tocc import lang
from rei_tocc.ground.binding import Binding, Hint
from rei_tocc.ground.meaning import content_words
from rei_tocc.ground.mentions import Mention
from rei_tocc.parse.tags import Act
from rei_tocc.parse.words import Word, text_of
from rei_tocc.session import edits, questions
from rei_tocc.session.clauses import FRAGMENTS
from rei_tocc.session.history import History
from rei_tocc.session.order import Order, rebind

_REMARK_WORDS = 3
"""Fewer words than this beside an answer, such as "not" or "over there", may be a part of it."""
_LONGEST_STATEMENT = 12
_SAYS_MORE = 0.5
"""A reply is more than an answer if it is this likely to be a request, a stop or a question."""


def narrowed(
    order: Order, slot: Binding, question: Question, history: History, number: int
) -> Order | None:
    """Returns the order with the answer in turn `number` applied to `slot`, the phrase in doubt.

    Returns None if the turn is more than an answer, such as "no, wash the plate instead". The
    session then reads it like any other turn.
    """
    if questions.is_about_instance(slot) or history.turns[number].pointing:
        if not (hint := _hint(slot, question, history, number)):
            return None
        return rebind(order, slot.chain, lambda b: replace(b, choice=None, hints=(*b.hints, hint)))
    if edits.is_place_for(slot, history.words[number]):
        return None
    # The robot may have put the question in its own words, with other options.
    options = questions.things_named(history.mentions(number - 1)) if question.options else []
    options = options or list(question.options)
    found = questions.answered(slot, options, history.words[number], history.mentions(number))
    found = found or questions.answered(slot, options, *_without_remarks(history, number))
    if not found and (described := _described(options, history, number)):
        found = replace(slot.chosen(described), hints=(Hint(history.words[number]),))
    if not found:
        return None

    def answered(other: Binding) -> Binding:
        naming = other.naming if found.referents else None
        return replace(found, phrase=other.phrase, naming=naming, antecedent=other.antecedent)

    return rebind(order, slot.chain, answered)


def _without_remarks(history: History, number: int) -> tuple[tuple[Word, ...], list[Mention]]:
    """Returns the words and mentions of a reply, without a reason that is given beside the answer.

    In "the small one, the big one leaks", only the first three words say which is meant.
    """
    words, frames = history.words[number], history.parse(number).frames
    answers = [frame for frame in frames if frame.act in FRAGMENTS]
    asides = (*FRAGMENTS, Act.STATEMENT, Act.YES, Act.NO)
    if answers and all(frame.act in asides for frame in frames):
        remarks = (frame for frame in frames if frame.act is Act.STATEMENT)
        cut = {
            n for f in remarks if f.end - f.start >= _REMARK_WORDS for n in range(f.start, f.end)
        }
        words = tuple(word for word in words if word.index not in cut)
    kept = {word.index for word in words}
    return words, [mention for mention in history.mentions(number) if mention.start in kept]


def _described(options: Sequence[str], history: History, number: int) -> str:
    """Returns the only option whose attributes fit a reply such as "the black one", or ""."""
    words, _ = _without_remarks(history, number)
    said = set(content_words(words)) - lang.word_class("pro_forms")
    fitting = [
        name
        for name in options
        if history.scene and any(said <= set(one.attributes) for one in history.scene.of_type(name))
    ]
    denies = any(lang.is_negation(word.lower) for word in words)
    return fitting[0] if said and len(fitting) == 1 and not denies else ""


def _hint(slot: Binding, question: Question, history: History, number: int) -> Hint | None:
    """Turns a reply and its pointing into a hint about which instance or person is meant.

    Returns None if the reply names another object type or is more than an answer.
    """
    reply, mentions = _without_remarks(history, number)
    named = questions.things_named(mentions)
    locates = any(word.lower in lang.word_class("pro_forms", "prepositions") for word in reply)
    other_kind = slot.naming and named and slot.referent not in named and not locates
    acts = (Act.REQUEST, Act.REPLACEMENT, Act.CANCEL, Act.QUESTION)
    is_option = text_of(reply).lower().strip(".!") in (
        option.lower() for option in questions.options_in(history.words[number - 1])
    )
    if other_kind or (not is_option and history.parse(number).probability(*acts) > _SAYS_MORE):
        return None
    # A long statement is talk, even if it happens to end in a name or a colour.
    is_fragment = any(frame.act in FRAGMENTS for frame in history.parse(number).frames)
    if len(reply) > _LONGEST_STATEMENT and not (is_fragment or is_option):
        return None
    refused = question.candidates if questions.refuses(reply) else ()
    return Hint(reply, history.turns[number].pointing, refused)
