"""The planner node, which receives an instruction and runs a planner on it until that is done."""

import time
from collections import deque
from dataclasses import asdict, replace
from typing import Any

from rei_core import NoAnswerError, describe, messages
from rei_core.ros import ReiNode, SceneCache, convert, run_node, topics
from rei_core.runtime import InstancePool
from rei_interfaces.action import ExecuteSkills
from rei_interfaces.msg import PlanResult, Trace
from rei_lm import CappedModel, Caps
from rei_lm.ros import ModelClient
from rei_planner import (
    DIALOGUE_METHODS,
    Request,
    Robot,
    Settings,
    StepLimitError,
    planner_class,
    request_from,
)
from rei_planner.prompting.catalogue import CATALOGUE, catalogue
from rei_planner.ros.skills import CancelledError, SkillRunner


class PlannerNode(ReiNode):
    """Takes a conversation's tasks in order, and `concurrency` conversations at once.

    Each task in progress has a planner of its own, so a plug-in need not be thread-safe.
    """

    def __init__(self) -> None:
        super().__init__("planner")
        self.declare_concurrency()
        self._name = self.parameter("planner", "saycan", "The planner.")
        self._method = self.parameter(
            "method", "tocc", "With a prompting method it hears turns, else resolved instructions."
        )
        affordances = self.parameter(
            "affordances", True, "Show the model the room, and keep it to skills that can work."
        )
        self._protocol = self.parameter(
            "protocol", "rei", "rei, or paper for fixed examples and skills, and no affordances."
        )
        self._timeout = self.parameter("skill_timeout", 120.0, "Seconds for a scene or a skill.")
        kind = planner_class(self._name)
        caps = Caps(
            self.parameter("max_calls", Caps().calls, "Model calls that a task may make."),
            self.parameter("max_tokens", Caps().tokens, "Tokens that the model may write for it."),
            self.parameter(
                "max_seconds", Caps().seconds, "Seconds after which it may call no more."
            ),
        )
        self._model = ModelClient(self) if kind.uses_model or self._method == "cot" else None
        self._capped = CappedModel(self._model, caps) if self._model else None
        settings = Settings(self._capped, affordances, self._protocol)
        self._planners = InstancePool(lambda: kind(settings), self.concurrency)
        self._scenes = SceneCache(self)
        self._action = self.need_action(ExecuteSkills, "execute_skills")
        self._results = self.advertise(topics.PLAN_RESULT)
        self._runners: dict[str, SkillRunner] = {}
        # A cancel may overtake the instruction that it names.
        self._cancelled: deque[str] = deque(maxlen=256 * self.concurrency)
        self.subscribe(topics.CANCEL, self._on_cancel)
        if self._method in DIALOGUE_METHODS:
            self.subscribe(topics.PENDING_TURN, self._on_turn)
        else:
            self.subscribe(topics.RESOLVED_INSTRUCTION, self._on_instruction)

    def _on_turn(self, pending: Any) -> None:
        def read_request() -> Request:
            return request_from(messages.dialogue_from_msg(pending), self._method, self._capped)

        self.work_for(pending.conversation, self._run_task, pending.turn, read_request)

    def _on_instruction(self, message: Any) -> None:
        def read_request() -> Request:
            instruction = messages.instruction_from_msg(message)
            return Request(instruction.text, goal=instruction.goal, requests=instruction.requests)

        self.work_for(message.conversation, self._run_task, message, read_request)

    def _on_cancel(self, message: Any) -> None:
        if message.instruction_id:
            self._cancelled.append(message.instruction_id)
        for runner in self._runners.copy().values():
            whole_conversation = (
                runner.conversation == message.conversation and not message.instruction_id
            )
            if whole_conversation or runner.task == message.instruction_id:
                runner.cancel()

    def _run_task(self, message: Any, read_request: Any) -> None:
        """Runs the planner on one task, and publishes the `PlanResult` however it ends.

        `message` is an `Utterance` or a `ResolvedInstruction`. `read_request` makes the `Request`
        from it, and is called here because it may fail or call the model.
        """
        began = time.perf_counter()
        runner = SkillRunner(self, self._action, message.conversation, message.id, self._timeout)
        self._runners[message.conversation] = runner
        if self._model and self._capped:
            self._model.begin(message.conversation)
            self._capped.begin()
        result = PlanResult(
            conversation=message.conversation,
            instruction_id=message.id,
            planner=self._name,
            status=PlanResult.DONE,
        )
        robot = None
        try:
            if message.id in self._cancelled:
                raise CancelledError
            scene = self._scenes.wait_for(
                message.scene_revision, self._timeout, message.conversation
            )
            if scene.conversation not in ("", message.conversation):
                raise CancelledError
            runner.scene_revision = scene.revision
            robot = Robot(messages.scene_from_msg(scene), runner)
            with self._planners.borrow() as planner:
                planner.run(self._with_catalogue(read_request(), scene), robot)
        except CancelledError:
            result.status, result.detail = PlanResult.CANCELLED, "the task was called off"
        except Exception as error:
            self.report(error)
            result.status, result.detail = _status(error), describe(error)
        del self._runners[message.conversation]
        result.stamp = self.now()
        result.steps = runner.results
        result.bad_answers = robot.bad_answers if robot else 0
        result.traces = [Trace(**asdict(trace)) for trace in (robot.traces if robot else ())]
        if self._model:
            result.usage = convert.usage_to_msg(self._model.usage)
        result.seconds = time.perf_counter() - began
        self._results.publish(result)

    def _with_catalogue(self, request: Request, scene: Any) -> Request:
        if self._protocol != "paper":
            return request
        return replace(request, catalogue=catalogue(*messages.extras(scene, CATALOGUE)[:1]))


def _status(error: Exception) -> Any:
    if isinstance(error, StepLimitError):
        return PlanResult.STEP_LIMIT
    return PlanResult.FAILED if isinstance(error, NoAnswerError) else PlanResult.ERROR


def main() -> None:
    """Runs the planner node."""
    run_node(PlannerNode)


if __name__ == "__main__":
    main()
