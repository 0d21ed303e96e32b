"""Defines what the robot says when a turn gives neither an instruction nor a question."""

from enum import StrEnum
from typing import NamedTuple

from rei_tocc import lang
from rei_tocc.defaults import NOT_ENGLISH
from rei_tocc.session import reasons

_REPEAT_SECONDS = 2.0


class Reason(StrEnum):
    """Why a reply is given. Reply.msg explains each value."""

    NOT_UNDERSTOOD = "not_understood"
    DROPPED = "dropped"
    TOO_LATE = "too_late"
    CANNOT_DO = "cannot_do"
    WRONG_PERSON = "wrong_person"
    CANCELLED = "cancelled"


class Reply(NamedTuple):
    """A sentence for the robot to say, and the reason for it."""

    reason: Reason
    text: str


def reply(reason: Reason, sentence: str, **blanks: str) -> Reply:
    """Builds a reply from the named sentence of sentences.toml, with its blanks filled in."""
    return Reply(reason, lang.sentence(sentence, **blanks))


_BY_DETAIL = {
    NOT_ENGLISH: reply(Reason.NOT_UNDERSTOOD, "not_english"),
    reasons.GONE: reply(Reason.CANNOT_DO, "gone"),
    reasons.NO_ANSWER: reply(Reason.NOT_UNDERSTOOD, "still_unclear"),
    reasons.OBJECTION: reply(Reason.CANCELLED, "called_off"),
    reasons.SAID_NO: reply(Reason.CANCELLED, "left_it"),
    reasons.STILL_UNCLEAR: reply(Reason.NOT_UNDERSTOOD, "still_unclear"),
    reasons.UNCLEAR_CORRECTION: reply(Reason.NOT_UNDERSTOOD, "unclear_correction"),
}


def reply_for(detail: str) -> Reply | None:
    """Returns the reply for a resolution with this `detail`, or None if it needs no reply."""
    return _BY_DETAIL.get(detail)


class ReplyLimit:
    """Limits repeated apologies, so that a flood of dropped turns does not get one each."""

    def __init__(self) -> None:
        self._said_at: dict[Reply, float] = {}

    def allows(self, wanted: Reply, now: float) -> bool:
        """Returns False if the same apology was made a moment ago, and else notes this one."""
        if wanted.reason not in (Reason.DROPPED, Reason.TOO_LATE):
            return True
        if now - self._said_at.get(wanted, -_REPEAT_SECONDS) < _REPEAT_SECONDS:
            return False
        self._said_at[wanted] = now
        return True
