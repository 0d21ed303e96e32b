"""Plays one episode through the graph, and judges it."""

import contextlib
import time
import uuid
from collections.abc import Callable
from typing import Any

from rei_bench.answers import Answers
from rei_bench.run.given_instruction import InstructionSource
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
_TOPIC_OF_STATUS = {
    Resolution.CLARIFY: topics.CLARIFICATION,
    Resolution.STOP: topics.CANCEL,
    Resolution.ALERT: topics.ALERT,
}


class BenchConnections:
    """The bench's service clients and publishers, which all the episode players share."""

    def __init__(
        self, node: ReiNode, options: EvalOptions, dataset: Dataset, answers: Answers | None
    ) -> None:
        # All the data's rooms are used, so that no limit or shard changes the skills on offer.
        rooms = [task.scene for task in dataset.tasks] if options.protocol == "paper" else []
        self.catalogue = convert.extras(CATALOGUE, filter(None, [additions_of(rooms)]))
        self.reset = node.need_service(ResetEpisode, "reset_episode")
        self.check = node.need_service(CheckGoal, "check_goal")
        self.load = node.need_service(LoadDialogue, "load_dialogue")
        self.utterances = node.advertise(topics.UTTERANCE)
        self.cancels = node.advertise(topics.CANCEL)
        # Other runs get no such publisher, so that the bench cannot leak the goal to a planner.
        self.instruction_source = (
            InstructionSource(options, answers) if options.bench_instructs else None
        )
        if self.instruction_source:
            self.instructions = node.advertise(topics.RESOLVED_INSTRUCTION)
        if answers:
            self.resolutions = node.advertise(topics.RESOLUTION)


