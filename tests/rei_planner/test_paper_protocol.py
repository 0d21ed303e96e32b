"""`--protocol paper`, `--method oracle` and `--ask-below`."""

import json
import shutil
from dataclasses import replace

import pytest

from harness import ROOM, ROOT, messages, records, rei, robot_in, run_scripted, verdicts
from rei_bench.run.graph import graph_for
from rei_bench.run.options import EvalOptions
from rei_core import (
    Dialogue,
    Goal,
    InputError,
    NoAnswerError,
    Scene,
    SceneObject,
    Speaker,
    TaskType,
    Turn,
    Usage,
    known_types,
    spoken,
)
from rei_data import load_dataset
from rei_lm import CappedModel, Caps, Choice, Completion
from rei_planner import DIALOGUE_METHODS, Request, Settings, planner_class, request_from
from rei_planner.prompting.catalogue import additions_of, catalogue
from rei_planner.prompting.examples import fixed_examples, fixed_executor_prompt

PLANNERS = ["saycan", "dag", "hpe", "llmp"]
TASKS = load_dataset().tasks
RELEASED = ROOT / "tests/fixtures/release-7707a0d"


class Recording:
    """Always writes `answer`, picks the `steps` in turn, and keeps all that it was asked."""

    def __init__(self, answer="?", steps=()):
        self.answer, self.steps, self.calls = answer, list(steps), []

    def generate(self, prompt, max_tokens, stop=(), grammar=""):
        self.calls.append((prompt, grammar))
        return Completion(self.answer, usage=Usage(calls=1))

    def choose(self, prompt, options, log_weights):
        self.calls.append((prompt, (tuple(options), tuple(log_weights))))
        names = [option.strip() for option in options]
        index = names.index(self.steps.pop(0)) if self.steps else len(names) - 1
        return Choice(index, (0.0,) * len(names), (True,) * len(names), Usage(calls=1))


def play(planner, model, scene, request, calls=100):
    robot, settings = robot_in(scene), Settings(CappedModel(model, Caps(calls)), protocol="paper")
    try:
        planner_class(planner)(settings).run(request, robot)
    except NoAnswerError as error:
        robot.error = str(error)
    return robot


@pytest.mark.parametrize("planner", PLANNERS)
@pytest.mark.parametrize("method", DIALOGUE_METHODS)
def test_only_the_last_message_differs_between_tasks(planner, method):
    fixed, asked = set(), set()
    for task in TASKS:
        model = Recording()
        request = request_from(task.dialogues["noised-mixed"], method, model)
        play(planner, model, task.scene, request, calls=1)
        fixed.add(tuple((p.messages[:-1], p.cache_key, allowed) for p, allowed in model.calls))
        asked.add(model.calls[-1][0].messages[-1].content)
    assert (len(fixed), len(asked)) == (1, len(TASKS))


def test_hpes_executor_has_one_set_of_examples_with_no_hint_that_it_would_not_get():
    heat, get = fixed_executor_prompt("heat the egg"), fixed_executor_prompt("get the mug")
    assert (heat.messages[:-1], heat.cache_key) == (get.messages[:-1], get.cache_key)
    shown = "\n".join(message.content for message in heat.messages)
    assert "(failed: the pear is in the closed fridge)" in shown
    assert "(it is in" not in shown
    play("hpe", model := Recording("1. get the mug"), TASKS[0].scene, Request("Go."), calls=2)
    assert model.calls[1][0].messages == get.messages


def goal_of(example):
    """Returns the goal of an example, going by its PDDL answer."""
    text = example.answers["llmp"].removeprefix("(:goal (and (").removesuffix(")))")
    atoms = [[word.replace("-", " ") for word in atom.split()] for atom in text.split(") (")]
    said, within = {atom[0] for atom in atoms}, [atom[1:] for atom in atoms if atom[0] == "within"]
    types = {spoken(name): name for name in known_types()}
    if "holding" in said:
        return Goal(TaskType.EXAMINE, atoms[0][1], lamp=types[atoms[1][1]])
    if len(within) == 2:
        return Goal(TaskType.STACK, within[0][0], types[within[1][1]], within[0][1])
    kind = next((kind for kind in TaskType if kind.flag in said), TaskType.PLACE)
    return Goal(kind, within[0][0], types[within[0][1]], sliced="sliced" in said)


