"""Playing one episode through the graph, and judging it."""

import contextlib
import time
import uuid
from collections.abc import Callable
from typing import Any

from rei_bench.answers import Answers
from rei_bench.run.given_instruction import Instructor
from rei_bench.run.options import EvalOptions
from rei_bench.run.simulated_user import answer
from rei_bench.scoring import metrics
from rei_bench.scoring.verdict import Verdict, judge
from rei_core import InfrastructureError, Instruction, Speaker, Turn, Usage, describe, messages
from rei_core.ros import Recorder, ReiNode, convert, topics
from rei_core.ros.topics import Topic
from rei_data import Dataset, Episode
from rei_interfaces.msg import Cancel, EpisodeOutcome, Extra, PlanResult, Resolution
from rei_interfaces.srv import CheckGoal, LoadDialogue, ResetEpisode
from rei_planner import CATALOGUE, additions_of

MAX_RESTARTS = 2
_CANCEL_SECONDS = 5.0
_ANNOUNCED = {
    Resolution.CLARIFY: topics.CLARIFICATION,
    Resolution.STOP: topics.CANCEL,
    Resolution.ALERT: topics.ALERT,
}


class Ends:
    """The bench's clients and publishers, which all the replayers share."""

    def __init__(
        self, node: ReiNode, options: EvalOptions, dataset: Dataset, answers: Answers | None
    ) -> None:
        # Every room of the data counts, so that no limit or shard changes the skills on offer.
        rooms = [task.scene for task in dataset.tasks] if options.protocol == "paper" else []
        self.catalogue = convert.extras(CATALOGUE, filter(None, [additions_of(rooms)]))
        self.reset = node.need_service(ResetEpisode, "reset_episode")
        self.check = node.need_service(CheckGoal, "check_goal")
        self.load = node.need_service(LoadDialogue, "load_dialogue")
        self.utterances = node.send(topics.UTTERANCE)
        self.cancels = node.send(topics.CANCEL)
        # In any other run the bench has no publisher that could hand a planner an instruction.
        self.instructor = Instructor(options, answers) if options.bench_instructs else None
        if self.instructor:
            self.instructions = node.send(topics.RESOLVED_INSTRUCTION)
        if answers:
            self.resolutions = node.send(topics.RESOLUTION)


