"""Replays episodes that LoTa-Bench recorded in real AI2-THOR, with the same skills as rei's.

The recordings do not say which steps failed, so a physical failure there counts as disagreement.
"""

import re
from collections.abc import Mapping, Sequence

import msgspec

from rei_bench.fidelity.experts import reaches
from rei_bench.fidelity.metric import Metric
from rei_core import Action, Goal, Scene, Skill

_STEP = re.compile(rf"({'|'.join(Action)}) (?:an?|the) (.+)")


class Recording(msgspec.Struct):
    """One recorded episode: the steps that the planner chose, and whether it succeeded."""

    trial: str
    success: bool
    inferred_steps: list[str]


def measure(
    recordings: Sequence[Recording], scenes: Mapping[str, Scene], goals: Mapping[str, Goal]
) -> list[Metric]:
    """Returns how often a replay ends with the recorded verdict."""
    verdicts = Metric("plans by type, replayed as they are, with the recorded verdict")
    for recording in recordings:
        matches = filter(None, map(_STEP.fullmatch, recording.inferred_steps))
        plan = [Skill(Action(match[1]), match[2]) for match in matches]
        reached = reaches(goals[recording.trial], scenes[recording.trial], plan)
        verdicts.count(reached == recording.success, recording.trial)
    return [verdicts]
