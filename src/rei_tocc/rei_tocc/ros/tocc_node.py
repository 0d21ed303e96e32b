"""The TOCC node, which resolves each pending turn and publishes the result."""

import contextlib
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

from rei_core import (
    InputError,
    NoAnswerError,
    Resolution,
    Scene,
    Status,
    describe,
    messages,
    sanitize_scene,
    sanitize_turn,
)
from rei_core.ros import ManagedNode, convert, run_node, topics
from rei_core.runtime import InstancePool
from rei_interfaces import msg
from rei_lm import LanguageModel, load_model
from rei_lm.ros import ModelClient
from rei_tocc import Memory, Resolver, Settings, load_grounded, resolver_class
from rei_tocc.assistant.background_model import BackgroundModel
from rei_tocc.assistant.backlog import Backlog, Job
from rei_tocc.assistant.decision import BUSY, INACTIVE, MISSED, Decision, failure
from rei_tocc.assistant.incoming_turn import SAID_AT, IncomingTurn
from rei_tocc.assistant.parameters import ToccParameters
from rei_tocc.assistant.policy import DialoguePolicy, plainly_urgent
from rei_tocc.assistant.vocabulary import read_vocabulary
from rei_tocc.defaults import NOT_ENGLISH
from rei_tocc.ros.catch_up import CatchUp
from rei_tocc.ros.publishers import DecisionPublisher
from rei_tocc.ros.scene_subscriber import SceneSubscriber

_WAKING_SECONDS = 30.0
"""The shortest timeout for the second opinion's server, which may be slow to wake."""


