"""SayCan, DAG-Plan, HPE and LLM+P, with a model that follows a script and with one that babbles."""

import json
import re

import pytest

from harness import robot_in, starter_room
from rei_core import (
    BadAnswerError,
    Dialogue,
    Goal,
    NoAnswerError,
    Speaker,
    TaskType,
    Turn,
    Usage,
    spoken,
)
from rei_data import load_dataset
from rei_lm import CappedModel, Caps, Choice, Completion, load_model
from rei_planner import Request, Settings, planner_class, request_from
from rei_planner.prompting.examples import _read, most_like

PLANNERS = ["saycan", "dag", "hpe", "llmp"]
KINDS = ["fixed", "place", "heat", "cool", "clean", "examine", "stack"]
EGG = Goal(TaskType.HEAT, "Egg", "DiningTable")
KITCHEN = starter_room("kitchen")


class Knowing:
    """Gives `answers` in turn, and of the skills on offer picks the next in `steps`."""

    def __init__(self, answers, steps=()):
        self.answers, self.steps, self.prompts = list(answers), list(steps), []

    def generate(self, prompt, max_tokens, stop=(), grammar=""):
        self.prompts.append(prompt)
        text = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        return Completion(text, usage=Usage(calls=1, completion_tokens=10))

    def choose(self, prompt, options, log_weights):
        self.prompts.append(prompt)
        names = [option.strip() for option in options]
        while self.steps and self.steps[0] not in names:
            if self.steps.pop(0) == "babble":
                raise BadAnswerError("'babble' is none of the options")
        index = names.index(self.steps.pop(0)) if self.steps else len(names) - 1
        return Choice(index, (0.0,) * len(names), (True,) * len(names), Usage(calls=1))


def right_model(planner, goal, scene):
    """Its answers are the planners' own examples, told of this goal's things."""
    expert = robot_in(scene)
    planner_class("oracle")(Settings()).run(Request("", goal=goal), expert)
    names = (goal.target, goal.destination, goal.container or goal.lamp)
    spell = (lambda name: spoken(name).replace(" ", "-")) if planner == "llmp" else spoken
    cast = dict(zip(("thing", "place", "other"), map(spell, names), strict=True)) | {"in": "in"}
    answer = _read("examples.toml")[KINDS.index(goal.task_type.name.lower())][planner]
    return Knowing([answer.format_map(cast)], [str(step.skill) for step in expert.steps])


def run(planner, model, scene=KITCHEN, affordances=True, request=None):
    robot = robot_in(scene)
    try:
        planner_class(planner)(Settings(model, affordances)).run(request or Request("Go."), robot)
    except NoAnswerError as error:
        robot.error = str(error)
    return robot


def traces(robot, kind):
    return [json.loads(trace.json) for trace in robot.traces if trace.kind == kind]


@pytest.mark.parametrize("planner", PLANNERS)
def test_right_answers_solve_every_type_and_a_closed_fridge(planner):
    tasks = [(task.goal, task.scene) for task in load_dataset().tasks]
    assert KITCHEN.enclosure(KITCHEN["Egg|1"]).type == "Fridge"
    for goal, scene in [*tasks, (EGG, KITCHEN)]:
        robot = run(planner, right_model(planner, goal, scene), scene)
        assert goal.holds(robot.scene), (goal, vars(robot).get("error"))
    kind = {"saycan": "scores", "dag": "graph", "hpe": "bank"}.get(planner)
    assert traces(robot, f"{planner}.{kind}" if kind else "pddl.problem")


@pytest.mark.parametrize("planner", PLANNERS)
@pytest.mark.parametrize(
    "wrong",
    [Goal(TaskType.HEAT, "Potato", "DiningTable"), Goal(TaskType.PLACE, "Egg", "DiningTable")],
)
def test_wrong_answers_fail(planner, wrong):
    robot = run(planner, right_model(planner, wrong, KITCHEN))
    assert wrong.holds(robot.scene)
    assert not EGG.holds(robot.scene)


@pytest.mark.parametrize("planner", PLANNERS)
def test_a_bad_answer_costs_a_step_and_the_model_is_told(planner):
    model = right_model(planner, EGG, KITCHEN)
    model.answers.insert(0, "Gladly!")
    model.steps[:0] = ["babble"] * (planner == "saycan")
    robot = run(planner, model)
    assert (EGG.holds(robot.scene), robot.bad_answers) == (True, 1)
    assert traces(robot, "bad_answer")[0] in model.prompts[1].messages[-1].content


