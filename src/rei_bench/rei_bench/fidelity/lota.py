"""Episodes that LoTa-Bench recorded in real AI2-THOR, in rei's own skill language.

They do not say which steps failed, so physical failures there count as disagreement here.
"""

import re
from collections.abc import Mapping, Sequence

import msgspec

from rei_bench.fidelity.experts import reaches
from rei_bench.fidelity.figure import Figure
from rei_core import Action, Goal, Scene, Skill

_STEP = re.compile(rf"({'|'.join(Action)}) (?:an?|the) (.+)")


class Recording(msgspec.Struct):
    trial: str
    success: bool
    inferred_steps: list[str]


def measure(
    recordings: Sequence[Recording], scenes: Mapping[str, Scene], goals: Mapping[str, Goal]
) -> list[Figure]:
    verdicts = Figure("plans by type, replayed as they are, with the recorded verdict")
    for recording in recordings:
        matches = filter(None, map(_STEP.fullmatch, recording.inferred_steps))
        plan = [Skill(Action(match[1]), match[2]) for match in matches]
        reached = reaches(goals[recording.trial], scenes[recording.trial], plan)
        verdicts.count(reached == recording.success, recording.trial)
    return [verdicts]
