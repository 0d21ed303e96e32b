"""When a resolved request may be acted on. It keeps no state, so a restart changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rei_core import Instruction, Question, Resolution, Scene, Status, spoken
from rei_tocc import lang
from rei_tocc.assistant.hazards import guesses, is_hazardous
from rei_tocc.assistant.heard import Heard, Order
from rei_tocc.phrases import plain
from rei_tocc.protocol import Resolver

QUESTION_SECONDS = 30.0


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
            if not _is_still_there(heard.proposal, scene):
                return _nothing("what was asked about is no longer here")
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
        since = heard.ids[-1 - found.corrects :] if found.corrects else ()
        corrected = tuple(order for order in heard.orders if order.turn_id in since)
        under_way = any(order.turn_id in heard.ids[place:] for order in heard.orders)
        if heard.ages[place] >= self._patience and not (heard.question or under_way):
            return Decision(_nothing("it answers no question that is still open"))
        if self._rewriter and found.instruction:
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
                listed = lang.sentence("and").join(lang.sentence("option", name=n) for n in unsaid)
                aside = lang.sentence("aside", options=listed) if unsaid else ""
                text = lang.sentence("confirm_hazard", action=action, aside=aside)
                question = Question(text, options)
                asking = Resolution(Status.CLARIFY, instruction, question, found.confidence)
                return Decision(asking, True, corrected)
        return Decision(found, False, corrected)


def _is_still_there(instruction: Instruction, scene: Scene | None) -> bool:
    things = (r.object_id for r in instruction.references if r.object_id and r.role != "person")
    return all(scene and scene.get(object_id) for object_id in things)


def _nothing(detail: str) -> Resolution:
    return Resolution(Status.NO_REQUEST, detail=detail)