class ToccNode(ManagedNode):
    """Resolves PendingTurns on worker threads, and publishes one Resolution for each.

    On a live robot, a `DialoguePolicy` decides what to publish. In a bench run, the resolver's
    result is published directly. A turn stays in the backlog until its Resolution is out, and only
    a turn in the backlog is acted on, so none is answered twice.
    """

    settings: ToccParameters

    def __init__(self) -> None:
        super().__init__("tocc", ToccParameters)
        self._room = Scene.of_names(self.settings.objects)
        self._resolver_class = resolver_class(self.settings.method)
        # In a bench run a second opinion comes from a model node, so that its calls are recorded.
        by_node = self._resolver_class.uses_model or (
            self.settings.second_opinion and not self.live
        )
        self._model = ModelClient(self) if by_node else None
        self._background: BackgroundModel | None = None
        needs_scene = self._resolver_class.uses_scene or self.live
        self._scenes = SceneSubscriber(self, self.live) if needs_scene else None
        self._resolver: Resolver | None = None
        self._resolvers: InstancePool[Resolver] | None = None
        self._policy: DialoguePolicy | None = None
        self._lock = threading.RLock()
        self._backlog = Backlog(self.settings.max_backlog)
        self._asked: Memory[None] = Memory(max_conversations=16 * self.concurrency)
        self._decisions = DecisionPublisher(
            self, self.settings.method, self.settings.question_seconds
        )
        self._catch_up = CatchUp(self) if self.live else None
        self.subscribe(topics.for_bursts(topics.PENDING_TURN), self._on_pending_turn)

    def configure(self) -> None:
        parameters = self.settings
        if parameters.second_opinion and self.live:
            self._background = BackgroundModel(
                self._load_second_opinion, parameters.second_opinion_seconds
            )
        adviser = (self._background or self._model) if parameters.second_opinion else None
        settings = Settings(
            self._model, parameters.ask_below, parameters.encoder, not self.live, adviser
        )
        new: Callable[[], Resolver] = partial(self._resolver_class, settings)
        if adviser:
            # The grounded resolver keeps no state, so several threads can wait in one copy.
            new = cache(new)
        # A resolver that waits for no model gains nothing from a copy, and may have weights.
        self._resolvers = InstancePool(new, self.concurrency if self._model else 1)
        self._resolver = resolver = self._resolvers.first
        if self.live:
            rewriter = None if parameters.method == "grounded" else resolver
            self._policy = DialoguePolicy(
                load_grounded(0, parameters.encoder) if rewriter else resolver,
                parameters.hazards,
                parameters.question_seconds,
                rewriter,
                resume_seconds=parameters.resume_seconds,
                actions=parameters.actions,
                vocabulary=read_vocabulary(parameters.vocabulary),
            )

    def _load_second_opinion(self) -> LanguageModel:
        parameters = self.settings
        # A server that is slow to wake would otherwise fail the first calls that check it.
        seconds = max(parameters.second_opinion_seconds, _WAKING_SECONDS)
        return load_model(
            parameters.second_opinion,
            "auto",
            parameters.second_opinion_name,
            seconds,
            deadline=seconds,
        )

    def settings_changed(self, names: frozenset[str]) -> None:
        self._room = Scene.of_names(self.settings.objects)
        if self._policy:
            self._policy.hazards = self.settings.hazards
        if self._resolver and "ask_below" in names:
            old = self._resolver.settings
            self._resolver.settings = replace(old, ask_below=self.settings.ask_below)

    def clean_up(self) -> None:
        if self._background:
            self._background.close()
        self._resolver = self._resolvers = self._policy = self._background = None

    def on_deactivate(self, state: Any) -> Any:
        with self._lock:
            for job in self._backlog.jobs:
                self._conclude(job, Decision.refusing(INACTIVE))
            return super().on_deactivate(state)

    def tick(self) -> None:
        if (
            self._background
            and (
                warning := self._background.fault and f"no second opinion: {self._background.fault}"
            )
            != self.warning
        ):
            self.warning = warning
            if warning:
                self.get_logger().warning(warning)
        super().tick()
        with self._lock:
            self._decisions.expire()
        if self._catch_up and self.active:
            for pending in self._catch_up.missed():
                self._enqueue(Job(pending, pending.conversation, time.time(), MISSED))

    def _on_pending_turn(self, pending: Any) -> None:
        if self._catch_up and not self._catch_up.is_new(pending.turn.id):
            return
        said_at = next(map(float, messages.extras(pending, SAID_AT)), time.time())
        self._enqueue(Job(pending, pending.conversation, said_at))

    def _enqueue(self, job: Job) -> None:
        """Adds a turn to the backlog. A plain stop or call for help is published at once."""
        urgent = plainly_urgent(job.pending.turn.text) if self.live else None
        with self._lock:
            self._backlog.add(job)
            if not self.active:
                self._conclude(job, Decision.refusing(INACTIVE))
            elif urgent and self._policy:
                self._conclude(job, self._policy.decide(self._incoming(job), None, urgent))
            elif self._backlog.is_full:
                self._conclude(job, Decision.refusing(BUSY))
            else:
                self.work_for(job.conversation, self._serve, job)

    def _serve(self, job: Job) -> None:
        """Resolves one turn on a worker thread, and publishes the result or the failure."""
        if job not in self._backlog:
            return
        if self._model:
            self._model.begin(job.conversation)
        try:
            self._conclude(job, self._decide(job) if self.live else self._decide_for_bench(job))
            self.fault = ""
        except Exception as error:
            self.report(error)
            expected = isinstance(error, NoAnswerError | InputError)
            if not expected:
                self.fault = f"the resolver broke down: {type(error).__name__}"
            self._conclude(job, Decision.refusing(failure(describe(error), expected)))

    def _decide(self, job: Job) -> Decision:
        """Returns the dialogue policy's decision for a turn of the live assistant."""
        policy, incoming = self._policy, self._incoming(job)
        assert policy
        # A stop or a call for help must not wait for a scene that may never come.
        if job.refusal or job.pending.turn.scene_revision:
            screened = policy.screen(incoming, self._scene(job, wait=False))
            if job.refusal or (screened and screened.is_urgent):
                return screened or Decision.nothing("")
        scene = self._scene(job)
        faults = sanitize_scene(scene)[1] if scene else []
        for fault in (*faults, *sanitize_turn(incoming.dialogue.pending, scene)[1]):
            self.count(f"left out: {fault.partition(':')[0]}")
        interrupted, background = partial(self._is_interrupted, job, policy), self._background
        with background.time_limit(interrupted) if background else contextlib.nullcontext():
            resolution = policy.interpret(incoming, scene)
        decision = policy.decide(incoming, scene, resolution)
        if decision.resolution.instruction:
            self._look_ahead(job, policy)
        return decision

    def _is_interrupted(self, job: Job, policy: DialoguePolicy) -> bool:
        """Returns whether to stop waiting for a second opinion on this turn.

        That is so if the turn has been refused or concluded, or if a possible stop or call for help
        is waiting behind it.
        """
        with self._lock:
            waiting = [other for other in self._backlog.fresh if other is not job]
        with contextlib.suppress(InputError):
            if any(policy.may_be_urgent(other.pending.turn.text) for other in waiting):
                return True
        return job.refusal is not None or job not in self._backlog

    def _look_ahead(self, job: Job, policy: DialoguePolicy) -> None:
        """Publishes any stop that waits behind this turn, before its instruction can go out.

        Plain stops never wait, so these are the ones that only the parser can recognise.
        """
        with self._lock:
            waiting = [other for other in self._backlog.fresh if other is not job]
        for later in waiting:
            with contextlib.suppress(InputError):
                if stop := policy.find_stop(self._incoming(later), self._scene(later, wait=False)):
                    self._conclude(later, stop)

    def _incoming(self, job: Job) -> IncomingTurn:
        with self._lock:
            return self._decisions.incoming(job.pending)

    def _decide_for_bench(self, job: Job) -> Decision:
        """Resolves a turn of a bench run, without the dialogue policy.

        After `guess_after` questions in a row, the best guess is published in place of another.
        """
        assert self._resolver and self._resolvers
        if job.refusal:
            return Decision.refusing(job.refusal)
        with self._lock:
            enough = 0 <= self.settings.guess_after <= len(self._asked.turns(job.conversation))
        with self._resolvers.borrow() as resolver:
            # Time spent waiting behind other episodes does not count as the resolver's time.
            job.began = time.perf_counter() if self.concurrency > 1 else job.began
            if resolver is not self._resolver:
                resolver.settings = self._resolver.settings
            resolution = resolver.resolve(messages.dialogue_from_msg(job.pending), self._scene(job))
        if resolution.status is Status.CLARIFY and resolution.instruction and enough:
            resolution = Resolution(
                Status.RESOLVED, resolution.instruction, None, resolution.confidence
            )
        with self._lock:
            if resolution.question:
                self._asked.add(job.conversation, None)
            else:
                self._asked.load(job.conversation, [])
        # The bench counts on one Cancel for each stop.
        return Decision(replace(resolution, withdraws=()))

    def _scene(self, job: Job, wait: bool = True) -> Scene | None:
        if not self._scenes:
            return self._room if self._room.objects else None
        revision, timeout = job.pending.turn.scene_revision * wait, self.settings.scene_timeout
        return self._scenes.scene(job.conversation, revision, timeout, self._room)

    def _conclude(self, job: Job, decision: Decision) -> None:
        """Publishes a turn's decision and removes the turn, unless that has been done already."""
        with self._lock:
            if job not in self._backlog:
                return
            refusal = job.refusal_at(time.time(), self.settings.max_turn_age * self.live)
            if refusal and not decision.refusal:
                decision = decision.refused(refusal)
            if decision.cancels_all:
                self._backlog.overtake(job)
            report = self._report(job)
            self._decisions.publish(decision, job.pending, report)
            self._backlog.remove(job)
            if report.status in set(Status):
                self.count(report.status)
            elif self.live and report.status != msg.Resolution.DROPPED:
                # Count by status, because error messages could quote the person, and there is no
                # limit to how many different ones there are.
                self.drop(f"its status is {report.status}")
            if report.detail == NOT_ENGLISH or report.status == msg.Resolution.DROPPED:
                self.drop(report.detail)

    def _report(self, job: Job) -> Any:
        report = msg.Resolution(conversation=job.conversation, turn_id=job.pending.turn.id)
        if self._model and threading.current_thread() is not threading.main_thread():
            report.usage = convert.usage_to_msg(self._model.usage)
        report.seconds = time.perf_counter() - job.began
        return report


def main() -> None:
    """Runs the node until it is stopped."""
    run_node(ToccNode)


if __name__ == "__main__":
    main()