@pytest.mark.parametrize(
    ("graph", "fault"),
    [
        ("1. open the fridge (after 2)\n2. close the fridge (after 1)", "in a circle"),
        ("1. open the fridge (after 7)", "no subtask 7"),
        ("1. open the fridge\n1. close the fridge", "a number of its own"),
        ("1. pick up the egg\n2. put the egg in the sink", "must wait for a pick up of the egg"),
        ("1. pick up the fridge", "names no pickupable thing"),
        ("1. juggle the egg", "not in any of the forms"),
    ],
)
def test_a_graph_is_validated_before_anything_moves(graph, fault):
    robot = run("dag", Knowing([graph]))
    assert (robot.steps, robot.bad_answers) == ([], 2)
    assert fault in robot.error


def test_the_graph_runs_from_its_ready_set_as_the_hand_allows():
    graph = """Here you are:
    1. Pick up the bowl
    2. Put the bowl in the sink (after 1 and 4).
    3. Pick up the spoon
    4. Put the spoon in the bowl (after 3)"""
    robot = run("dag", Knowing([graph]))
    taken = [str(step.skill) for step in robot.steps if step.skill.action == "pick up"]
    assert taken == ["pick up the spoon", "pick up the bowl"]
    assert [node["cost"] is None for node in traces(robot, "dag.ready")[0]] == [True, False]
    assert Goal(TaskType.STACK, "Spoon", "SinkBasin", "Bowl").holds(robot.scene)


def test_without_affordances_a_failed_graph_is_written_anew():
    first = "1. pick up the egg\n2. put the egg in the sink (after 1)"
    second = (
        "1. open the fridge\n2. pick up the egg (after 1)\n3. put the egg in the sink (after 2)"
    )
    robot = run("dag", model := Knowing([first, second]), affordances=False)
    assert "the egg is in the closed fridge" in model.prompts[1].messages[-1].content
    assert Goal(TaskType.PLACE, "Egg", "SinkBasin").holds(robot.scene)


def test_hpe_checks_each_subgoal_and_replans_from_its_bank():
    steps = ["find the apple", "pick up the apple", *["find the sofa"] * 2]
    answers = ["1. get the apple\n2. put the apple on the sofa", "1. put the apple in the sink"]
    model = Knowing(answers, [*steps, "find the sink", "put down the apple"])
    robot = run("hpe", model, affordances=False)
    assert [entry["status"] for entry in traces(robot, "hpe.bank")[-1]] == [
        "done",
        "failed",
        "done",
    ]
    replanning = [p for p in model.prompts if p.cache_key == "hpe"][1].messages[-1].content
    assert "done: get the apple\nfailed: put the apple on the sofa" in replanning
    assert not any("Go." in m.content for p in model.prompts if p.reply_start for m in p.messages)


def test_llmp_says_when_a_goal_has_no_plan():
    robot = run("llmp", Knowing(["```\n(:goal (and (within egg sink) (holding egg)))\n```"]))
    assert "no plan reaches that goal" in robot.error


@pytest.mark.parametrize(
    ("caps", "words"),
    [
        (Caps(calls=2), "2 model calls"),
        (Caps(tokens=5), "5 tokens"),
        (Caps(seconds=0), "0 seconds"),
    ],
)
def test_caps_end_a_task(caps, words):
    robot = run("hpe", CappedModel(right_model("hpe", EGG, KITCHEN), caps))
    assert robot.error == f"the task reached its cap of {words}"


@pytest.mark.parametrize("planner", PLANNERS)
@pytest.mark.parametrize(
    ("method", "words"), [("ap", "vaguely"), ("cot", "Reasoning: a plum"), ("icl", "Mrs Kettle")]
)
def test_each_method_reaches_each_planners_prompt(planner, method, words):
    dialogue = Dialogue((Turn(Speaker.HUMAN, "I love plums."),), Turn(Speaker.HUMAN, "Get one."))
    request = request_from(dialogue, method, Knowing([" a plum"]))
    run(planner, model := Knowing(["?"]), request=request)
    prompt = "\n".join(message.content for message in model.prompts[0].messages)
    assert words in prompt
    assert "I love plums." in prompt


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Put a cold egg in the microwave.", r"\(cooled"),
        ("Microwave the egg, then bin it.", r"\(heated"),
        ("Put the spoon in the mug in the sink.", r"\(within .*\(within"),
        ("Rinse a slice of tomato.", r"\(sliced .*\(cleaned"),
        ("Put the egg in the fridge.", r"and \(within [\w -]+\)\)\)"),
    ],
)
def test_the_last_example_is_of_the_requests_kind(text, shown):
    assert re.search(shown, most_like(text, KITCHEN)[-1].answers["llmp"])


@pytest.mark.parametrize("planner", ["dag", "hpe", "llmp"])
def test_even_random_weights_write_only_what_parses(tiny_model, planner):
    robot = run(planner, CappedModel(load_model(str(tiny_model)), Caps(calls=3)))
    faults = " ".join(traces(robot, "bad_answer"))
    assert robot.traces
    assert not re.search("forms allowed|numbered line|no goal|names no|does not end", faults)
