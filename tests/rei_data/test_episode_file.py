import json
import re
from collections import Counter

import pytest

from harness import MUG_TO_SHELF, ROOM, ROOT, records, robot_in
from rei_core import InputError
from rei_data import CONDITIONS, load_dataset
from rei_planner import Request, Settings, planner_class


def lines(found):
    return "\n".join(map(json.dumps, found))


def load(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "episodes.jsonl"
    path.write_bytes(text.encode(encoding))
    return load_dataset(path)


def test_the_starter_set_is_complete_and_says_what_it_is():
    starter = load_dataset()
    assert sorted(Counter(task.goal.task_type for task in starter.tasks).values()) == [2] * 6
    assert all(tuple(task.dialogues) == CONDITIONS for task in starter.tasks)
    assert not any(task.goal.holds(task.scene) for task in starter.tasks)
    assert "model-written and are not REI-Bench" in starter.note


def test_a_limit_draws_evenly_and_the_same_in_every_condition():
    def drawn(condition, seed=0):
        return [episode.task for episode in load_dataset().episodes([condition], 6, seed)]

    assert len({task.goal.task_type for task in drawn("short-mixed")}) == 6
    assert drawn("short-mixed") == drawn("noised-explicit") != drawn("short-mixed", seed=1)


def test_a_missing_dialogue_is_never_replaced(tmp_path):
    with pytest.raises(InputError, match="task t0 has no short-mixed dialogue"):
        load(tmp_path, lines(records("Go."))).episodes(["short-mixed"])


@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (lambda text: "\n" + text.replace("\n", "\r\n\r\n"), "utf-8-sig"),
        (lambda text: text, "utf-16"),
        (lambda text: text.replace(", ", ",\n  "), "utf-8"),
        (
            lambda text: text.replace('"Mug"', '" mug "').replace("standard-m", "Standard_M"),
            "utf-8",
        ),
        (lambda text: text.replace('"kind"', '"Kind"').replace("human", "HUMAN"), "utf-8"),
    ],
)
def test_files_as_people_save_them(tmp_path, change, encoding):
    clean = lines(records("Go."))
    assert load(tmp_path, change(clean), encoding) == load(tmp_path, clean)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "line 1: an episode file starts with"),
        (lines(records("Go."))[:-3], r"line 4, column \d+: bad JSON"),
        (lines(records("Go.")).replace('"version": 1', '"version": 2'), "version 1, not 2"),
        (lines(records()), "holds no episode"),
        (lines(records(" ")), "line 4: turn 1 is empty"),
        (lines(records("a\0b")), "line 4: `text` holds a NUL"),
        (lines(records("x" * 4001)), "line 4: turn 1 has 4001 characters; the limit is 4000"),
        (lines(records(["x"] * 101)), "line 4: .* the limit is 100"),
        (lines(records("Go.")).replace("human", "robot"), "line 4: the last turn"),
        (lines(records("Go.")).replace("-mixed", "-vague"), "line 4: unknown condition"),
        (lines(records("Go.")).replace('"target"', '"tagret"'), "line 3: .*unknown field `tagret`"),
        (lines(records("a", "b")).replace("t1", "t0"), "line 5: task 't0' is given twice"),
        (lines(records("a", goal=MUG_TO_SHELF | {"target": "Cat"})), "'Cat', is not in the room"),
        (lines(records("a", goal=MUG_TO_SHELF | {"target": "Bed"})), 'needs "pickupable": true'),
        (
            lines(records("a", objects=ROOM[1:])),
            "line 2: Mug is in 'Desk', which the room does not",
        ),
        (lines(records("a", objects=ROOM[:1] + ROOM)), "several things; give each a name"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, text, complaint):
    with pytest.raises(InputError, match=complaint):
        load(tmp_path, text)


def test_the_manuals_example_loads_and_can_be_solved(tmp_path):
    example = re.search(r"```json\n(.*?)```", (ROOT / "docs/episodes.md").read_text(), re.DOTALL)
    (task,) = load(tmp_path, example[1]).tasks
    robot = robot_in(task.scene)
    planner_class("oracle")(Settings()).run(Request("", goal=task.goal), robot)
    assert task.goal.holds(robot.scene)
    assert robot.steps
