"""Turns skill results into robot turns, so that "the one you washed" can be resolved."""

import re

from rei_core import Action, SkillResult, spoken, type_key
from rei_tocc import lang

_TREATMENTS = {
    (Action.TURN_ON, "faucet"): ("sink", "washed"),
    (Action.TURN_ON, "microwave"): ("microwave", "heated"),
    (Action.CLOSE, "fridge"): ("fridge", "chilled"),
}
"""For a skill on an appliance: where an object must lie to be affected, and the sentence's key."""


class Narrator:
    """Describes one robot's skill results in sentences such as "I picked up the mug".

    Give it every result in order, because it keeps track of where the robot is and what it has put
    where. Turning on the faucet gives "I washed the mug" only if the robot itself put the mug in
    the sink.
    """

    def __init__(self) -> None:
        self._place = self._held = ""
        self._left_at: dict[str, str] = {}
        self._ids: dict[str, str] = {}
        self.handled: tuple[str, ...] = ()
        """The ids of the objects in the last sentence, as far as the results had ids."""

    def narrate(self, result: SkillResult) -> str:
        """Returns a sentence, or "" for a failed step or one that nobody would refer to."""
        if not result.success:
            return ""
        name = (
            self._place
            if result.skill.action is Action.PUT_DOWN
            else spoken(result.skill.object_type)
        )
        self._ids[name] = result.object_id
        sentence = self._sentence(result.skill.action, spoken(result.skill.object_type))
        after = lang.table("narration")["after_mention"]
        self.handled = tuple(
            object_id
            for name, object_id in self._ids.items()
            if object_id and re.search(re.escape(_mention(name)) + after, sentence)
        )
        return sentence

    def _sentence(self, action: Action, name: str) -> str:
        if action is Action.FIND:
            self._place = name
        elif action is Action.PICK_UP:
            self._held = name
            self._left_at = {
                place: thing for place, thing in self._left_at.items() if thing != name
            }
            return _filled("picked_up", thing=name)
        elif action is Action.PUT_DOWN:
            held, self._held = self._held or name, ""
            if any(place == self._place for place, _ in _TREATMENTS.values()):
                self._left_at[self._place] = held
            return (
                _filled("took", thing=held, place=self._place)
                if self._place
                else _filled("put_down", thing=held)
            )
        elif action is Action.SLICE:
            return _filled("sliced", thing=name)
        elif treatment := _TREATMENTS.get((action, type_key(name))):
            place, key = treatment
            return _filled(key, thing=self._left_at.pop(place)) if place in self._left_at else ""
        elif action is Action.TURN_ON:
            return _filled("turned_on", thing=name)
        return ""


def _filled(key: str, **names: str) -> str:
    """Returns a sentence of narration.toml, with a mention of an object in each blank."""
    mentions = {blank: _mention(name) for blank, name in names.items()}
    return str(lang.table("narration")[key]).format(**mentions)


def _mention(name: str) -> str:
    return str(lang.table("narration")["mention"]).format(name=name)
