"""Keeps track of the questions that a plug-in resolver has asked, so that it gets the answers."""

from collections import deque
from dataclasses import replace

from rei_core import Dialogue, FollowUp, Question, Resolution, spoken
from rei_tocc import lang
from rei_tocc.assistant.incoming_turn import IncomingTurn
from rei_tocc.parse.words import split_words
from rei_tocc.phrases import fixed_phrase_kind
from rei_tocc.session import reasons

_MAX_QUESTIONS = 256


class PluginQuestions:
    """Tells the plug-in's questions from the grounded resolver's. It stores ids, and no speech."""

    def __init__(self) -> None:
        self._turn_ids: deque[tuple[str, str]] = deque(maxlen=_MAX_QUESTIONS)

    def add(self, incoming: IncomingTurn, place: int) -> None:
        """Notes that the pending turn got a question, about the request at index `place`."""
        self._turn_ids.append((incoming.id_before(0), incoming.records[place].id))

    def request_answered(self, incoming: IncomingTurn, resolution: Resolution) -> int | None:
        """Returns the index of the request whose open question the pending turn may answer.

        `resolution` is the grounded resolver's. Returns None if the plug-in has no open question to
        this speaker, or if the turn is another request or is said to someone else.
        """
        request_id = dict(self._turn_ids).get(incoming.asked.turn_id) if incoming.asked else None
        if request_id is None or resolution.detail == reasons.FOR_SOMEONE_ELSE:
            return None
        ids = [record.id for record in incoming.records]
        place = ids.index(request_id) if request_id in ids else 0
        builds_on_it = 0 < resolution.turns_back < len(ids) - place
        return place if builds_on_it or not resolution.instruction else None

    def with_answers_spelt_out(self, incoming: IncomingTurn, dialogue: Dialogue) -> Dialogue:
        """Replaces each answer to the plug-in with the open instruction that it led to.

        The grounded resolver takes a bare "plate" for small talk. It needs "Put the plate in the
        sink" there to see that a later "No, the bowl" is a correction.
        """
        asked_about = set(dict(self._turn_ids).values())
        texts = {o.turn_id: o.text for o in incoming.orders if asked_about & {*o.stands_for}}
        context = (
            replace(turn, text=texts.get(record.id) or turn.text)
            for turn, record in zip(dialogue.context, incoming.records, strict=False)
        )
        return replace(dialogue, context=tuple(context))


def is_clear_answer(text: str, question: Question, resolution: Resolution) -> bool:
    """Returns whether a turn is certainly an answer to the question, and cannot be small talk.

    `resolution` is the grounded resolver's. After "The mug or the plate?", the turns "plate" and
    "the second one" are clear answers. "The plate is dirty" and "neither" are not.
    """
    agrees = resolution.follow_up is FollowUp.AGREEMENT or fixed_phrase_kind(text) == "yes"
    if resolution.instruction or agrees:
        return True
    offered = split_words(" ".join([question.text, *map(spoken, question.options)]))
    choices = {word.lower for word in offered if lang.has_content(word.lower)}
    choices.update(lang.table("words")["ordinals"])
    words = {word.lower for word in split_words(text) if not word.is_mark}
    words -= lang.word_class("articles", "pro_forms")
    return bool(words) and words <= choices and not any(map(lang.is_negation, words))
