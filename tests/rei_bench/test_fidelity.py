import subprocess
import sys

from harness import starter_room
from rei_bench.fidelity import replay
from rei_bench.fidelity.metric import Metric, table_lines
from rei_bench.fidelity.recording import Recording, steps_of
from rei_core import Goal, TaskType

STEPS = [
    ("go to Fridge (1)", "You arrive at Fridge (1)."),
    ("put down Egg (1)", "You put down failed, drop it."),
    ("open Fridge (1)", "The Fridge (1) is open failed."),
    ("open Fridge (1)", "You open Fridge (1)."),
    ("pick up Egg (4)", "You pick up Egg (4)."),
    ("pick up Lettuce (1)", "You are currently holding Egg (4)."),
    ("go to Drawer (7)", "You arrive at Drawer (7)."),
    ("open Drawer (7)", "You open Drawer (7)."),
    ("put down Egg (4)", "You put Egg (4) on Drawer (7)."),
]


def test_failures_are_sorted_by_the_recording_alone():
    outcomes = [step.outcome for step in steps_of(Recording("t", True, STEPS))]
    assert outcomes == ["rule", "physical", "success", "success", "rule", "success", "success"]


def test_a_replay_notices_a_verdict_that_the_steps_do_not_bear_out():
    recordings = [Recording("t", True, STEPS), Recording("t", True, STEPS[:-1])]
    goals = {"t": Goal(TaskType.PLACE, "Egg", "Drawer")}
    verdicts, _, worked, rules, _ = replay.measure(
        recordings, {"t": starter_room("kitchen")}, goals
    )
    assert (verdicts.misses, verdicts.passed) == (["line 2, t"], False)
    assert (worked.misses, rules.hits) == ([], 4)


def test_a_bar_is_not_cleared_by_measuring_nothing():
    assert not Metric("empty", 0.9).passed


def test_the_table_has_a_line_for_each_metric():
    metrics = [Metric("plans", 0.9, 20, ["a"]), Metric("- of those"), Metric("steps", 0.9)]
    assert [line.split() for line in table_lines(metrics)] == [
        ["plans", "95.0%", "(19/20)", "bar", "90%,", "ok"],
        ["-", "of", "those", "-", "(0/0)"],
        ["steps", "-", "(0/0)", "bar", "90%,", "FAILED"],
    ]


def test_the_embedded_simulator_clears_every_bar(rei_bench_checkout, recordings):
    command = [sys.executable, "-m", "rei_bench.fidelity", rei_bench_checkout, recordings]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.count(", ok") == 6
