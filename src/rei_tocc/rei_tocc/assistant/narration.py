"""What the robot did, in words for the dialogue, so that "the one you washed" has a meaning."""

import re

from rei_core import Action, SkillResult, spoken, type_key

_TREATMENTS = {
    (Action.TURN_ON, "faucet"): ("sink", "washed"),
    (Action.TURN_ON, "microwave"): ("microwave", "heated"),
    (Action.CLOSE, "fridge"): ("fridge", "chilled"),
}


class Narrator:
    """Follows one robot's skills. It knows only of what the robot itself has put somewhere."""

    def __init__(self) -> None:
        self._place = self._held = ""
        self._left: dict[str, str] = {}
        self._ids: dict[str, str] = {}
        self.handled: tuple[str, ...] = ()
        """The ids of the things in the last sentence, where the robot has given them."""

    def tell(self, result: SkillResult) -> str:
        """A sentence, or nothing for a step that nobody would refer to."""
        if not result.success:
            return ""
        name = (
            self._place
            if result.skill.action is Action.PUT_DOWN
            else spoken(result.skill.object_type)
        )
        self._ids[name] = result.object_id
        told = self._sentence(result.skill.action, spoken(result.skill.object_type))
        self.handled = tuple(
            i for n, i in self._ids.items() if i and re.search(f"the {re.escape(n)}( to|\\.)", told)
        )
        return told

    def _sentence(self, action: Action, name: str) -> str:
        if action is Action.FIND:
            self._place = name
        elif action is Action.PICK_UP:
            self._held = name
            self._left = {place: thing for place, thing in self._left.items() if thing != name}
            return f"I picked up the {name}."
        elif action is Action.PUT_DOWN:
            held, self._held = self._held or name, ""
            if any(place == self._place for place, _ in _TREATMENTS.values()):
                self._left[self._place] = held
            return (
                f"I took the {held} to the {self._place}."
                if self._place
                else f"I put down the {held}."
            )
        elif action is Action.SLICE:
            return f"I sliced the {name}."
        elif treatment := _TREATMENTS.get((action, type_key(name))):
            place, verb = treatment
            return f"I {verb} the {self._left.pop(place)}." if place in self._left else ""
        elif action is Action.TURN_ON:
            return f"I turned on the {name}."
        return ""
