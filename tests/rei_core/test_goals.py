from dataclasses import replace

import pytest

from rei_core import (
    Goal,
    InputError,
    Scene,
    SceneObject,
    TaskType,
    canonical_type,
    spoken,
    type_key,
)


def scene(*things, held=""):
    """Each thing is (id, parent, flags...), and its type is the id without digits."""
    objects = (
        SceneObject.of_type(name, name.rstrip("12"), parent=parent, **dict.fromkeys(flags, True))
        for name, parent, *flags in things
    )
    return Scene(tuple(objects), held)


DESKS = ("Desk1", ""), ("Desk2", "")
PLACE = Goal(TaskType.PLACE, "Pen", "Desk")
STACK = Goal(TaskType.STACK, "Pen", "Desk", "Mug")
TWO = Goal(TaskType.PLACE_TWO, "Pen", "Desk")
SLICE = Goal(TaskType.PLACE, "Apple", "Desk", sliced=True)


@pytest.mark.parametrize(
    ("goal", "things", "holds"),
    [
        (PLACE, [("Pen", "Desk2")], True),
        (PLACE, [("Pen", "")], False),
        (PLACE, [("Pencil", "Desk1")], False),
        (PLACE, [("Pen", "Mug"), ("Mug", "Desk1")], True),
        (Goal(TaskType.PLACE, "Pencil", "Desk"), [("Pen", "Desk1")], False),
        (STACK, [("Pen", "Mug"), ("Mug", "Desk1")], True),
        (STACK, [("Pen", "Mug1"), ("Mug1", ""), ("Mug2", "Desk1")], False),
        (TWO, [("Pen1", "Desk1"), ("Pen2", "Desk1")], True),
        (TWO, [("Pen1", "Desk1"), ("Pen2", "Desk2")], False),
        (SLICE, [("Apple", "Desk1")], False),
        (SLICE, [("Apple", "Desk1", "sliced")], True),
        (Goal(TaskType.PLACE, "Apple", "Desk"), [("Apple", "Desk1", "sliced")], True),
    ],
)
def test_placing(goal, things, holds):
    assert goal.holds(scene(*DESKS, *things)) is holds


def test_a_part_of_a_name_counts_in_alfreds_rooms_alone():
    room = scene(*DESKS, ("Pencil", "Desk1"))
    assert (PLACE.holds(room), PLACE.holds(replace(room, alfred=True))) == (False, True)


@pytest.mark.parametrize("task_type", [TaskType.HEAT, TaskType.COOL, TaskType.CLEAN])
def test_the_treated_instance_must_be_the_placed_one(task_type):
    goal, flag = Goal(task_type, "Egg", "Desk"), task_type.flag
    assert goal.holds(scene(*DESKS, ("Egg1", "Desk1", flag)))
    assert not goal.holds(scene(*DESKS, ("Egg1", "Desk1"), ("Egg2", "", flag)))


def test_examining_needs_the_thing_in_hand_and_a_lit_lamp_in_view():
    goal = Goal(TaskType.EXAMINE, "CD", lamp="DeskLamp")
    lit = ("DeskLamp", "", "is_on", "visible")
    assert goal.holds(scene(("CD", ""), lit, held="CD"))
    assert not goal.holds(scene(("CD", ""), lit))
    assert not goal.holds(scene(("CD", ""), ("DeskLamp", "", "is_on"), held="CD"))
    assert not goal.holds(scene(("CD", ""), ("DeskLamp", "", "visible"), held="CD"))


def test_a_goal_fills_exactly_its_roles():
    with pytest.raises(InputError, match="needs a container"):
        Goal(TaskType.STACK, "Pen", "Desk")
    with pytest.raises(InputError, match="takes no lamp"):
        Goal(TaskType.PLACE, "Pen", "Desk", lamp="DeskLamp")


def test_a_loop_of_parents_from_perception_ends():
    assert not PLACE.holds(scene(*DESKS, ("Pen", "Mug"), ("Mug", "Bowl"), ("Bowl", "Mug")))


def test_names():
    assert [spoken(name) for name in ("TVStand", "SinkBasin", "CD")] == ["tv stand", "sink", "cd"]
    assert type_key("counter_top") == type_key("Counter Top") == type_key("CounterTop")
    assert canonical_type("sink") == "SinkBasin"
    assert spoken(canonical_type("PILL organiser")) == "pill organiser"
