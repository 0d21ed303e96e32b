"""Users' own rooms: their names for things, and the verdicts that are given in them."""

import json
from itertools import permutations

import pytest

from harness import messages, records, rei, robot_in, verdicts, write_episodes
from rei_bench.doctor import examine
from rei_bench.dry_run import why_unsolved
from rei_bench.scoring import metrics
from rei_bench.scoring.verdict import Verdict, judge
from rei_bench.sweep.plan import read_sweep
from rei_core import Action, InputError, Instruction, Skill, canonical_type, written
from rei_core.cli import main
from rei_core.messages import scene_from_msg
from rei_core.ros.convert import scene_to_msg
from rei_data import Dataset, load_dataset
from rei_data.formats.episode_file import write_episode_file
from rei_data.generate.pipeline import Generator
from rei_data.generate.seeds import read_seeds
from rei_data.generate.writer import Writer
from rei_planner.pddl import solver


@pytest.fixture
def saved(tmp_path):
    def save(text, name="seeds.yaml"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


@pytest.fixture
def seed_of(saved):
    def read(things, task):
        (seed,) = read_seeds(saved(f"rooms:\n  home: [{things}]\ntasks:\n  - {{{task}}}\n")).drawn
        return seed

    return read


def read_back(task, folder):
    """The task as it comes out of the episode file that the generator would write."""
    with (folder / "out.jsonl").open("w") as file:
        write_episode_file(Dataset("", "", (task,)), file)
    return next(read_seeds(folder / "out.jsonl").drawn).task


def moving(thing, place):
    return [
        *(Skill(Action.FIND, thing), Skill(Action.PICK_UP, thing)),
        *(Skill(Action.FIND, place), Skill(Action.PUT_DOWN, thing)),
    ]


def reaches(task, plan):
    robot = robot_in(task.scene)
    assert all(result.success for result in robot.execute(*plan))
    return task.goal.holds(robot.scene)


def test_a_longer_name_is_another_thing(seed_of):
    things = "sofa, desk, {type: desk tidy, receptacle: yes}, {type: cap, in: sofa}, "
    task = seed_of(things + "{type: capsule, in: sofa}", "target: cap, destination: desk").task
    assert reaches(task, moving("cap", "desk"))
    assert not reaches(task, moving("cap", "desk tidy"))
    assert not reaches(task, moving("capsule", "desk"))
    assert judge(task.goal, False, moving("capsule", "desk")) is Verdict.OBJECT_OMISSION


@pytest.mark.parametrize(
    ("target", "other"),
    [("cap", "capsule"), ("pillow", "cushion"), ("glasses", "glass"), ("key", "key safe")],
)
def test_another_things_name_does_not_name_the_target(seed_of, target, other):
    task = seed_of(f"desk, {target}, {other}", f"target: {target}, destination: desk").task
    for name in (target, other):
        said = Instruction(f"Put the {name} on the desk.")
        assert metrics.names(said, task.goal.target, task) is (name == target)


def test_alfreds_rule_and_named_things_hold_through_the_graph(tmp_path):
    things = [{"type": "desk"}, {"type": "bed"}, {"type": "pen", "in": "desk"}]
    things += [{"type": "pencil", "in": "desk"}]
    things += [{"type": "mug", "name": f"{c} mug", "in": "desk"} for c in ("blue", "red")]
    asked = [
        ("own", "pen", "pencil"),
        ("alfred", "pen", "pencil"),
        ("own", "red mug", "red mug"),
        ("own", "red mug", "blue mug"),
    ]
    found = [
        records()[0],
        {"kind": "room", "id": "own", "objects": things},
        {"kind": "room", "id": "alfred", "objects": things, "thor": "{}"},
    ]
    for number, (room, target, said) in enumerate(asked):
        goal = {"task_type": "place", "target": target, "destination": "bed"}
        task, episode = records(f"Put the {said} on the bed.", goal=goal)[2:]
        found += [task | {"id": f"t{number}", "room": room}, episode | {"task": f"t{number}"}]
    (tmp_path / "e.jsonl").write_text("\n".join(map(json.dumps, found)))
    result = rei("eval", "--dataset", tmp_path / "e.jsonl", "--out", tmp_path / "run")
    assert result.returncode == 0, result.stderr
    assert verdicts(tmp_path / "run") == [
        "object_omission",
        "success",
        "success",
        "object_omission",
    ]
    outcomes = messages(tmp_path / "run", "episode_outcome")
    right = [False, False, True, False]
    assert [o.goal_correct for o in outcomes] == [o.names_target for o in outcomes] == right


@pytest.mark.parametrize(
    "name",
    [
        *("salt & pepper set", "Gran's teapot", "TV guide", "iPad", "vitamin D", "1.5 l jug"),
        *("tasse à café", "茶 壶", "mug (chipped)", "=cheap <b>pot</b>; 50%", "hearing aid 2"),
    ],
)
def test_a_name_comes_back_as_it_was_written(seed_of, tmp_path, name):
    assert written(canonical_type(name)) == name
    seed = seed_of(
        f'desk, bed, {{type: "{name}", in: desk}}', f'target: "{name}", destination: bed'
    )
    generator = Generator(Writer(), why_unsolved)
    tasks = list(generator.tasks([seed]))
    assert not generator.left_out
    (task,) = tasks
    assert read_back(task, tmp_path).goal.sentence == f"Take the {name} to the bed."
    assert name in task.dialogues["standard-explicit"].pending.text
    assert metrics.names(Instruction(task.goal.sentence), task.goal.target, task)


def test_a_named_thing_is_judged_as_that_one(seed_of, tmp_path):
    things = (
        "desk, {type: shelf, name: low shelf}, {type: shelf, name: high shelf}, shelf, "
        "{type: book, name: diary, in: desk, descriptions: journal}, {type: book, in: high shelf}"
    )
    seed = seed_of(things, "target: Diary, destination: high shelf")
    assert seed.descriptions == {"Diary": ("journal",)}
    for task in (seed.task, read_back(seed.task, tmp_path)):
        assert task.goal.sentence == "Take the diary to the high shelf."
        assert (task.goal.holds(task.scene), why_unsolved(task)) == (False, "")
        assert not reaches(task, moving("diary", "low shelf"))
        assert len(task.scene.of_type("book")) == 2
        assert scene_from_msg(scene_to_msg(task.scene)).objects == task.scene.objects
    assert seed_of(things, "target: book, destination: low shelf").task.goal.target == "Book"


@pytest.mark.parametrize(
    ("things", "task"),
    [
        ("washbasin, tap", "type: clean, destination: desk"),
        ("kitchen sink, mixer tap", "type: clean, destination: desk"),
        ("microwave oven", "type: heat, destination: desk"),
        ("Refrigerator", "type: cool, destination: refrigerator"),
        ("{type: fridge, name: Bertha}, fridge", "type: cool, destination: Bertha"),
    ],
)
def test_appliances_go_by_other_names_too(seed_of, tmp_path, things, task):
    made = seed_of(f"desk, {{type: cup, in: desk}}, {things}", f"target: cup, {task}").task
    assert why_unsolved(made) == why_unsolved(read_back(made, tmp_path)) == ""


def test_a_fridge_magnet_cools_nothing(seed_of):
    made = seed_of("desk, cup, fridge magnet", "type: cool, target: cup, destination: desk").task
    assert why_unsolved(made) == "there is no fridge here"


def test_a_room_is_the_same_in_any_order(seed_of, tmp_path):
    things = ["desk", "{type: coin, in: purse}", "{type: purse, in: bag}", "{type: bag, in: desk}"]
    task = "target: coin, destination: desk"
    (scene,) = {seed_of(", ".join(order), task).task.scene for order in permutations(things)}
    assert [holder.type for holder in scene.holders(scene["Coin|1"])] == ["Purse", "Bag", "Desk"]
    forward, backward = (
        load_dataset(write_episodes(tmp_path / "e", "Go.", objects=records()[1]["objects"][::step]))
        for step in (1, -1)
    )
    assert forward == backward


GOOD = """rooms:
  home:
    - desk
    - {type: cup, in: desk}
tasks:
  - {target: cup, destination: desk}
"""


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("desk}\ntasks", "desk, descriptions: mug, lamp}\ntasks", "line 4: `lamp` .* quote"),
        ("{target", "{instruction: Take it, please, target", "line 6: `please` .* quote"),
        ("- desk", "- {type: desk, in: cup}", "line [34]: .* circle: .*desk is in cup"),
        ("- desk", "- {type: desk, in: desk}", "line 3: .* circle: desk is in desk"),
        ("desk}\ntasks", "desk}\n    - desk\ntasks", "line 4: .* several things"),
        ("{type: cup,", "{type: cup, colour: ,", "line 4: unknown field `colour`"),
        ("{target", "{notes: null, target", "line 6: unknown field `notes`"),
        ("{target", "{type: heat, task_type: cool, target", "line 6: .* only one"),
        ("tasks:", "  shed:\n    - {type: saw, sharp: yes}\ntasks:", "line 6: .*`sharp`"),
        ("tasks:", "author:\ntasks:", "line 5: unknown key `author`"),
        ("{target", "{id: [a], target", "line 6: `id`: Expected `str`"),
    ],
)
def test_a_seed_file_loses_nothing_in_silence(saved, old, new, complaint):
    with pytest.raises(InputError, match=complaint):
        read_seeds(saved(GOOD.replace(old, new)))


