"""Running sessions, as a live assistant hears them: request after request, and a robot that
reports what it did but seldom replies."""

import random
import re
import tomllib
from collections.abc import Sequence
from dataclasses import replace

from rei_bench.training import texts
from rei_bench.training.example import Example
from rei_bench.training.talk import Talk, TalkVarier
from rei_core import Speaker, Turn
from rei_tocc.grounded.case import Case

_MARKS = re.compile(r"\[([^|\]]+)\|\w\|[^\]]*\]|[{}]")


class SessionWriter:
    def __init__(self, varier: TalkVarier, chance: random.Random) -> None:
        self._varier, self._chance = varier, chance
        self._pieces = tomllib.loads((texts.DATA / "sessions.toml").read_text("utf-8"))
        self._names: list[str] = []

    def continued(self, talk: Talk) -> Example:
        """A labelled dialogue, perhaps after other requests or without small replies."""
        self._names, turns = list(talk.names), list(talk.turns)
        if self._chance.random() < 0.6:
            turns = [turn for turn in turns if not self._is_small_reply(turn, talk)]
        if "|?]" not in talk.text and self._chance.random() < 0.3:
            turns[:0] = self._earlier(1)
        return self._varier.vary(replace(talk, turns=tuple(turns), names=tuple(self._names)))

    def write(self) -> Example:
        self._names = []
        kinds = (self._deed, self._new_topic, self._correction, self._remark, self._clear)
        label, turns = self._chance.choices(kinds, (9, 4, 2, 2, 3))[0]()
        return self._varier.vary(Talk("sessions", label, tuple(self._names), tuple(turns)))

    def _deed(self) -> tuple[str, list[Turn]]:
        """One of several things is picked out by what was done to it."""
        chance, turns = self._chance, self._earlier(self._chance.choice((0, 0, 1)))
        speaker = chance.choices((Speaker.ROBOT, Speaker.HUMAN), (3, 1))[0]
        deeds = [*self._pieces["deeds"][:4] * 3, *self._pieces["deeds"]]
        drawn = dict(chance.sample(deeds, chance.randint(1, 3)))
        done = [(self._thing(), texts.split(v, ","), texts.split(s, ",")) for v, s in drawn.items()]
        stories = [
            [*self._moves(thing, speaker), self._pick("reports", X=thing, did=chance.choice(verbs))]
            for thing, verbs, _ in done
        ]
        if len(done) == 1 or chance.random() < 0.3:
            stories.append([self._pick("moves", X=self._thing(), P=self._place())])
        for story in chance.sample(stories, len(stories)):
            together = chance.random() < 0.15 and turns and turns[-1].speaker is speaker
            if together:
                story[0] = f"{turns.pop().text} {story[0]}"
            turns += [Turn(speaker, text) for text in story]
        thing, verbs, states = chance.choice(done)
        said = [
            verb for verb in verbs if any(f" {verb} the {thing}" in turn.text for turn in turns)
        ]
        if states and chance.random() < 0.4:
            words = self._pick("by_state", state=chance.choice(states))
        else:
            verb = chance.choice(said if said and chance.random() < 0.6 else verbs)
            words = self._pick("by_deed", who="you" if speaker is Speaker.ROBOT else "I", did=verb)
        label, request = self._request(words, thing)
        return label, [*turns, request]

    def _new_topic(self) -> tuple[str, list[Turn]]:
        """A pronoun means what was spoken of last, and not what was asked for before."""
        turns = self._earlier(self._chance.randint(1, 2))
        if self._chance.random() < 0.2:
            thing = self._thing()
            turns.append(_plain(self._request(f"the {thing}", thing)[1]))
        else:
            who, _, text = self._pick("topics", X=(thing := self._thing())).partition(": ")
            turns.append(Turn(Speaker.HUMAN if who == "H" else Speaker.ROBOT, text))
        label, request = self._request("them" if thing.endswith("s") else "it", thing)
        return label, [*turns, request]

    def _correction(self) -> tuple[str, list[Turn]]:
        turns, wrong, right = (
            self._earlier(self._chance.randint(0, 1)),
            self._thing(),
            self._thing(),
        )
        label, request = self._request(f"the {wrong}", right)
        return label, [*turns, request, Turn(Speaker.HUMAN, self._pick("corrections", X=right))]

    def _remark(self) -> tuple[str, list[Turn]]:
        remarks = (self._pick("remarks") for _ in range(self._chance.choice((1, 1, 2))))
        return "none", [
            *self._earlier(self._chance.randint(1, 2)),
            *(Turn(Speaker.HUMAN, r) for r in remarks),
        ]

    def _clear(self) -> tuple[str, list[Turn]]:
        """After any number of others. The thing need not be on offer, and there need be none."""
        turns, draw = self._earlier(self._chance.choice((0, 0, 1, 3, 8))), self._chance.random()
        if draw < 0.15:
            return "other", [*turns, self._said(f"{{{self._pick('bare_requests')}}}")]
        thing = self._thing()
        label, request = self._request(
            f"{self._chance.choice(('the', 'the', 'my'))} {thing}", thing
        )
        if draw > 0.6:
            self._names.remove(thing)
        return label, [*turns, request]

    def _earlier(self, count: int) -> list[Turn]:
        turns = []
        for _ in range(count):
            thing, draw = self._thing(), self._chance.random()
            turns.append(_plain(self._request(f"the {thing}", thing)[1]))
            if draw < 0.2:
                turns.append(Turn(Speaker.ROBOT, self._pick("acknowledgements")))
            elif draw < 0.35:
                turns.append(Turn(Speaker.ROBOT, self._pieces["moves"][0].replace("<X>", thing)))
        return turns

    def _moves(self, thing: str, speaker: Speaker) -> list[str]:
        told = speaker is Speaker.ROBOT and self._chance.random() < 0.25
        return [
            m.replace("<X>", thing).replace("<P>", self._place())
            for m in self._pieces["moves"]
            if told
        ]

    def _request(self, words: str, thing: str) -> tuple[str, Turn]:
        text = self._pick("requests", T=f"[{words}|t|{thing}]")
        if placing := "<D>" in text:
            place = self._place()
            text = text.replace("<D>", f"[the {place}|d|{place}]")
        return "place" if placing else "other", self._said(text)

    def _said(self, request: str) -> Turn:
        lead = self._pick("leads")
        opens = not lead or lead.endswith(". ")
        request = request[0] + request[1].upper() + request[2:] if opens else request
        return Turn(Speaker.HUMAN, f"{lead}{request}{'?' if 'you' in lead else '.'}")

    def _thing(self) -> str:
        return self._new(self._varier.things)

    def _place(self) -> str:
        return self._new(self._varier.places)

    def _new(self, pool: Sequence[str]) -> str:
        """One that shares no word with any name so far."""
        taken = set(" ".join(self._names).split())
        while not taken.isdisjoint((name := self._chance.choice(pool)).split()):
            pass
        self._names.append(name)
        return name

    def _pick(self, section: str, **slots: str) -> str:
        text = str(self._chance.choice(self._pieces[section]))
        return re.sub(r"<(\w+)>", lambda match: slots.get(match[1], match[0]), text)

    def _is_small_reply(self, turn: Turn, talk: Talk) -> bool:
        """It neither asks nor offers, and names nothing unless it only repeats a request."""
        if turn.speaker is Speaker.HUMAN or set("?{") & set(turn.text):
            return False
        place = talk.turns.index(turn)
        repeats = place > 0 and "{" in talk.turns[place - 1].text and len(turn.text.split()) < 8
        named = {mention.thing for mention in Case([turn], talk.names).mentions}
        asked = {m.thing for m in Case([_plain(talk.turns[place - 1])], talk.names).mentions}
        return named <= asked if repeats else not named and len(turn.text.split()) < 6


def _plain(turn: Turn) -> Turn:
    return Turn(turn.speaker, _MARKS.sub(lambda match: match[1] or "", turn.text))
