"""The two ways in which planners put a question to the model."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TypeVar

from rei_core import Action, BadAnswerError, NoAnswerError, Skill, SkillResult, rules, spoken
from rei_lm import LanguageModel, Message, Prompt
from rei_planner.protocol import Planner
from rei_planner.robot import Robot

T = TypeVar("T")

TRIES = 3
MAX_ANSWER_TOKENS = 400


def ask(
    model: LanguageModel, robot: Robot, prompt: Prompt, grammar: str, read: Callable[[str], T]
) -> T:
    """What `read` makes of the answer. One that it refuses costs a step, and the model is told."""
    answers = []
    for _ in range(TRIES):
        reply = model.generate(prompt, MAX_ANSWER_TOKENS, grammar=grammar)
        try:
            if reply.truncated:
                raise BadAnswerError("the answer does not end")
            return read(reply.text)
        except BadAnswerError as error:
            robot.waste_step(fault := str(error))
        if reply.text in answers:
            break
        answers.append(reply.text)
        prompt = continued(prompt, reply.text, f"That cannot be used: {fault}. Mend it.")
    raise NoAnswerError(f"the model gave no usable answer: {fault}")


def continued(prompt: Prompt, answer: str, remark: str) -> Prompt:
    turns = Message("assistant", answer), Message("user", remark)
    return replace(prompt, messages=(*prompt.messages, *turns))


class Stepper:
    """Has the model write a plan line by line, and carries each line out."""

    def __init__(self, planner: Planner, robot: Robot, prompt: Prompt, trace: str) -> None:
        self._planner, self._robot, self._prompt, self._trace = planner, robot, prompt, trace
        self._written = ""
        self.steps: list[SkillResult] = []

    def step(self, can: Mapping[Skill | None, float]) -> bool:
        """Takes the skill with the best likelihood times value. False for None, or "done"."""
        if (skill := self._choose(can)) is None:
            return False
        self.steps += self._robot.execute(skill)
        self._written += f"{len(self.steps)}. {skill}\n{self._feedback(self.steps[-1])}"
        return True

    def _choose(self, can: Mapping[Skill | None, float]) -> Skill | None:
        prompt = replace(self._prompt, reply_start=f"{self._written}{len(self.steps) + 1}.")
        # A line break ends a skill's name, but nothing follows "done".
        options = [f" {skill}\n" if skill else " done" for skill in can]
        for _ in range(TRIES):
            try:
                say = self._planner.model.choose(prompt, options, list(map(math.log, can.values())))
                break
            except BadAnswerError as error:
                self._robot.waste_step(fault := str(error))
                *earlier, last = prompt.messages
                told = Message(last.role, f"{last.content}\nNote: {fault}.")
                prompt = replace(prompt, messages=(*earlier, told))
        else:
            raise NoAnswerError(f"the model gave no usable answer: {fault}")
        scores = (None if math.isnan(score) else round(score, 4) for score in say.log_likelihoods)
        rows = zip(map(str.strip, options), scores, say.exact, can.values(), strict=True)
        keys = ("skill", "log_likelihood", "exact", "affordance")
        self._robot.trace(self._trace, [dict(zip(keys, row, strict=True)) for row in rows])
        return list(can)[say.index]

    def _feedback(self, result: SkillResult) -> str:
        if not result.success:
            return f"(failed: {result.message})\n"
        # With affordances no step ever fails on a closed door, so the model is told of it here.
        if self._planner.settings.affordances and result.skill.action is Action.FIND:
            scene = self._robot.scene
            for thing in rules.instances(scene, result.skill)[:1]:
                if door := scene.enclosure(thing):
                    return f"(it is in the closed {spoken(door.type)})\n"
        return ""