def test_the_examples_cover_the_six_task_types_and_have_no_benchmark_target():
    goals = list(map(goal_of, fixed_examples()))
    assert len(goals) == 21
    assert {goal.task_type for goal in goals} == set(TaskType) - {TaskType.PLACE_TWO}
    assert not {goal.target for goal in goals} & set(map(spoken, known_types()))


@pytest.mark.parametrize("planner", ["saycan", "dag"])
def test_each_examples_plan_reaches_its_goal_without_affordances(planner):
    for example in fixed_examples():
        goal, answer = goal_of(example), example.answers[planner]
        fixtures = {"Microwave", "Fridge", "SinkBasin", "Faucet", "Drawer", "Desk"}
        fixtures |= {goal.destination or goal.lamp}
        things = [SceneObject.of_type(name, name) for name in fixtures]
        holder = "Drawer" if "(failed" in answer else "Desk"
        things += [SceneObject(goal.target, goal.target, holder, pickupable=True, sliceable=True)]
        if name := goal.container:
            things += [SceneObject(name, name, "Desk", pickupable=True, receptacle=True)]
        room = Scene(tuple(things))
        steps = [line.partition(". ")[2] for line in answer.splitlines() if line[0].isdigit()]
        request = Request(example.task, catalogue=catalogue(additions_of([room])))
        robot = play(planner, model := Recording(answer, steps), room, request)
        assert goal.holds(robot.scene), (example.task, robot.steps)
        if planner == "saycan":
            assert model.calls[-1][0].reply_start + " done" == answer


def test_the_catalogue_gains_what_a_data_set_adds_and_has_no_scenery():
    assert additions_of(task.scene for task in TASKS) == ""
    odd = (SceneObject("a", "Wok", pickupable=True), SceneObject("b", "Chair", receptacle=True))
    things = {thing.type: thing for thing in catalogue(additions_of([Scene(odd)]))}
    assert things.keys() - {thing.type for thing in catalogue()} == {"Wok", "Chair"}
    assert (things["Wok"].pickupable, things["Mug"].receptacle) == (True, True)
    assert "Window" not in things


def test_the_default_protocol_still_chooses_examples_by_the_request():
    def examples(text):
        model = Recording()
        request = request_from(Dialogue((), Turn(Speaker.HUMAN, text)), "none")
        planner_class("saycan")(Settings(model)).run(request, robot_in(TASKS[0].scene))
        return model.calls[0][0].messages[:-1]

    assert examples("Heat the egg.") != examples("Chill the egg.")


def test_saycans_first_prompts_differ_only_in_the_request(tmp_path):
    options = {"protocol": "paper", "method": "no-context", "conditions": "standard-explicit"}
    assert run_scripted(out=str(tmp_path), **options) == 0
    first = {}
    for call in messages(tmp_path, "model_call"):
        first.setdefault(call.conversation, [(m.role, m.content) for m in call.prompt.messages])
    assert len({tuple(prompt[:-1]) for prompt in first.values()}) == 1
    assert {name: prompt[-1][1] for name, prompt in first.items()} == {
        episode.id: f"Task: {episode.dialogue.pending.text}"
        for episode in load_dataset().episodes(["standard-explicit"])
    }
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert (manifest["options"]["protocol"], manifest["options"]["affordances"]) == ("paper", False)
    assert "rei_planner/paper.toml" in manifest["prompts"]


