"""Finds the request behind a complaint, such as "I can't read without my glasses".

A hint is never acted on. The session only asks whether the thing is wanted.
"""

from dataclasses import replace

from rei_tocc import lang
from rei_tocc.ground.mentions import Match
from rei_tocc.lang import things
from rei_tocc.parse.frames import Parse
from rei_tocc.parse.words import Token, numbered
from rei_tocc.session.history import History


def lack_as_request(history: History, number: int) -> Parse | None:
    """Returns the parse of "bring me my glasses", if a turn ends by saying that they are lacking.

    The thing must be in the scene, and be one that can be carried.
    """
    words = history.words[number]
    said = " ".join(word.lower.replace("'", "") for word in words)
    if not (found := lang.pattern("lack", "interruptions").search(said)):
        return None
    start, end = (len(said[:place].split()) for place in found.span("thing"))
    is_portable = any(
        mention.end == end
        and mention.match >= Match.HEAD
        and mention.thing in history.index.listed
        and things.kind_of(mention.thing) in ("item", "")
        for mention in history.mentions(number)
    )
    verb = lang.table("words")["own"]["bring_me"].split()
    if not is_portable or start < len(verb):
        return None
    lead = start - len(verb)
    put_in = numbered([Token(text, False) for text in verb], number)
    request = (
        replace(w, index=lead + n, sentence=words[start].sentence) for n, w in enumerate(put_in)
    )
    return history.parse_as((*words[:lead], *request, *words[start:end]), lead)
