"""Replays ReAcTree's recorded steps in the embedded simulator.

A recording numbers objects and navigates in its own way. So each number is bound to an object in
the scene, and each step becomes a `find` of that object and then the skill. This tests the skills'
rules and the goal check, but not which object a skill chooses or whether it is in reach.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from rei_bench.fidelity.metric import Metric
from rei_bench.fidelity.recording import Name, Recording, Step, steps_of
from rei_core import Action, Goal, Scene, SceneObject, Skill
from rei_sim import EmbeddedSimulator


def measure(
    recordings: Sequence[Recording], scenes: Mapping[str, Scene], goals: Mapping[str, Goal]
) -> list[Metric]:
    """Returns how often the replayed steps and verdicts agree with the recorded ones."""
    verdicts = Metric("replays with the recorded verdict", 0.95)
    successes = Metric("- of the recorded successes", 0.90)
    worked = Metric("steps that worked there and work here")
    rules = Metric("steps that failed there for a rule and fail here", 0.99)
    physical = Metric("steps that failed there for physical reasons, not modelled")
    for number, recording in enumerate(recordings, start=1):
        case, steps = f"line {number}, {recording.trial}", list(steps_of(recording))
        replay = _Replay(scenes[recording.trial], steps)
        for step in steps:
            physical.count(step.outcome == "physical", "")
            if step.outcome != "physical":
                success, described = replay.perform(step), f"{case}: {step}"
                if step.outcome == "success":
                    worked.count(success, described)
                else:
                    rules.count(not success, described)
            elif step.action is Action.PUT_DOWN:
                replay.drop()
        same = goals[recording.trial].holds(replay.simulator.scene) == recording.success
        verdicts.count(same, case)
        if recording.success:
            successes.count(same, case)
    return [verdicts, successes, worked, rules, physical]


class _Replay:
    """One recording's simulator, with the scene object that each recorded name stands for."""

    def __init__(self, scene: Scene, steps: Sequence[Step]) -> None:
        self._ids: dict[Name, str] = {}
        self._slices: set[Name] = set()
        self._start = scene
        self._bind_all(steps)
        self.simulator = EmbeddedSimulator()
        self.simulator.reset(self._start)

    def perform(self, step: Step) -> bool:
        goal = step.at if step.action is Action.PUT_DOWN else step.thing
        object_id = self._instance(goal) if goal else ""
        if goal:
            self.simulator.execute(Skill(Action.FIND, goal.type, object_id))
        return self.simulator.execute(Skill(step.action, step.thing.type, object_id)).success

    def drop(self) -> None:
        """Drops the held object, as a failed `put down` does in AI2-THOR."""
        self.simulator.execute(Skill(Action.FIND, "nothing"))
        self.simulator.execute(Skill(Action.PUT_DOWN, "nothing"))

    def _instance(self, name: Name) -> str:
        """Returns a name's object id, or an unused slice's if its object is sliced or unbound."""
        things = self.simulator.scene.of_type(name.type)
        if self._ids.get(name) not in {thing.id for thing in things}:
            free = (o.id for o in things if o.sliced and o.id not in self._ids.values())
            self._ids[name] = next(free, "")
        return self._ids[name]

    def _bind_all(self, steps: Sequence[Step]) -> None:
        """Binds movable objects first, since where they were found identifies the receptacles."""
        cut: set[tuple[str, Name | None]] = set()
        for step in steps:
            if step.outcome == "success" and step.action in (Action.PICK_UP, Action.SLICE):
                if step.action is Action.PICK_UP and (step.thing.type, step.at) in cut:
                    self._slices.add(step.thing)
                self._bind(step.thing, step.at)
                if step.action is Action.SLICE:
                    cut.add((step.thing.type, step.at))
        for step in steps:
            self._bind(step.thing, None)
            if step.at and step.action is Action.PUT_DOWN:
                self._bind(step.at, None)

    def _bind(self, name: Name, found_at: Name | None) -> None:
        if name in self._ids or name in self._slices:
            return
        scene, taken = self._start, set(self._ids.values())

        def was_there(thing: SceneObject) -> bool:
            if not (found_at and thing.parent and scene[thing.parent].type == found_at.type):
                return False
            known = self._ids.get(found_at)
            return known == thing.parent if known else thing.parent not in taken

        free = [thing for thing in scene.of_type(name.type) if thing.id not in taken]
        if not free:
            # The layouts lack some of the instances that the real room has.
            free = [SceneObject.of_type(f"{name.type} ({name.number})", name.type)]
            self._start = scene = replace(scene, objects=(*scene.objects, *free))
        thing = min(free, key=lambda o: (not was_there(o), scene.enclosure(o) is not None))
        self._ids[name] = thing.id
        if found_at and was_there(thing):
            self._ids[found_at] = thing.parent