def test_a_shard_is_offered_other_shards_things_and_hears_no_robot(tmp_path):
    lines = records(["Hello.", "The mug is a secret.", "Move it."], "Move it.")
    lines[3]["turns"][1]["speaker"] = "robot"
    lines[4]["room"] = "other"
    wok = {"type": "Wok", "pickupable": True, "in": "Desk"}
    lines.insert(2, {"kind": "room", "id": "other", "objects": [*ROOM, wok]})
    (dataset := tmp_path / "e.jsonl").write_text("\n".join(map(json.dumps, lines)))
    run = tmp_path / "run"
    options = {"protocol": "paper", "method": "none", "shard": "1/2"}
    assert run_scripted(dataset=str(dataset), out=str(run), **options) == 0
    assert verdicts(run) == ["success"]
    asked = messages(run, "model_call")[0].prompt.messages[-1].content
    assert ("Hello." in asked, "secret" in asked) == (True, False)
    offers = [json.loads(trace.json) for trace in messages(run, "plan_result")[0].traces]
    assert len({tuple(row["skill"] for row in offer) for offer in offers}) == 1
    assert {"pick up the wok", "slice the apple"} <= {row["skill"] for row in offers[0]}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ask", "true"),
        ("affordances", "on"),
        ("robot_turns", "true"),
        ("ask_below", "0.9"),
        ("second_opinion", "some/model"),
    ],
)
def test_what_contradicts_the_protocol_is_refused_by_name(name, value):
    with pytest.raises(InputError, match=f"^{name} .* does not go with protocol paper"):
        EvalOptions.from_text({"protocol": "paper", name: value})


def test_the_protocol_accepts_its_own_settings_spelt_out():
    options = EvalOptions.from_text({"protocol": " Paper", "affordances": "off", "ask": "no"})
    assert replace(options) == options == EvalOptions(protocol="paper")


@pytest.mark.parametrize(
    ("given", "words"),
    [({"protocol": "paper"}, "protocol was 'rei'"), ({"ask_below": "0.2"}, "ask_below was 0.7")],
)
def test_a_run_of_the_release_resumes_only_as_it_was(tmp_path, given, words):
    resume = {"resume": "true", "out": str(shutil.copytree(RELEASED / "run", tmp_path / "run"))}
    assert EvalOptions.from_text(resume).protocol == "rei"
    with pytest.raises(InputError, match=words):
        EvalOptions.from_text(resume | given)


def test_the_oracle_method_gives_a_model_the_clear_instruction_alone(tmp_path):
    options = {"method": "oracle", "planner": "saycan", "conditions": "short-implicit", "limit": 2}
    assert run_scripted(out=str(tmp_path), **options) == 0
    goals = {e.id: e.task.goal for e in load_dataset().episodes(["short-implicit"], 2)}
    asked = {
        c.conversation: c.prompt.messages[-1].content for c in messages(tmp_path, "model_call")
    }
    assert asked == {name: f"Task: {goal.sentence}" for name, goal in goals.items()}
    assert {plan.planner for plan in messages(tmp_path, "plan_result")} == {"saycan"}


def test_the_oracle_method_solves_every_task_with_the_symbolic_planner(tmp_path):
    result = rei("eval", "--method", "oracle", "--conditions", "short-implicit", "--out", tmp_path)
    assert "planner: symbolic, method: oracle" in result.stdout, result.stderr
    assert verdicts(tmp_path) == ["success"] * len(TASKS)


@pytest.mark.parametrize("method", [*DIALOGUE_METHODS, "tocc", "grounded"])
def test_with_no_other_method_does_the_bench_instruct_the_planner(method):
    options = EvalOptions(method=method)
    assert (options.gives_truth, options.bench_instructs) == (False, False)


@pytest.mark.parametrize("value", ["-0.1", "1.5", "nan"])
def test_ask_below_is_a_probability(value):
    with pytest.raises(InputError, match="ask_below must be from 0 to 1"):
        EvalOptions.from_text({"ask_below": value})


def test_ask_below_decides_how_often_the_resolver_asks(tmp_path):
    def questions(below):
        options = ("--ask", "--ask-below", below, "--conditions", "short-implicit")
        assert rei("eval", *options, "--out", tmp_path / below).returncode == 0
        return sum(outcome.asked for outcome in messages(tmp_path / below, "episode_outcome"))

    assert questions("0") < questions("1")
    nodes = {node.name: node for node in graph_for(EvalOptions(ask_below=0.25)).nodes}
    assert nodes["tocc"].parameters["ask_below"] == 0.25
