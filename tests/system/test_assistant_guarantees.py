"""What the live assistant promises under load and after faults, over DDS."""

import os
import signal
import time

import pytest
from rcl_interfaces.msg import Parameter, ParameterType, ParameterValue
from rcl_interfaces.srv import SetParameters
from std_srvs.srv import Trigger

from assistant_client import serving
from harness import alive, wait_for
from rei_core import Scene, SceneObject, messages
from rei_core.ros import convert
from rei_interfaces.msg import PlanResult

MUG = "Put the mug in the sink."
MAX_AGE = 6.0


@pytest.fixture(scope="module")
def assistant(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarantees")
    (words := folder / "home.yaml").write_text("names:\n  my teeth: denture box\n")
    (settings := folder / "settings.yaml").write_text(
        f"/**/tocc:\n  ros__parameters:\n    max_turn_age: {MAX_AGE}\n"
    )
    objects = "mug,plate,sink,shelf,towel,denture box,window,blue jug,red jug"
    options = ("--objects", objects, "--actions", "put,bring", "--vocabulary", words)
    with serving(folder / "log", *options, "--params-file", settings) as listener:
        listener.await_state()
        yield listener


@pytest.fixture
def robot(assistant):
    assistant.say("Never mind.")
    assert assistant.call(Trigger, "forget").success
    time.sleep(0.1)
    assistant.clear()
    return assistant


def test_every_stop_and_call_for_help_among_600_turns_sent_at_once_is_heard(robot):
    order = robot.say(MUG).instruction[0]
    turns = [f"The number {number} bus was late again." for number in range(600)]
    turns[3] = "I've slipped and I can't get off the floor."
    turns[40] = "Oh, don't bother with that any more."
    turns[300], turns[450] = "Help!", "Stop!"
    for text in turns:
        robot.speak(text)
    wait_for(lambda: len(robot.received["resolution"]) == 601, 120)
    statuses = [resolution.status for resolution in robot.received["resolution"]]
    assert (statuses.count("stop"), statuses.count("alert")) == (2, 2)
    assert sorted(robot.texts("alert", 2)) == ["Help!", turns[3]]
    assert order.id in [cancel.instruction_id for cancel in robot.received["cancel"]]
    assert 0 < len(robot.received["reply"]) < 60


@pytest.mark.parametrize("node", ["tocc_node", "memory_node"])
def test_a_paused_node_publishes_no_stale_order_and_still_hears_help(robot, node):
    os.kill(pid := robot.pid(node), signal.SIGSTOP)
    try:
        robot.speak(MUG)
        robot.speak("I've slipped and I can't get off the floor.")
        time.sleep(MAX_AGE + 0.5)
    finally:
        os.kill(pid, signal.SIGCONT)
    assert robot.texts("alert", 1)
    assert "too late" in robot.texts("reply", 1)[0]
    assert robot.say("Put the plate in the sink.").status == "resolved"
    assert robot.texts("resolved_instruction", 1) == ["Put the plate in the sink."]


def test_a_turn_with_an_old_stamp_starts_nothing(robot):
    stamp = robot.node.get_clock().now().to_msg()
    stamp.sec -= 60
    assert robot.say(MUG, stamp=stamp).status == "dropped"
    assert robot.say("Stop.", stamp=stamp).status == "stop"
    assert robot.received["resolved_instruction"] == []


def test_a_stop_does_not_wait_for_a_scene_that_never_comes(robot):
    assert robot.say("Oh, don't bother with that any more.", scene_revision=99).status == "stop"


def test_a_stop_that_loops_past_the_limit_on_length_stops(robot):
    order = robot.say(MUG).instruction[0]
    robot.speak("stop " * 2000)
    assert robot.texts("cancel", 1) == [order.text]


def test_carry_on_gives_anew_only_what_was_unfinished(robot):
    done, begun = (robot.say(text).instruction[0] for text in ("Bring me the towel.", MUG))
    robot.send["plan_result"].publish(PlanResult(instruction_id=done.id, status=PlanResult.DONE))
    time.sleep(0.5)
    assert robot.say("Wait.").status == "stop"
    again = robot.say("Okay, carry on.").instruction[0]
    assert (again.text, again.references) == (MUG, begun.references)
    assert again.id != begun.id
    assert robot.say("Don't put the mug in the sink.").status == "stop"
    assert robot.texts("cancel", 2) == [MUG, MUG]
    assert [cancel.instruction_id for cancel in robot.received["cancel"]] == [begun.id, again.id]


def test_the_tail_of_its_own_question_answers_nothing(robot):
    question = robot.say("Put the jug in the sink.").question[0].question
    time.sleep(0.2)
    for length in (2, 4, 6):
        robot.speak(" ".join(question.split()[-length:]))
    wait_for(lambda: robot.values("memory").get("dropped: it is the robot's own words") == "3")
    assert robot.say("the red jug").instruction[0].text == "Put the red jug in the sink."


def test_a_reply_names_its_turn_and_its_echo_gets_no_other(robot):
    refused = robot.say("Open the window.")
    (text,) = robot.texts("reply", 1)
    (reply,) = robot.received["reply"]
    assert (reply.turn_id, reply.reason, reply.text) == (refused.turn_id, "cannot_do", text)
    time.sleep(0.2)
    robot.speak(text)
    assert robot.say("Bring me my teeth.").instruction[0].text == "Bring me the denture box."
    assert (len(robot.received["reply"]), len(robot.received["resolution"])) == (1, 2)


def test_a_request_for_later_is_marked_and_has_no_goal(robot):
    order = robot.say("Put the mug in the sink in ten minutes.").instruction[0]
    assert (order.has_goal, messages.extras(order, "condition")) == (False, ["in ten minutes"])
    assert "in ten minutes" in order.text
    assert wait_for(lambda: robot.received["requests"])[0].requests[0].condition == "in ten minutes"


def test_a_new_ask_below_takes_effect_at_once(robot):
    def set_to(value):
        value = ParameterValue(type=ParameterType.PARAMETER_DOUBLE, double_value=value)
        change = [Parameter(name="ask_below", value=value)]
        assert (
            robot.call(SetParameters, "tocc/set_parameters", parameters=change)
            .results[0]
            .successful
        )

    set_to(0.0)
    guessed = robot.say("Put the jug on the shelf.").status
    set_to(0.7)
    robot.call(Trigger, "forget")
    assert (guessed, robot.say("Put the jug on the shelf.").status) == ("resolved", "clarify")


def test_what_is_said_while_the_tocc_node_is_down_is_heard_for_help_and_starts_nothing(robot):
    os.kill(pid := robot.pid("tocc_node"), signal.SIGKILL)
    wait_for(lambda: not alive(pid))
    robot.speak(MUG)
    robot.speak("Help, I've fallen!")
    wait_for(lambda: robot.received["alert"] and robot.received["reply"], 120)
    assert ([reply.reason for reply in robot.received["reply"]], len(robot.received["alert"])) == (
        ["dropped"],
        1,
    )
    assert robot.received["resolved_instruction"] == []


def test_put_it_back_follows_the_scene(robot):
    places = [SceneObject(name, name) for name in ("shelf", "sink", "table")]
    for revision, parent in enumerate(("shelf", "", "sink"), start=1):
        scene = Scene((*places, SceneObject("mug_1", "mug", parent)))
        robot.send["scene"].publish(convert.scene_to_msg(scene, revision=revision))
    order = robot.say("Put the mug back.", scene_revision=3).instruction[0]
    assert [reference.object_id for reference in order.references] == ["mug_1", "shelf"]