class Replayer:
    """Plays the episodes of one slot, on one thread. One deadline covers an attempt's waits."""

    def __init__(
        self, node: ReiNode, ends: Ends, recorder: Recorder, options: EvalOptions, slot: int
    ) -> None:
        self._node = node
        self._ends = ends
        self._recorder = recorder
        self._options = options
        self._slot = slot
        self._conversation = ""
        self._began = self._deadline = 0.0
        self._said: list[Any] = []

    def play(self, episode: Episode, await_turn: Callable[[], object]) -> Any:
        """The EpisodeOutcome. If the simulator loses the episode, it is played again.

        `await_turn` returns when the dialogue may begin. No clock of the episode runs meanwhile.
        """
        self._conversation, self._began, restarts = episode.id, time.monotonic(), list[str]()
        while True:
            outcome = self._play_once(episode, await_turn)
            broke = outcome.verdict == Verdict.INFRASTRUCTURE_ERROR
            if not broke or len(restarts) == MAX_RESTARTS or not (cause := self._lost(outcome)):
                break
            restarts.append(cause)
        outcome.restarts = restarts
        outcome.seconds = time.monotonic() - self._began
        outcome.stamp = self._node.now()
        return outcome

    def _lost(self, outcome: Any) -> str:
        check = CheckGoal.Request(conversation=outcome.conversation, goal=outcome.goal)
        try:
            return str(self._node.call(self._ends.check, check, _CANCEL_SECONDS).lost)
        except InfrastructureError:
            return ""

    def _play_once(self, episode: Episode, await_turn: Callable[[], object]) -> Any:
        """Whatever goes wrong becomes an infrastructure error in the outcome."""
        self._deadline = time.monotonic() + self._options.timeout
        self._recorder.follow(episode.id)
        outcome = EpisodeOutcome(
            conversation=episode.id,
            task=episode.task.id,
            trial=episode.task.trial,
            condition=episode.condition,
            goal=convert.goal_to_msg(episode.task.goal),
            extras=[Extra(key=k, value=v) for k, v in metrics.dialogue_extras(episode).items()],
        )
        try:
            outcome.verdict = self._attempt(episode, outcome, await_turn).value
        except Exception as error:
            self._node.report(error)
            outcome.verdict, outcome.detail = Verdict.INFRASTRUCTURE_ERROR.value, describe(error)
            self._call_off(episode)
        outcome.steps = len(self._heard(topics.SKILL_RESULT))
        outcome.resolver_seconds = float(sum(m.seconds for m in self._heard(topics.RESOLUTION)))
        outcome.links = len(episode.request_links)
        outcome.usage = convert.usage_to_msg(self._usage())
        calls = self._heard(topics.MODEL_CALL)
        spent = sum((messages.usage_from_msg(call.usage, call.extras) for call in calls), Usage())
        outcome.extras += convert.usage_extras(spent)
        return outcome

    def _attempt(self, episode: Episode, outcome: Any, await_turn: Callable[[], object]) -> Verdict:
        goal = episode.task.goal
        scene = convert.shared_scene_to_msg(episode.task.scene, conversation=episode.id)
        scene.extras += convert.slot_extras(self._slot) + self._ends.catalogue
        reset = ResetEpisode.Request(scene=scene, thor_json=episode.task.thor_json)
        revision = self._call(self._ends.reset, reset).revision
        check = CheckGoal.Request(conversation=episode.id, goal=outcome.goal)
        outcome.held_at_start = self._call(self._ends.check, check).holds
        self._pause(await_turn)
        turn = self._open_dialogue(episode, revision)

        instruction = Instruction(episode.dialogue.pending.text)
        if self._options.uses_resolver:
            resolution = self._resolution_of(turn)
            if resolution.status == Resolution.CLARIFY and self._options.ask:
                outcome.asked = True
                question = messages.question_from_msg(resolution.question[0])
                self._say(episode, Turn(Speaker.ROBOT, question.text), revision)
                resolution = self._resolution_of(
                    self._say(episode, answer(question, goal), revision)
                )
            if resolution.status != Resolution.RESOLVED:
                outcome.detail = resolution.detail or f"the turn was taken for {resolution.status}"
                self._settle(revision)
                if resolution.status == Resolution.ERROR:
                    raise InfrastructureError(f"the resolver broke down: {resolution.detail}")
                return judge(goal, False, ())
        if (instructor := self._ends.instructor) and (
            why_not := self._instruct(instructor, episode, turn)
        ):
            outcome.detail = why_not
            outcome.extras += convert.extras(
                "blank_answer", ["true"] * instructor.is_blank(episode)
            )
            self._settle(revision)
            return judge(goal, False, ())
        if self._options.uses_resolver or instructor:
            instruction = messages.instruction_from_msg(self._first(topics.RESOLVED_INSTRUCTION))
        outcome.instruction, outcome.goal_correct = instruction.text, instruction.goal == goal
        outcome.names_target = metrics.names(instruction, goal.target, episode.task)
        outcome.links_correct = metrics.links_right(
            instruction, episode.request_links, episode.task
        )

        result = self._first(topics.PLAN_RESULT)
        final = self._call(self._ends.check, check)
        self._settle(final.revision or revision)
        if final.lost:
            raise InfrastructureError(final.lost)
        if result.status in (PlanResult.ERROR, PlanResult.CANCELLED):
            raise InfrastructureError(f"the planner broke down: {result.detail}")
        outcome.detail, outcome.bad_answers = result.detail, result.bad_answers
        plan = [messages.skill_from_msg(step.skill) for step in result.steps]
        outcome.taken_for_target = metrics.taken_for_target(instruction, plan, episode.task)
        return judge(goal, final.holds and result.status != PlanResult.FAILED, plan)

    def _pause(self, wait: Callable[[], object]) -> None:
        began = time.monotonic()
        wait()
        paused = time.monotonic() - began
        self._began, self._deadline = self._began + paused, self._deadline + paused

    def _utterance(self, episode: Episode, turn: Turn) -> Any:
        envelope = {"stamp": self._node.now(), "id": uuid.uuid4().hex, "conversation": episode.id}
        return convert.turn_to_msg(turn, **envelope)

    def _say(self, episode: Episode, turn: Turn, revision: int) -> Any:
        utterance = self._utterance(episode, turn)
        utterance.scene_revision = revision
        utterance.extras += convert.slot_extras(self._slot)
        self._said.append(utterance)
        self._ends.utterances.publish(utterance)
        return utterance

    def _open_dialogue(self, episode: Episode, revision: int) -> Any:
        """Load the earlier turns, and say the last."""
        turns = episode.dialogue.context
        if self._options.protocol == "paper":
            turns = tuple(turn for turn in turns if turn.speaker is not Speaker.ROBOT)
        context = [self._utterance(episode, turn) for turn in turns]
        self._call(self._ends.load, LoadDialogue.Request(conversation=episode.id, turns=context))
        self._said = []
        return self._say(episode, episode.dialogue.pending, revision)

    def _instruct(self, instructor: Instructor, episode: Episode, pending: Any) -> str:
        """Publishes the planner's instruction, or else returns why there is none."""
        found = instructor.resolve(episode)
        envelope = {"stamp": self._node.now(), "conversation": episode.id, "turn_id": pending.id}
        if not found.instruction:
            refusal = Resolution(status=found.status.value, detail=found.detail, **envelope)
            self._ends.resolutions.publish(refusal)
            return str(self._resolution_of(pending).detail)
        self._ends.instructions.publish(
            convert.instruction_to_msg(
                found.instruction,
                id=uuid.uuid4().hex,
                original_text=pending.text,
                method=instructor.method,
                scene_revision=pending.scene_revision,
                **envelope,
            )
        )
        return ""

    def _resolution_of(self, utterance: Any) -> Any:
        return self._first(topics.RESOLUTION, lambda message: message.turn_id == utterance.id)

    def _settle(self, scene_revision: int) -> None:
        """Topics have no order between them, so wait until the bag has the whole episode."""
        heard = self._heard

        def reached(topic: Topic, revision: int) -> None:
            self._wait(topic, lambda: any(m.revision >= revision for m in heard(topic)))

        def counted(topic: Topic, count: int) -> None:
            self._wait(topic, lambda: len(heard(topic)) >= count)

        counted(topics.UTTERANCE, len(self._said))
        last = self._first(topics.PENDING_TURN, lambda m: m.turn.id == self._said[-1].id)
        reached(topics.DIALOGUE_CONTEXT, last.context_revision)
        for status, topic in _ANNOUNCED.items():
            counted(topic, sum(message.status == status for message in heard(topics.RESOLUTION)))
        reached(topics.SCENE, scene_revision)
        steps = sum(len(plan.steps) for plan in heard(topics.PLAN_RESULT))
        counted(topics.SKILL_RESULT, steps)
        if self._options.frames:
            counted(topics.CAMERA, 1 + steps)
        counted(topics.MODEL_CALL, self._usage().calls)

    def _call_off(self, episode: Episode) -> None:
        """Free the planner for the next episode, if it is still at work on this one."""
        heard = self._heard
        resolved = self._options.uses_resolver or self._ends.instructor
        orders = heard(topics.RESOLVED_INSTRUCTION if resolved else topics.UTTERANCE)
        if not orders or heard(topics.PLAN_RESULT):
            return
        self._ends.cancels.publish(
            Cancel(
                stamp=self._node.now(),
                conversation=episode.id,
                instruction_id=orders[-1].id,
                reason="the bench has given the episode up",
            )
        )
        with contextlib.suppress(InfrastructureError):
            self._node.wait_until(lambda: heard(topics.PLAN_RESULT), _CANCEL_SECONDS, "the planner")

    def _usage(self) -> Usage:
        heard = self._heard
        spent = (*heard(topics.RESOLUTION), *heard(topics.PLAN_RESULT))
        return sum((messages.usage_from_msg(message.usage) for message in spent), Usage())

    def _heard(self, topic: Topic) -> list[Any]:
        return self._recorder.heard(self._conversation, topic)

    def _first(self, topic: Topic, fits: Callable[[Any], bool] = lambda _: True) -> Any:
        return self._wait(topic, lambda: next(filter(fits, self._heard(topic)), None))

    def _wait(self, topic: Topic, ready: Callable[[], Any]) -> Any:
        return self._node.wait_until(ready, self._left(), topic.name)

    def _call(self, client: Any, request: Any) -> Any:
        return self._node.call(client, request, self._left())

    def _left(self) -> float:
        return max(round(self._deadline - time.monotonic(), 1), 0.0)