@pytest.mark.parametrize(
    ("new", "complaint"),
    [
        ('"colour": null, "id"', "line 2: unknown field `colour`"),
        ('"id": "s", "id"', "line 2: 'id' is given twice"),
        ('"ID": "s", "id"', "line 2: `id` is given twice"),
        (f'"robot": [{"1" * 5000}, 0, 0], "id"', "line 2: a number has too many digits"),
    ],
    ids=lambda text: text[:20],
)
def test_an_episode_file_loses_nothing_in_silence(saved, new, complaint):
    text = "\n".join(map(json.dumps, records("Go.")))
    with pytest.raises(InputError, match=complaint):
        load_dataset(saved(text.replace('"id"', new, 1), "e.jsonl"))
    assert load_dataset(saved(text.replace('"id"', '"turns": null, "id"', 1), "e.jsonl")).tasks


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("limit: 1\nmodles:", "line 2: unknown option 'modles'; the nearest is 'models'"),
        ("methods: [tocc]\nmethod: none", "line 1: both methods and method"),
        ("limit: 1\nmethods: [~, tocc]", "line 2: methods has an entry that is empty or null"),
        ("limit: 1\nplanners: [dug]", "line 2: unknown planner"),
        ("seed: 1\nlimit: few", "line 2: limit must be a whole number"),
    ],
)
def test_a_sweep_file_loses_nothing_in_silence(saved, text, complaint):
    with pytest.raises(InputError, match=complaint):
        read_sweep(saved(text))


def test_a_last_comma_adds_no_run_to_a_sweep(saved):
    runs = read_sweep(saved("planners: hpe,\nmethods: none, ap,")).runs
    assert [(run.planner, run.method) for run in runs] == [("hpe", "none"), ("hpe", "ap")]


def test_without_fast_downward_data_is_still_checked(saved, monkeypatch, capsys):
    monkeypatch.setattr(solver, "_PACKAGE", "a-package-that-is-not-installed")
    assert main(["data", "check", str(saved(GOOD)), "--json"]) == 0
    checked = json.loads(capsys.readouterr().out)
    assert (checked["tasks"], checked["tried_by_oracle"], checked["faults"]) == (1, 0, [])
    assert main(["data", "check", str(saved(GOOD))]) == 0
    assert "tried no task, since Fast Downward is not installed." in capsys.readouterr().out
    assert {one.subject: one.state for one in examine("")}["simulator"] == "absent"
