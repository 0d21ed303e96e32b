"""Reads each episode's dialogue and plan from a run's bag, for the page's view of an episode."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from rei_bench.bag import read_topics
from rei_bench.report.run import Row, Run
from rei_bench.scoring.causes import Cause
from rei_core import messages, spoken

_TOPICS = ("pending_turn", "resolution", "skill_result")


class Transcript(NamedTuple):
    """The details of an episode that its `Row` lacks."""

    goal: str = ""
    dialogue: tuple[tuple[str, str], ...] = ()
    """Each turn's speaker and text."""
    references: tuple[tuple[str, str, str], ...] = ()
    """Each referring expression, the referent that the resolver chose, and its confidence."""
    plan: tuple[tuple[str, bool, str], ...] = ()
    """Each skill that was tried, whether it worked, and the error if it did not."""


def read_transcripts(run: Run) -> Iterator[tuple[str, Transcript]]:
    """Yields each episode's id and transcript. A run in progress may have more than `run.rows`."""
    pending: list[tuple[str, Any]] = []
    for topic, message in read_topics(run.path, *_TOPICS, "episode_outcome"):
        if topic == "episode_outcome":
            own = [(name, m) for name, m in pending if m.conversation == message.conversation]
            by_topic = ([m for name, m in own if name == wanted] for wanted in _TOPICS)
            yield message.conversation, _transcript(message, *by_topic)
            pending = []
        else:
            pending.append((topic, message))


def explanation(row: Row) -> str:
    """Returns a sentence that says why an episode ended as it did."""
    if row.success:
        held = ", which held before the robot moved" if row.held_at_start else ""
        return f"The episode ended with its goal met{held}."
    if row.cause == Cause.WRONG_TARGET and row.mistook_target:
        target, taken = spoken(row.target), spoken(row.taken_for_target)
        return f"The {target} was meant, but the {taken} was taken for it."
    return Cause(row.cause).explanation


def _transcript(
    outcome: Any, turns: list[Any], resolutions: list[Any], steps: list[Any]
) -> Transcript:
    dialogue = [turn for pending in turns[-1:] for turn in (*pending.context, pending.turn)]
    found = [one for resolution in resolutions[-1:] for one in resolution.instruction]
    return Transcript(
        goal=messages.goal_from_msg(outcome.goal).sentence,
        dialogue=tuple((turn.speaker, turn.text) for turn in dialogue),
        references=tuple(
            (one.expression, spoken(one.referent), f"{one.confidence:.2f}")
            for instruction in found
            for one in instruction.references
        ),
        # If the simulator lost the episode, only its last attempt counts.
        plan=tuple(
            (str(messages.skill_from_msg(step.skill)), step.success, step.error_msg)
            for step in steps[max(len(steps) - outcome.steps, 0) :]
        ),
    )
