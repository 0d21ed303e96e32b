"""Turns skill results into robot turns, so that "the one you washed" can be resolved."""

import re

from rei_core import Action, SkillResult, spoken, type_key

_TREATMENTS = {
    (Action.TURN_ON, "faucet"): ("sink", "washed"),
    (Action.TURN_ON, "microwave"): ("microwave", "heated"),
    (Action.CLOSE, "fridge"): ("fridge", "chilled"),
}
"""For a skill on an appliance: where an object must lie to be affected, and the verb for it."""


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
        self.handled = tuple(
            i
            for n, i in self._ids.items()
            if i and re.search(f"the {re.escape(n)}( to|\\.)", sentence)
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
            return f"I picked up the {name}."
        elif action is Action.PUT_DOWN:
            held, self._held = self._held or name, ""
            if any(place == self._place for place, _ in _TREATMENTS.values()):
                self._left_at[self._place] = held
            return (
                f"I took the {held} to the {self._place}."
                if self._place
                else f"I put down the {held}."
            )
        elif action is Action.SLICE:
            return f"I sliced the {name}."
        elif treatment := _TREATMENTS.get((action, type_key(name))):
            place, verb = treatment
            return f"I {verb} the {self._left_at.pop(place)}." if place in self._left_at else ""
        elif action is Action.TURN_ON:
            return f"I turned on the {name}."
        return ""
