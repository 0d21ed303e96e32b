import json
import os
import re

import pytest

from harness import ROOT, rei, robot_in, starter_room, verdicts, write_episodes
from rei_core import Dialogue, Goal, NoAnswerError, Scene, SceneObject, Speaker, TaskType, Turn
from rei_data import load_dataset
from rei_planner import MAX_STEPS, Request, Settings, StepLimitError, planner_class, request_from
from scripted import ScriptedModel


def solve(goal, scene):
    robot = robot_in(scene)
    planner_class("oracle")(Settings()).run(Request("", goal=goal), robot)
    return robot


@pytest.mark.parametrize(
    "goal",
    [
        Goal(TaskType.HEAT, "Egg", "Cabinet"),
        Goal(TaskType.COOL, "Cup", "Fridge"),
        Goal(TaskType.CLEAN, "Lettuce", "Microwave", sliced=True),
        Goal(TaskType.STACK, "Fork", "Fridge", "Pot"),
        Goal(TaskType.PLACE_TWO, "Bread", "SinkBasin", sliced=True),
    ],
)
def test_the_classical_planner_opens_and_slices_with_no_failed_step(goal):
    robot = solve(goal, starter_room("kitchen"))
    assert goal.holds(robot.scene)
    assert all(step.success for step in robot.steps)


def test_two_of_a_kind_in_a_room_with_no_positions():
    names = ("Pen1", "Pen2", "Drawer1", "Drawer2")
    goal = Goal(TaskType.PLACE_TWO, "Pen", "Drawer")
    assert goal.holds(
        solve(goal, Scene(tuple(SceneObject.of_type(n, n[:-1]) for n in names))).scene
    )


@pytest.mark.parametrize(
    ("goal", "cause"),
    [
        (None, "no structured goal"),
        (Goal(TaskType.HEAT, "Pillow", "Sofa"), "no microwave"),
        (Goal(TaskType.PLACE, "Sofa", "Shelf"), "no plan"),
    ],
)
def test_the_classical_planner_gives_up_with_a_reason(goal, cause):
    with pytest.raises(NoAnswerError, match=cause):
        solve(goal, starter_room("lounge"))


def saycan(plan, request=None, affordances=True):
    model, robot = ScriptedModel(plan), robot_in(starter_room("kitchen"))
    planner_class("saycan")(Settings(model, affordances)).run(request or Request("Do it."), robot)
    return model, robot


def test_saycan_can_carry_out_every_starter_task():
    for task in load_dataset().tasks:
        plan = [str(step.skill) for step in solve(task.goal, task.scene).steps]
        robot = robot_in(task.scene)
        planner_class("saycan")(Settings(ScriptedModel([*plan, "done"]))).run(Request("x"), robot)
        assert task.goal.holds(robot.scene), task.id


def test_affordances_follow_the_state():
    model, robot = saycan(["find the egg", "open the fridge", "pick up the egg", "done"])
    start, at_fridge, opened, holding = model.options
    assert "find the sofa" not in start
    assert {"pick up the egg", "find the egg"}.isdisjoint(at_fridge)
    assert "pick up the egg" in opened
    assert not any(option.startswith(("pick up", "put down")) for option in holding)
    assert any("has: apple, bowl" in message.content for message in model.prompts[0].messages)
    assert [row["skill"] for row in json.loads(robot.traces[0].json)] == start


def test_without_affordances_nothing_tells_of_the_room_and_failures_are_fed_back():
    model, robot = saycan(["find the egg", "pick up the egg", "done"], affordances=False)
    assert "find the sofa" in model.options[0]
    assert model.options[0] == model.options[2]
    assert not any("apple, bowl" in message.content for message in model.prompts[0].messages)
    assert not robot.steps[1].success
    assert "(failed: the egg is in the closed fridge)\n3." in model.prompts[2].reply_start


def test_the_thirtieth_step_ends_a_task():
    robot = robot_in(starter_room("kitchen"))
    planner = planner_class("saycan")(Settings(ScriptedModel(["find the sofa"]), False))
    with pytest.raises(StepLimitError):
        planner.run(Request("Go."), robot)
    assert len(robot.steps) == MAX_STEPS == 30


@pytest.mark.parametrize(("method", "shown"), [("none", True), ("no-context", False)])
def test_methods(method, shown):
    dialogue = Dialogue((Turn(Speaker.HUMAN, "I love plums."),), Turn(Speaker.HUMAN, "Get one."))
    model, _ = saycan(["done"], request_from(dialogue, method))
    question = model.prompts[0].messages[-1].content
    assert question.endswith("Task: Get one.")
    assert ("not to be carried out:\nHuman: I love plums." in question) is shown


def test_the_manuals_plug_ins_run(tmp_path):
    source, offer, *_ = re.findall(
        r"```\w+\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.S
    )
    (tmp_path / "my_package.py").write_text(source)
    (installed := tmp_path / "my_package-1.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: my-package\nVersion: 1\n")
    (installed / "entry_points.txt").write_text(re.sub(r'project\.entry-points\.|"', "", offer))
    talk = ["I am done with the mug.", "Put it on the shelf."]
    result = rei(
        *("eval", "--planner", "first-to-last", "--method", "first-mention"),
        *("--dataset", write_episodes(tmp_path / "e", talk), "--out", tmp_path / "run"),
        env={**os.environ, "PYTHONPATH": str(tmp_path)},
    )
    assert result.returncode == 0, result.stderr
    assert verdicts(tmp_path / "run") == ["success"]
