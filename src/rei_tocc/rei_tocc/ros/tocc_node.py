"""The TOCC node: says what came of each pending turn, and publishes whatever is to be acted on."""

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


class ToccNode(ManagedNode):
    """A turn stays in the backlog until it is reported, and only what is there is acted on."""

    settings: ToccParameters

    def __init__(self) -> None:
        super().__init__("tocc", ToccParameters)
        self._room = Scene.of_names(self.settings.objects)
        self._kind = resolver_class(self.settings.method)
        # In a bench run a second opinion comes from a model node, so that its calls are recorded.
        by_node = self._kind.uses_model or (self.settings.second_opinion and not self.live)
        self._model = ModelClient(self) if by_node else None
        self._consultant: BackgroundModel | None = None
        sees = self._kind.uses_scene or self.live
        self._surroundings = SceneSubscriber(self, self.live) if sees else None
        self._resolver: Resolver | None = None
        self._resolvers: InstancePool[Resolver] | None = None
        self._policy: DialoguePolicy | None = None
        self._lock = threading.RLock()
        self._backlog = Backlog(self.settings.max_backlog)
        self._asked: Memory[None] = Memory(max_conversations=16 * self.concurrency)
        self._announcer = DecisionPublisher(
            self, self.settings.method, self.settings.question_seconds
        )
        self._catch_up = CatchUp(self) if self.live else None
        self.hear(topics.for_bursts(topics.PENDING_TURN), self._hear)

    def configure(self) -> None:
        own = self.settings
        if own.second_opinion and self.live:
            self._consultant = BackgroundModel(
                self._load_second_opinion, own.second_opinion_seconds
            )
        adviser = (self._consultant or self._model) if own.second_opinion else None
        settings = Settings(self._model, own.ask_below, own.encoder, not self.live, adviser)
        new: Callable[[], Resolver] = partial(self._kind, settings)
        if adviser:
            # The grounded resolver keeps no state, so several threads can wait in one copy.
            new = cache(new)
        # A resolver that waits for no model gains nothing from a copy, and may have weights.
        self._resolvers = InstancePool(new, self.concurrency if self._model else 1)
        self._resolver = resolver = self._resolvers.first
        if self.live:
            rewriter = None if own.method == "grounded" else resolver
            self._policy = DialoguePolicy(
                load_grounded(0, own.encoder) if rewriter else resolver,
                own.hazards,
                own.question_seconds,
                rewriter,
                resume_seconds=own.resume_seconds,
                actions=own.actions,
                vocabulary=read_vocabulary(own.vocabulary),
            )

    def _load_second_opinion(self) -> LanguageModel:
        own = self.settings
        # A server that is slow to wake would otherwise fail the first calls that check it.
        seconds = max(own.second_opinion_seconds, _WAKING_SECONDS)
        return load_model(
            own.second_opinion, "auto", own.second_opinion_name, seconds, deadline=seconds
        )

    def settings_changed(self, names: frozenset[str]) -> None:
        self._room = Scene.of_names(self.settings.objects)
        if self._policy:
            self._policy.hazards = self.settings.hazards
        if self._resolver and "ask_below" in names:
            old = self._resolver.settings
            self._resolver.settings = replace(old, ask_below=self.settings.ask_below)

    def clean_up(self) -> None:
        if self._consultant:
            self._consultant.close()
        self._resolver = self._resolvers = self._policy = self._consultant = None

    def on_deactivate(self, state: Any) -> Any:
        with self._lock:
            for job in self._backlog.jobs:
                self._conclude(job, Decision.refusing(INACTIVE))
            return super().on_deactivate(state)

    def tick(self) -> None:
        if (
            self._consultant
            and (
                warning := self._consultant.fault and f"no second opinion: {self._consultant.fault}"
            )
            != self.warning
        ):
            self.warning = warning
            if warning:
                self.get_logger().warning(warning)
        super().tick()
        with self._lock:
            self._announcer.expire()
        if self._catch_up and self.active:
            for pending in self._catch_up.missed():
                self._take(Job(pending, pending.conversation, time.time(), MISSED))

    def _hear(self, pending: Any) -> None:
        if self._catch_up and not self._catch_up.is_new(pending.turn.id):
            return
        said_at = next(map(float, messages.extras(pending, SAID_AT)), time.time())
        self._take(Job(pending, pending.conversation, said_at))

    def _take(self, job: Job) -> None:
        urgent = plainly_urgent(job.pending.turn.text) if self.live else None
        with self._lock:
            self._backlog.add(job)
            if not self.active:
                self._conclude(job, Decision.refusing(INACTIVE))
            elif urgent and self._policy:
                self._conclude(job, self._policy.decide(self._heard(job), None, urgent))
            elif self._backlog.is_full:
                self._conclude(job, Decision.refusing(BUSY))
            else:
                self.work_for(job.conversation, self._serve, job)

    def _serve(self, job: Job) -> None:
        if job not in self._backlog:
            return
        if self._model:
            self._model.begin(job.conversation)
        try:
            self._conclude(job, self._decide(job) if self.live else self._guess(job))
            self.fault = ""
        except Exception as error:
            self.report(error)
            foreseen = isinstance(error, NoAnswerError | InputError)
            if not foreseen:
                self.fault = f"the resolver broke down: {type(error).__name__}"
            self._conclude(job, Decision.refusing(failure(describe(error), foreseen)))

    def _decide(self, job: Job) -> Decision:
        policy, incoming = self._policy, self._heard(job)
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
        interrupted, consultant = partial(self._is_interrupted, job, policy), self._consultant
        with consultant.time_limit(interrupted) if consultant else contextlib.nullcontext():
            found = policy.interpret(incoming, scene)
        decision = policy.decide(incoming, scene, found)
        if decision.resolution.instruction:
            self._look_ahead(job, policy)
        return decision

    def _is_interrupted(self, job: Job, policy: DialoguePolicy) -> bool:
        """Tells whether a turn has been refused, or what may be a stop or an alert is waiting."""
        with self._lock:
            waiting = [other for other in self._backlog.fresh if other is not job]
        with contextlib.suppress(InputError):
            if any(policy.may_be_urgent(other.pending.turn.text) for other in waiting):
                return True
        return job.refusal is not None or job not in self._backlog

    def _look_ahead(self, job: Job, policy: DialoguePolicy) -> None:
        """A stop that only the model can tell may be waiting behind a turn."""
        with self._lock:
            waiting = [other for other in self._backlog.fresh if other is not job]
        for later in waiting:
            with contextlib.suppress(InputError):
                if stop := policy.find_stop(self._heard(later), self._scene(later, wait=False)):
                    self._conclude(later, stop)

    def _heard(self, job: Job) -> IncomingTurn:
        with self._lock:
            return self._announcer.incoming(job.pending)

    def _guess(self, job: Job) -> Decision:
        """The bench's way: no manners, and the best guess once the questions are used up."""
        assert self._resolver and self._resolvers
        if job.refusal:
            return Decision.refusing(job.refusal)
        with self._lock:
            enough = 0 <= self.settings.guess_after <= len(self._asked.turns(job.conversation))
        with self._resolvers.borrow() as resolver:
            # The wait behind other episodes is no part of the resolver's time.
            job.began = time.perf_counter() if self.concurrency > 1 else job.began
            if resolver is not self._resolver:
                resolver.settings = self._resolver.settings
            found = resolver.resolve(messages.dialogue_from_msg(job.pending), self._scene(job))
        if found.status is Status.CLARIFY and found.instruction and enough:
            found = Resolution(Status.RESOLVED, found.instruction, None, found.confidence)
        with self._lock:
            if found.question:
                self._asked.add(job.conversation, None)
            else:
                self._asked.load(job.conversation, [])
        # The bench counts on one Cancel for each stop.
        return Decision(replace(found, withdraws=()))

    def _scene(self, job: Job, wait: bool = True) -> Scene | None:
        if not self._surroundings:
            return self._room if self._room.objects else None
        revision, timeout = job.pending.turn.scene_revision * wait, self.settings.scene_timeout
        return self._surroundings.scene(job.conversation, revision, timeout, self._room)

    def _conclude(self, job: Job, decision: Decision) -> None:
        with self._lock:
            if job not in self._backlog:
                return
            refusal = job.refusal_at(time.time(), self.settings.max_turn_age * self.live)
            if refusal and not decision.refusal:
                decision = decision.refused(refusal)
            if decision.cancels_all:
                self._backlog.overtake(job)
            report = self._report(job)
            self._announcer.announce(decision, job.pending, report)
            self._backlog.remove(job)
            if report.status in set(Status):
                self.count(report.status)
            elif self.live and report.status != msg.Resolution.DROPPED:
                # An error's own words could be the person's, and have no bound in number.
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
    run_node(ToccNode)


if __name__ == "__main__":
    main()
