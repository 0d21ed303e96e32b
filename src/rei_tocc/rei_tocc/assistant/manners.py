"""When a resolved request may be acted on. It keeps no state, so a restart changes nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rei_core import Dialogue, Question, Resolution, Scene, Speaker, Status, spoken
from rei_tocc.assistant.hazards import guesses, is_hazardous
from rei_tocc.assistant.heard import Heard, Order
from rei_tocc.grounded.answers import is_ours
from rei_tocc.phrases import may_correct, plain
from rei_tocc.protocol import Resolver

QUESTION_SECONDS = 30.0

_CONFIRMING = "Just to be sure: "
_ASKING = re.compile(r"\?|\b(shall|should|would you|do you|want me|i c(an|ould)|which|or)\b", re.I)


@dataclass(frozen=True)
class Decision:
    resolution: Resolution
    confirming: bool = False
    """The question asks for a yes to the resolution's instruction."""
    replaces: tuple[Order, ...] = ()
    """The instructions that the turn corrects, which are to be cancelled."""


class Manners:
    """`listener` tells what a turn is. A `rewriter`, if any, then words the instruction."""

    def __init__(
        self,
        listener: Resolver,
        hazards: Sequence[str],
        question_seconds: float = QUESTION_SECONDS,
        rewriter: Resolver | None = None,
    ) -> None:
        self._listener, self._rewriter = listener, rewriter
        self._hazards, self._patience = hazards, question_seconds

    def listen(self, heard: Heard, scene: Scene | None) -> Resolution:
        """The quick first half. It is enough to tell a stop."""
        said = plain(heard.dialogue.pending.text)
        if heard.proposal and said == "yes":
            return Resolution(Status.RESOLVED, replace(heard.proposal, confidence=1.0), None, 1.0)
        if heard.proposal and said == "no":
            return _nothing("the person said no")
        return self._listener.resolve(heard.dialogue, scene)

    def decide(self, heard: Heard, scene: Scene | None, found: Resolution) -> Decision:
        """`found` is what `listen` gave."""
        confirmed = heard.proposal and plain(heard.dialogue.pending.text) == "yes"
        if confirmed or found.status not in (Status.RESOLVED, Status.CLARIFY):
            return Decision(found)
        place = len(heard.ids) - 1 - found.turns_back
        corrected: tuple[Order, ...] = ()
        if found.turns_back and not heard.question:
            corrected = tuple(order for order in heard.orders if order.turn_id in heard.ids[place:])
            if objection := self._objection(heard, scene, found, bool(corrected)):
                return Decision(_nothing(objection))
        if self._rewriter:
            found = self._rewriter.resolve(heard.dialogue, scene)
        instruction = found.instruction
        if (
            found.status is Status.RESOLVED
            and instruction
            and is_hazardous(instruction, self._hazards)
        ):
            # The options of a question were named aloud, so choosing one is no guess.
            turns = heard.dialogue.turns[place:]
            if guessed := guesses(instruction, " . ".join(turn.text for turn in turns)):
                action = instruction.text[:1].lower() + instruction.text[1:].rstrip(".!? ")
                options = tuple(guessed[:3]) if instruction.references else ()
                unsaid = [name for name in map(spoken, options) if name not in action.lower()]
                aside = f", meaning the {' and the '.join(unsaid)}" if unsaid else ""
                question = Question(f"{_CONFIRMING}{action}{aside}?", options)
                asking = Resolution(Status.CLARIFY, instruction, question, found.confidence)
                return Decision(asking, True, corrected)
        return Decision(found, False, corrected)

    def _objection(
        self, heard: Heard, scene: Scene | None, found: Resolution, under_way: bool
    ) -> str:
        """Why a request in an earlier turn is not to be taken up again, or nothing."""
        turns, place = heard.dialogue.turns, -1 - found.turns_back
        request = turns[place]
        late = heard.ages[place] >= self._patience and not under_way
        if late or is_ours(request) or request.text.startswith(_CONFIRMING):
            return "it answers no question that is still open"
        prompted = turns[-2].speaker is Speaker.ROBOT and _ASKING.search(turns[-2].text)
        if not (prompted or (request.speaker is Speaker.HUMAN and may_correct(turns[-1].text))):
            return "it neither corrects a request nor answers the robot"
        humans = [n for n, turn in enumerate(turns[:-1]) if turn.speaker is Speaker.HUMAN]
        if not humans or humans[-1] < len(turns) + place:
            return ""  # The robot has made an offer, and this is the first word on it.
        before = self._listener.resolve(Dialogue(turns[: humans[-1]], turns[humans[-1]]), scene)
        known = {order.text for order in heard.orders}
        if before.instruction and before.status is Status.RESOLVED:
            known.add(before.instruction.text)
        repeats = found.instruction and found.instruction.text in known
        return "it adds nothing to an earlier request" if repeats or plain(turns[-1].text) else ""


def _nothing(detail: str) -> Resolution:
    return Resolution(Status.NO_REQUEST, detail=detail)
