"""The two ways in which planners query the model: for a whole answer, or for the next skill."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TypeVar

from rei_core import Action, BadAnswerError, NoAnswerError, Skill, SkillResult, rules, spoken
from rei_lm import LanguageModel, Message, Prompt
from rei_planner.protocol import Planner
from rei_planner.robot import Robot

T = TypeVar("T")

MAX_TRIES = 3
MAX_ANSWER_TOKENS = 400


def ask(
    model: LanguageModel, robot: Robot, prompt: Prompt, grammar: str, read: Callable[[str], T]
) -> T:
    """Has the model write an answer in a grammar, and returns what `read` parses from it.

    If `read` raises `BadAnswerError`, that costs the robot a step, and the model is told the error
    and asked again.

    Raises:
        NoAnswerError: `MAX_TRIES` answers were unusable, or the model repeated an unusable one.
    """
    answers = []
    for _ in range(MAX_TRIES):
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
    """Returns the prompt with two more messages: the model's answer, and a reply to it."""
    turns = Message("assistant", answer), Message("user", remark)
    return replace(prompt, messages=(*prompt.messages, *turns))


class SkillSelector:
    """SayCan's choice of the next skill, for one plan.

    It keeps the numbered steps so far as the start of the model's reply, so that each skill is
    scored as the next line. Every choice's scores are recorded as a trace of the kind `trace`.
    """

    def __init__(self, planner: Planner, robot: Robot, prompt: Prompt, trace: str) -> None:
        self._planner, self._robot, self._prompt, self._trace = planner, robot, prompt, trace
        self._plan_text = ""
        self.steps: list[SkillResult] = []

    def execute(self, skill: Skill) -> None:
        """Executes a skill, and appends it to the plan's text with any feedback on it."""
        self.steps += self._robot.execute(skill)
        self._plan_text += f"{len(self.steps)}. {skill}\n{self._feedback(self.steps[-1])}"

    def choose(self, affordances: Mapping[Skill | None, float]) -> Skill | None:
        """Returns the skill with the highest product of likelihood and affordance.

        `affordances` has each skill on offer, with a value above 0. The key None stands for "done".

        Raises:
            NoAnswerError: The model named none of the skills, `MAX_TRIES` times in a row.
        """
        prompt = replace(self._prompt, reply_start=f"{self._plan_text}{len(self.steps) + 1}.")
        # A line break ends a skill's name, but nothing follows "done".
        options = [f" {skill}\n" if skill else " done" for skill in affordances]
        for _ in range(MAX_TRIES):
            try:
                choice = self._planner.model.choose(
                    prompt, options, list(map(math.log, affordances.values()))
                )
                break
            except BadAnswerError as error:
                self._robot.waste_step(fault := str(error))
                *earlier, last = prompt.messages
                noted = Message(last.role, f"{last.content}\nNote: {fault}.")
                prompt = replace(prompt, messages=(*earlier, noted))
        else:
            raise NoAnswerError(f"the model gave no usable answer: {fault}")
        scores = (
            None if math.isnan(score) else round(score, 4) for score in choice.log_likelihoods
        )
        rows = zip(map(str.strip, options), scores, choice.exact, affordances.values(), strict=True)
        keys = ("skill", "log_likelihood", "exact", "affordance")
        self._robot.trace(self._trace, [dict(zip(keys, row, strict=True)) for row in rows])
        return list(affordances)[choice.index]

    def _feedback(self, result: SkillResult) -> str:
        """Returns a line that tells the model what came of a step, or an empty string."""
        if not result.success:
            return f"(failed: {result.message})\n"
        # With affordances no step ever fails on a closed door, so the model is told of it here.
        if self._planner.settings.affordances and result.skill.action is Action.FIND:
            scene = self._robot.scene
            for thing in rules.instances(scene, result.skill)[:1]:
                if door := scene.enclosure(thing):
                    return f"(it is in the closed {spoken(door.type)})\n"
        return ""
