"""Instances, people and pointing over DDS, and in the simulator."""

import math
import time

import pytest
from std_srvs.srv import Trigger

from assistant_client import serving
from harness import rei, wait_for
from rei_core import Point, Scene, SceneObject
from rei_core.ros import convert
from rei_data import digest_of, load_dataset
from rei_interfaces import msg

CUPS = (
    SceneObject("t", "table", position=Point(2, 0, 0.7)),
    SceneObject("h", "shelf", position=Point(0, 3, 1.4)),
    SceneObject("s", "sink", position=Point(-2, 0, 0.9)),
    SceneObject("k", "knife", "t", Point(2, -0.3, 0.8)),
    SceneObject("c1", "cup", "t", Point(2, 0.5, 0.8), attributes=("white", "chipped")),
    SceneObject("c2", "cup", "h", Point(0, 3, 1.5), attributes=("blue",)),
    SceneObject("c3", "cup", "t", Point(2, -0.5, 0.8), attributes=("green",)),
)


@pytest.fixture(scope="module")
def assistant(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("instances") / "log") as listener:
        listener.await_state()
        listener.revision = 0
        ines = msg.Person(id="p1", name="Ines", has_position=True)
        listener.send["people"].publish(msg.People(people=[ines]))
        yield listener


@pytest.fixture
def robot(assistant):
    assistant.say("Stop.")
    assert assistant.call(Trigger, "forget").success
    time.sleep(0.1)
    assistant.clear()
    show(assistant, CUPS)
    return assistant


def show(robot, things):
    robot.revision += 1
    robot.send["scene"].publish(convert.scene_to_msg(Scene(things), revision=robot.revision))


def say(robot, text, **fields):
    return robot.say(text, scene_revision=robot.revision, **fields)


def ids(found):
    assert found.status == "resolved"
    return [reference.object_id for reference in found.instruction[0].references]


def test_three_cups(robot):
    assert ids(say(robot, "put the white cup in the sink")) == ["c1", "s"]
    assert ids(say(robot, "take the cup from the shelf to the sink")) == ["c2", "h", "s"]
    assert say(robot, "put the cup in the sink").status == "clarify"
    assert ids(say(robot, "the green one")) == ["c3", "s"]
    assert robot.texts("resolved_instruction", 3)[2:] == ["Put the green cup in the sink."]
    wait_for(lambda: len(robot.received["requests"]) == 3)
    listed, orders = robot.received["requests"], robot.received["resolved_instruction"]
    assert [one.instruction_id for one in listed] == [order.id for order in orders]
    (last,) = listed[-1].requests
    assert (last.action, last.target, last.destination) == (last.PUT, ["c3"], ["s"])


def test_who_spoke_and_where_they_pointed(robot):
    ray = msg.Pointing(person="p1")
    ray.origin.z, ray.toward.x, ray.toward.y, ray.toward.z = 1.4, 1.0, 0.25, 1.1
    robot.send["pointing"].publish(ray)
    time.sleep(0.3)
    found = say(robot, "Bring that cup to me.", extras=[msg.Extra(key="person", value="p1")])
    assert ids(found) == ["c1", "p1"]
    assert found.instruction[0].text == "Bring the white cup to Ines."


def test_a_thing_that_goes_while_a_question_is_open_is_not_ordered(robot):
    options = say(robot, "Put the cup in the sink.").question[0].options
    show(robot, tuple(o for o in CUPS if not set(o.attributes) & set(options[0].split())))
    assert say(robot, "The first.").status != "resolved"
    assert robot.call(Trigger, "forget").success
    say(robot, "Where is the knife?")
    assert say(robot, "Bring it to me.").question[0].proposal
    show(robot, CUPS[:3])
    assert say(robot, "Yes.").detail == "what was asked about is no longer here"
    assert robot.received["resolved_instruction"] == []


def test_a_doubtful_instruction_is_read_back_with_what_a_yes_would_start(robot):
    say(robot, "Put the white cup in the sink.")
    say(robot, "That shelf has been dusty all week.")
    (proposal,) = say(robot, "no, the green one").question[0].proposal
    assert proposal.text == "Put the green cup in the sink."
    assert say(robot, "Yes.").instruction[0].text == proposal.text


def test_bad_parts_of_a_scene_are_left_out_and_counted(robot):
    bad = (
        SceneObject("b", "bowl", "nowhere", Point(math.nan, 0, 0)),
        *(SceneObject("twin", kind) for kind in ("fork", "spoon")),
    )
    show(robot, CUPS + bad)
    assert ids(say(robot, "Put the bowl in the sink.")) == ["b", "s"]
    kinds = (
        "an id is given twice",
        "a parent is missing",
        "a position is not three finite numbers",
    )
    wait_for(lambda: {f"left out: {kind}" for kind in kinds} <= robot.values("tocc").keys())


def test_the_chat_moves_the_mug_that_is_meant_and_does_requests_in_order():
    typed = (
        "Take the mug from the shelf to the sink.\nOpen the fridge, then switch on the toaster.\n"
    )
    shown = rei("chat", input=f"{typed}Wash the plate.\n").stdout
    assert "pick up the blue mug" in shown
    assert "red mug" not in shown.partition("Ctrl-D")[2]
    assert 0 < shown.index("open the fridge") < shown.index("turn on the toaster")
    assert "turn on the faucet" in shown
    assert "gave up" not in shown


def test_the_starter_episodes_have_the_digest_that_they_had_in_the_release():
    assert (
        digest_of(load_dataset())
        == "833878cf756ad516d6244a2380fc9fe81169039366ff038ee72f069eac87d4b4"
    )
