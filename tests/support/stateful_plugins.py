"""A planner and a resolver that keep a task's state in the instance, as one thread allowed."""

from rei_core import Action, Instruction, Question, Resolution, Skill, Speaker, Status
from rei_lm import Message, Prompt
from rei_planner import Planner
from rei_tocc import Resolver


class Carrier(Planner):
    """Carries the thing that the request's last word names to the shelf."""

    uses_model = True

    def run(self, request, robot):
        self.thing = request.text.split()[-1]
        self.model.generate(Prompt((Message("user", f"Plan {request.text}"),)), 8)
        robot.execute(Skill(Action.FIND, self.thing), Skill(Action.PICK_UP, self.thing))
        robot.execute(Skill(Action.FIND, "Shelf"), Skill(Action.PUT_DOWN, self.thing))


class Asker(Resolver):
    """Asks once, and then gives the dialogue's first turn, which only the memory still has."""

    uses_model = True

    def resolve(self, dialogue, scene=None):
        self.first = dialogue.turns[0].text
        self.model.generate(Prompt((Message("user", f"Read {self.first}"),)), 8)
        if any(turn.speaker == Speaker.ROBOT for turn in dialogue.context):
            return Resolution(Status.RESOLVED, Instruction(self.first))
        return Resolution(Status.CLARIFY, question=Question("Are you sure?"))
