"""The TOCC node: says what came of each pending turn, and publishes whatever is to be acted on."""

import contextlib
import threading
import time
from dataclasses import dataclass, field
from typing import Any

from rei_core import InputError, NoAnswerError, Resolution, Scene, Status, describe, messages
from rei_core.ros import convert
from rei_core.ros.managed import ManagedNode
from rei_core.ros.node import run_node
from rei_core.ros.scenes import SceneWatch
from rei_core.ros.topics import PENDING_TURN, PEOPLE
from rei_core.validation import sound_scene, sound_turn
from rei_interfaces import msg
from rei_lm.ros.client import ModelClient
from rei_tocc import Memory, Resolver, Settings, load_grounded, resolver_class
from rei_tocc.assistant.heard import scene_for
from rei_tocc.assistant.manners import Decision, Manners
from rei_tocc.assistant.parameters import ToccParameters
from rei_tocc.defaults import NOT_ENGLISH
from rei_tocc.phrases import has_stop, plain
from rei_tocc.ros.announcer import Announcer


@dataclass(eq=False)
class _Job:
    pending: Any
    began: float = field(default_factory=time.perf_counter)
    found: Resolution | None = None


class ToccNode(ManagedNode):
    """A turn stays in `_jobs` until it is reported, and only what is still there is acted on."""

    settings: ToccParameters

    def __init__(self) -> None:
        super().__init__("tocc", ToccParameters)
        self._method, self._patience = self.settings.method, self.settings.question_seconds
        self._backlog, self._timeout = self.settings.max_backlog, self.settings.scene_timeout
        self._guess_after = self.settings.guess_after
        self._room = Scene.of_names(self.settings.objects)
        self._kind = resolver_class(self._method)
        self._model = ModelClient(self) if self._kind.uses_model else None
        self._scenes = SceneWatch(self) if self._kind.uses_scene or self.live else None
        self._resolver: Resolver | None = None
        self._manners: Manners | None = None
        self._lock = threading.RLock()
        self._jobs: list[_Job] = []
        self._asked: Memory[None] = Memory()
        self._announcer = Announcer(self, self._method, self._patience)
        self._people: Any = None
        if self.live:
            self.hear(PEOPLE, lambda people: setattr(self, "_people", people))
        self.hear(PENDING_TURN, self._hear)

    def configure(self) -> None:
        ask_below, encoder = self.settings.ask_below, self.settings.encoder
        settings = Settings(self._model, ask_below, encoder, closed_world=not self.live)
        self._resolver = resolver = self._kind(settings)
        if self.live:
            rewriter = None if self._method == "grounded" else resolver
            listener = load_grounded(0, encoder) if rewriter else resolver
            self._listener, self._rewriter = listener, rewriter
            self._manners = Manners(listener, self.settings.hazards, self._patience, rewriter)

    def settings_changed(self, names: frozenset[str]) -> None:
        self._room = Scene.of_names(self.settings.objects)
        if self._manners:
            hazards = self.settings.hazards
            self._manners = Manners(self._listener, hazards, self._patience, self._rewriter)

    def clean_up(self) -> None:
        self._resolver = self._manners = None

    def on_deactivate(self, state: Any) -> Any:
        with self._lock:
            for job in list(self._jobs):
                self._give_up(job, "the node is not active")
            return super().on_deactivate(state)

    def _hear(self, pending: Any) -> None:
        job, said = _Job(pending), plain(pending.turn.text) if self.live else ""
        with self._lock:
            self._jobs.append(job)
            if not self.active:
                self._give_up(job, "the node is not active")
            elif said in (Status.STOP, Status.ALERT):
                stop = has_stop(pending.turn.text)
                self._conclude(job, Decision(Resolution(Status(said), confidence=1.0, stop=stop)))
            else:
                if len(self._jobs) > self._backlog:
                    self._give_up(self._jobs[0], "turns come faster than they can be resolved")
                self.work(self._serve, job)

    def _serve(self, job: _Job) -> None:
        if job not in self._jobs:
            return
        if self._model:
            self._model.begin(job.pending.conversation)
        try:
            self._conclude(job, self._decide(job) if self.live else self._guess(job.pending))
            self.fault = ""
        except Exception as error:
            self.report(error)
            if isinstance(error, NoAnswerError | InputError):
                self._give_up(job, describe(error), msg.Resolution.FAILED)
            else:
                self.fault = f"the resolver broke down: {type(error).__name__}"
                self._give_up(job, describe(error), msg.Resolution.ERROR)

    def _decide(self, job: _Job) -> Decision:
        assert self._manners
        scene = self._scene(job.pending)
        faults = sound_scene(scene)[1] if scene else []
        for fault in (*faults, *sound_turn(messages.turn_from_msg(job.pending.turn), scene)[1]):
            self.count(f"left out: {fault.partition(':')[0]}")
        decision = self._manners.decide(self._heard(job), scene, self._listen(job))
        if decision.resolution.instruction:
            # A stop that only the model can tell may be waiting behind this turn.
            for later in [other for other in list(self._jobs) if other is not job]:
                with contextlib.suppress(InputError):
                    if (found := self._listen(later)).calls_off:
                        self._conclude(later, Decision(found))
        return decision

    def _listen(self, job: _Job) -> Resolution:
        assert self._manners
        job.found = job.found or self._manners.listen(self._heard(job), self._scene(job.pending))
        return job.found

    def _heard(self, job: _Job) -> Any:
        with self._lock:
            return self._announcer.heard(job.pending)

    def _guess(self, pending: Any) -> Decision:
        """The bench's way: no manners, and the best guess once the questions are used up."""
        assert self._resolver
        found = self._resolver.resolve(messages.dialogue_from_msg(pending), self._scene(pending))
        enough = 0 <= self._guess_after <= len(self._asked.turns(pending.conversation))
        if found.status is Status.CLARIFY and found.instruction and enough:
            found = Resolution(Status.RESOLVED, found.instruction, None, found.confidence)
        if found.question:
            self._asked.add(pending.conversation, None)
        else:
            self._asked.load(pending.conversation, [])
        return Decision(found)

    def _scene(self, pending: Any) -> Scene | None:
        scene = self._scenes and self._scenes.current(pending.turn.scene_revision, self._timeout)
        return scene_for(pending.conversation, scene, self._people, self._room)

    def _conclude(self, job: _Job, decision: Decision) -> None:
        with self._lock:
            if job not in self._jobs:
                return
            if decision.resolution.calls_off:
                for earlier in self._jobs[: self._jobs.index(job)]:
                    if earlier.pending.conversation == job.pending.conversation:
                        self._give_up(earlier, "a stop overtook it")
            report = self._report(job)
            self._announcer.announce(decision, job.pending, report)
            self._jobs.remove(job)
            if report.detail == NOT_ENGLISH:
                self.drop(report.detail)
            self.count(report.status)
            self._announcer.report(report)

    def _give_up(self, job: _Job, detail: str, status: str = msg.Resolution.DROPPED) -> None:
        with self._lock:
            if job in self._jobs:
                self._jobs.remove(job)
                report = self._report(job)
                report.status, report.detail = status, detail
                if self.live:
                    # An error's own words could be the person's, and have no bound in number.
                    self.drop(
                        detail if status == msg.Resolution.DROPPED else f"its status is {status}"
                    )
                self._announcer.report(report)

    def _report(self, job: _Job) -> Any:
        report = msg.Resolution(conversation=job.pending.conversation, turn_id=job.pending.turn.id)
        if self._model and threading.current_thread() is not threading.main_thread():
            report.usage = convert.usage_to_msg(self._model.usage)
        report.seconds = time.perf_counter() - job.began
        return report


def main() -> None:
    run_node(ToccNode)


if __name__ == "__main__":
    main()