class EpisodePlayer:
    """Plays the episodes of one slot, on one thread. Each attempt has one overall deadline."""

    def __init__(
        self,
        node: ReiNode,
        connections: BenchConnections,
        recorder: Recorder,
        options: EvalOptions,
        slot: int,
    ) -> None:
        self._node = node
        self._connections = connections
        self._recorder = recorder
        self._options = options
        self._slot = slot
        self._conversation = ""
        self._began = self._deadline = 0.0
        self._utterances: list[Any] = []

    def play(self, episode: Episode, await_turn: Callable[[], object]) -> Any:
        """Returns the episode's `EpisodeOutcome`, playing it again if the simulator crashed.

        `await_turn` blocks until the dialogue may begin. That wait counts against no deadline.
        """
        self._conversation, self._began, restarts = episode.id, time.monotonic(), list[str]()
        while True:
            outcome = self._play_once(episode, await_turn)
            is_error = outcome.verdict == Verdict.INFRASTRUCTURE_ERROR
            if (
                not is_error
                or len(restarts) == MAX_RESTARTS
                or not (cause := self._why_lost(outcome))
            ):
                break
            restarts.append(cause)
        outcome.restarts = restarts
        outcome.seconds = time.monotonic() - self._began
        outcome.stamp = self._node.now()
        return outcome

    def _why_lost(self, outcome: Any) -> str:
        """Returns why the simulator lost the episode's state, or "" if it reports no loss."""
        check = CheckGoal.Request(conversation=outcome.conversation, goal=outcome.goal)
        try:
            return str(self._node.call(self._connections.check, check, _CANCEL_SECONDS).lost)
        except InfrastructureError:
            return ""

    def _play_once(self, episode: Episode, await_turn: Callable[[], object]) -> Any:
        """Returns one attempt's outcome, in which any exception is an infrastructure error."""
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
            self._cancel_plan(episode)
        outcome.steps = len(self._received(topics.SKILL_RESULT))
        outcome.resolver_seconds = float(sum(m.seconds for m in self._received(topics.RESOLUTION)))
        outcome.links = len(episode.request_links)
        outcome.usage = convert.usage_to_msg(self._usage())
        calls = self._received(topics.MODEL_CALL)
        spent = sum((messages.usage_from_msg(call.usage, call.extras) for call in calls), Usage())
        outcome.extras += convert.usage_extras(spent)
        return outcome

    def _attempt(self, episode: Episode, outcome: Any, await_turn: Callable[[], object]) -> Verdict:
        """Resets the scene, plays the dialogue, waits for the plan and fills in `outcome`."""
        goal = episode.task.goal
        scene = convert.shared_scene_to_msg(episode.task.scene, conversation=episode.id)
        scene.extras += convert.slot_extras(self._slot) + self._connections.catalogue
        reset = ResetEpisode.Request(scene=scene, thor_json=episode.task.thor_json)
        revision = self._call(self._connections.reset, reset).revision
        check = CheckGoal.Request(conversation=episode.id, goal=outcome.goal)
        outcome.held_at_start = self._call(self._connections.check, check).holds
        self._pause(await_turn)
        turn = self._open_dialogue(episode, revision)

        instruction = Instruction(episode.dialogue.pending.text)
        if self._options.uses_resolver:
            resolution = self._resolution_of(turn)
            if resolution.status == Resolution.CLARIFY and self._options.ask:
                outcome.asked = True
                question = messages.question_from_msg(resolution.question[0])
                self._publish_turn(episode, Turn(Speaker.ROBOT, question.text), revision)
                resolution = self._resolution_of(
                    self._publish_turn(episode, answer(question, goal), revision)
                )
            if resolution.status != Resolution.RESOLVED:
                outcome.detail = resolution.detail or f"the turn was taken for {resolution.status}"
                self._await_recording(revision)
                if resolution.status == Resolution.ERROR:
                    raise InfrastructureError(f"the resolver broke down: {resolution.detail}")
                return judge(goal, False, ())
        if (source := self._connections.instruction_source) and (
            why_not := self._instruct(source, episode, turn)
        ):
            outcome.detail = why_not
            outcome.extras += convert.extras("blank_answer", ["true"] * source.is_blank(episode))
            self._await_recording(revision)
            return judge(goal, False, ())
        if self._options.uses_resolver or source:
            instruction = messages.instruction_from_msg(self._first(topics.RESOLVED_INSTRUCTION))
        outcome.instruction, outcome.goal_correct = instruction.text, instruction.goal == goal
        outcome.names_target = metrics.names(instruction, goal.target, episode.task)
        outcome.links_correct = metrics.count_correct_links(
            instruction, episode.request_links, episode.task
        )

        result = self._first(topics.PLAN_RESULT)
        final = self._call(self._connections.check, check)
        self._await_recording(final.revision or revision)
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

    def _publish_turn(self, episode: Episode, turn: Turn, revision: int) -> Any:
        utterance = self._utterance(episode, turn)
        utterance.scene_revision = revision
        utterance.extras += convert.slot_extras(self._slot)
        self._utterances.append(utterance)
        self._connections.utterances.publish(utterance)
        return utterance

    def _open_dialogue(self, episode: Episode, revision: int) -> Any:
        """Loads the earlier turns into the memory node, and publishes the last turn."""
        turns = episode.dialogue.context
        if self._options.protocol == "paper":
            turns = tuple(turn for turn in turns if turn.speaker is not Speaker.ROBOT)
        context = [self._utterance(episode, turn) for turn in turns]
        self._call(
            self._connections.load, LoadDialogue.Request(conversation=episode.id, turns=context)
        )
        self._utterances = []
        return self._publish_turn(episode, episode.dialogue.pending, revision)

    def _instruct(self, source: InstructionSource, episode: Episode, pending: Any) -> str:
        """Publishes the planner's instruction, or else returns why there is none."""
        found = source.resolve(episode)
        envelope = {"stamp": self._node.now(), "conversation": episode.id, "turn_id": pending.id}
        if not found.instruction:
            refusal = Resolution(status=found.status.value, detail=found.detail, **envelope)
            self._connections.resolutions.publish(refusal)
            return str(self._resolution_of(pending).detail)
        self._connections.instructions.publish(
            convert.instruction_to_msg(
                found.instruction,
                id=uuid.uuid4().hex,
                original_text=pending.text,
                method=source.method,
                scene_revision=pending.scene_revision,
                **envelope,
            )
        )
        return ""

    def _resolution_of(self, utterance: Any) -> Any:
        return self._first(topics.RESOLUTION, lambda message: message.turn_id == utterance.id)

    def _await_recording(self, scene_revision: int) -> None:
        """Waits until all the episode's messages have come, since topics can overtake others."""
        received = self._received

        def reached(topic: Topic, revision: int) -> None:
            self._wait(topic, lambda: any(m.revision >= revision for m in received(topic)))

        def counted(topic: Topic, count: int) -> None:
            self._wait(topic, lambda: len(received(topic)) >= count)

        counted(topics.UTTERANCE, len(self._utterances))
        last = self._first(topics.PENDING_TURN, lambda m: m.turn.id == self._utterances[-1].id)
        reached(topics.DIALOGUE_CONTEXT, last.context_revision)
        for status, topic in _TOPIC_OF_STATUS.items():
            counted(topic, sum(message.status == status for message in received(topics.RESOLUTION)))
        reached(topics.SCENE, scene_revision)
        steps = sum(len(plan.steps) for plan in received(topics.PLAN_RESULT))
        counted(topics.SKILL_RESULT, steps)
        if self._options.frames:
            counted(topics.CAMERA, 1 + steps)
        counted(topics.MODEL_CALL, self._usage().calls)

    def _cancel_plan(self, episode: Episode) -> None:
        """Frees the planner for the next episode, if it is still working on this one."""
        received = self._received
        resolved = self._options.uses_resolver or self._connections.instruction_source
        instructions = received(topics.RESOLVED_INSTRUCTION if resolved else topics.UTTERANCE)
        if not instructions or received(topics.PLAN_RESULT):
            return
        self._connections.cancels.publish(
            Cancel(
                stamp=self._node.now(),
                conversation=episode.id,
                instruction_id=instructions[-1].id,
                reason="the bench has given the episode up",
            )
        )
        with contextlib.suppress(InfrastructureError):
            self._node.wait_until(
                lambda: received(topics.PLAN_RESULT), _CANCEL_SECONDS, "the planner"
            )

    def _usage(self) -> Usage:
        received = self._received
        spent = (*received(topics.RESOLUTION), *received(topics.PLAN_RESULT))
        return sum((messages.usage_from_msg(message.usage) for message in spent), Usage())

    def _received(self, topic: Topic) -> list[Any]:
        return self._recorder.received(self._conversation, topic)

    def _first(self, topic: Topic, fits: Callable[[Any], bool] = lambda _: True) -> Any:
        return self._wait(topic, lambda: next(filter(fits, self._received(topic)), None))

    def _wait(self, topic: Topic, ready: Callable[[], Any]) -> Any:
        return self._node.wait_until(ready, self._seconds_left(), topic.name)

    def _call(self, client: Any, request: Any) -> Any:
        return self._node.call(client, request, self._seconds_left())

    def _seconds_left(self) -> float:
        return max(round(self._deadline - time.monotonic(), 1), 0.0)
