"""The assistant's manners, with its nodes in processes of their own over DDS."""

import json
import os
import re
import signal
import subprocess
import sys
import time

import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import DescribeParameters, ListParameters
from std_srvs.srv import Trigger

from assistant_client import serving
from harness import ROOT, alive, rei, skill, wait_for
from model_server import ModelServer
from rei_core import SkillResult
from rei_core.ros import convert, topics

OBJECTS = "mug,plate,sink,shelf,drawer,bread knife,towel,blue jug,red jug,bin,letter"
SAMPLE = ROOT / "src/rei_tocc/config/assistant.yaml"
PATIENCE = 2.5


def rewrite(body):
    asked = body["messages"][-1]["content"].rpartition("Request:")[2]
    time.sleep(1.5 * ("towel" in asked))
    return f"Instruction: {'Throw the letter away.' if 'away' in asked else 'Fetch the towel.'}"


@pytest.fixture(scope="module")
def both(tmp_path_factory, grounded):
    """One assistant as the manual starts it, and one with the paper's rewrite."""
    folder, server = tmp_path_factory.mktemp("assistant"), ModelServer(rewrite)
    settings = folder / "settings.yaml"
    settings.write_text(
        SAMPLE.read_text().replace("question_seconds: 30.0", f"question_seconds: {PATIENCE}")
    )
    with (
        serving(
            folder / "a.log",
            "--objects",
            OBJECTS,
            "--params-file",
            settings,
            "--record",
            folder / "bag",
        ) as first,
        serving(
            folder / "b.log", "--objects", OBJECTS, "--method", "tocc", "--model", server.url
        ) as second,
    ):
        first.await_state()
        second.await_state()
        first.recording = folder / "bag"
        yield first, second
    server.close()


def afresh(listener):
    listener.say("Stop.")
    assert listener.call(Trigger, "forget").success
    time.sleep(0.1)
    listener.clear()
    return listener


@pytest.fixture
def robot(both):
    return afresh(both[0])


@pytest.fixture
def rewriting(both):
    return afresh(both[1])


def test_plain_text_in_and_out_and_another_namespace_hears_nothing(robot, rewriting):
    robot.speak("I have dried the plate.", "robot_speech")
    wait_for(lambda: robot.received["dialogue_context"])
    robot.speak("Good. Put it on the shelf.")
    assert robot.texts("resolved_instruction", 1) == ["Put the plate on the shelf."]
    robot.speak("Help, I've fallen!")
    assert robot.texts("alert", 1) == ["Help, I've fallen!"]
    assert not any(rewriting.received.values())
    assert not re.search("dried|fallen", robot.log.read_text())


def test_an_instruction_is_published_once_and_never_to_a_late_joiner(robot):
    turn = robot.say("Put the mug in the sink.", wait=False)
    robot.send["utterance"].publish(turn)
    for remark in ("Yes.", "Okay, thanks.", "That's right, the mug."):
        assert robot.say(remark).status == "no_request"
    late = []
    end = robot.subscribe(topics.RESOLVED_INSTRUCTION, late)
    wait_for(end.get_publisher_count)
    time.sleep(0.3)
    assert (len(robot.received["resolved_instruction"]), late) == (1, [])


def test_the_robots_own_words_start_nothing(robot):
    robot.say("Put the towel in the drawer, you said.", wait=False, speaker="robot")
    wait_for(lambda: robot.received["dialogue_context"])
    robot.speak("put the towel in the drawer you said")
    wait_for(lambda: "dropped: it is the robot's own words" in robot.values("memory"))
    question = robot.say("Put the jug in the sink.").question[0].question
    robot.speak(question)
    time.sleep(0.2)
    assert robot.say("The red one.").instruction[0].text == "Put the red jug in the sink."
    assert robot.texts("resolved_instruction", 1) == ["Put the red jug in the sink."]


@pytest.mark.parametrize("stop", ["Stop!", "never mind", "Oh, don't bother with that any more."])
def test_a_stop_cancels_all_that_is_open_newest_first(robot, stop):
    orders = [
        robot.say(f"Put the {name} on the shelf.").instruction[0] for name in ("mug", "plate")
    ]
    assert robot.say(stop).status == "stop"
    assert robot.texts("cancel", 2) == [order.text for order in reversed(orders)]
    assert [cancel.instruction_id for cancel in robot.received["cancel"]] == [
        orders[1].id,
        orders[0].id,
    ]


@pytest.mark.parametrize("stop", ["Stop!", "Oh, don't bother with that any more."])
def test_no_late_result_follows_a_stop(rewriting, stop):
    slow = rewriting.say("Bring me the towel.", wait=False)
    time.sleep(0.3)
    assert rewriting.say(stop).status == "stop"
    assert rewriting.say("What a nice day.").status == "no_request"
    assert [r.status for r in rewriting.received["resolution"] if r.turn_id == slow.id] == [
        "dropped"
    ]
    assert rewriting.received["resolved_instruction"] == []
    assert rewriting.say("Get me the plate.").instruction[0].text == "Fetch the towel."


def test_a_correction_cancels_what_it_corrects(robot):
    first = robot.say("Put the mug on the shelf.").instruction[0]
    assert (
        robot.say("Sorry, I meant the plate.").instruction[0].text == "Put the plate on the shelf."
    )
    assert robot.texts("cancel", 1) == [first.text]


def test_talk_about_another_thing_is_no_correction(robot):
    robot.say("Put the mug in the sink.")
    for remark in ("Where is the plate?", "I used the towel for the dog."):
        assert robot.say(remark).status == "no_request"
    assert (len(robot.received["resolved_instruction"]), robot.received["cancel"]) == (1, [])


def test_a_hazardous_guess_is_confirmed_first(robot, rewriting):
    assert robot.say("Put the bread knife in the drawer.").status == "resolved"
    for answer, status in (("No.", "no_request"), ("Yes, please.", "resolved")):
        robot.say("Where is the bread knife?")
        assert "bread knife" in robot.say("Bring it to me.").question[0].question
        assert robot.say(answer).status == status
    assert robot.texts("resolved_instruction", 2)[1:] == ["Bring the bread knife to me."]
    rewriting.say("I have read the letter.")
    assert (
        rewriting.say("Throw it away.").question[0].question
        == "Just to be sure: throw the letter away?"
    )
    assert rewriting.say("yes").status == "resolved"


@pytest.mark.parametrize(
    ("request_", "answer"),
    [("Throw it in the bin.", "Yes."), ("Put the jug in the sink.", "The blue one.")],
)
def test_a_late_answer_starts_nothing(robot, request_, answer):
    robot.say("I have read the letter.")
    (question,) = robot.say(request_).question
    robot.say(question.question, wait=False, speaker="robot")
    time.sleep(PATIENCE + 0.1)
    assert robot.say(answer).status == "no_request"
    assert robot.received["resolved_instruction"] == []


def test_what_the_robot_did_becomes_context(robot):
    steps = (
        "pick up mug,find sink,put down mug,turn on faucet,pick up towel,find shelf,put down towel"
    )
    for step in steps.split(","):
        robot.send["skill_result"].publish(convert.result_to_msg(SkillResult(skill(step))))
    wait_for(
        lambda: (
            len(robot.received["dialogue_context"])
            and len(robot.received["dialogue_context"][-1].turns) == 5
        )
    )
    found = robot.say("Put the one you just washed in the drawer.")
    assert found.instruction[0].text == "Put the mug in the drawer."


def test_conversations_are_kept_apart_and_forgotten_on_request(robot):
    for conversation, thing in (("hall", "towel"), ("study", "letter")):
        robot.say(f"Have you seen my {thing}?", conversation=conversation)
    assert "towel" in robot.say("Bring it to me.", conversation="hall").instruction[0].text
    robot.say("Forget everything I said.", wait=False, conversation="study")
    assert robot.say("Put it on the shelf.", conversation="study").status == "clarify"
    robot.call(Trigger, "forget")
    late = []
    robot.subscribe(topics.DIALOGUE_CONTEXT, late)
    assert not re.search("towel|letter", repr(wait_for(lambda: late)))


def test_unfit_input_and_a_flood_are_dropped_and_told_of(robot):
    for text in ("", "   ", "put " * 300_000, "Pon la taza en el fregadero", "a, " * 400):
        robot.speak(text)
    wait_for(lambda: len(robot.received["resolution"]) == 2)
    for number in range(300):
        robot.speak(
            ("Put it over there.", "Wash that.", f"Bring me number {number} of those.")[number % 3]
        )
        time.sleep(0.01)
    # DDS keeps the order only within a topic: a turn on `utterance` could overtake the flood.
    robot.speak("Put the mug in the sink.")
    wait_for(lambda: len(robot.received["resolution"]) >= 303)
    assert robot.received["resolution"][-1].status == "resolved"
    assert robot.texts("resolved_instruction", 1) == ["Put the mug in the sink."]
    assert len(robot.received["resolution"]) == 303
    told = [
        "text is empty",
        "limit of 4000",
        "not read as English",
        "status is failed",
        "come faster",
    ]
    wait_for(
        lambda: all(words in str(robot.values("memory") | robot.values("tocc")) for words in told)
    )
    wait_for(lambda: all(words in robot.log.read_text() for words in told))
    assert robot.diagnostics["tocc"].level == DiagnosticStatus.WARN
    assert robot.log.read_text().count("come faster") < 30


def test_the_manuals_robot_honours_a_cancel(robot):
    command = [
        sys.executable,
        ROOT / "examples/robot.py",
        "--ros-args",
        "-r",
        f"__ns:={robot.namespace}",
    ]
    count = robot.node.count_subscribers("cancel")
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        text=True,
        env={"AMENT_PREFIX_PATH": sys.prefix, **os.environ},
    ) as example:
        try:
            wait_for(lambda: robot.node.count_subscribers("cancel") > count)
            # The assistant may find the example a whole discovery period, 3 s, later than we do.
            time.sleep(4)
            for topic, text in re.findall(
                r'pub --once /(\w+) std_msgs/msg/String "data: (.*)"',
                (ROOT / "docs/robot.md").read_text(),
            ):
                # Turns on two topics keep their order only if each has arrived before the next.
                contexts = robot.received["dialogue_context"]
                robot.speak(text, topic)
                wait_for(lambda text=text, seen=contexts: seen and text in repr(seen[-1].turns))
                if "Put" in text:
                    assert example.stdout.readline() == "doing Put the mug in the sink.\n"
            assert next(line for line in example.stdout if "doing" not in line).startswith(
                "stopped"
            )
        finally:
            example.kill()


def test_a_restarted_tocc_node_picks_up_the_context_and_repeats_nothing(robot):
    order = robot.say("Put the mug in the sink.").instruction[0]
    robot.say("Now, where did I leave the towel?")
    os.kill(pid := robot.pid("tocc_node"), signal.SIGKILL)
    wait_for(lambda: not alive(pid))
    time.sleep(0.2)
    robot.await_state()
    assert robot.say("Put it in the drawer.").instruction[0].text == "Put the towel in the drawer."
    assert robot.texts("resolved_instruction", 2) == [order.text, "Put the towel in the drawer."]
    robot.say("Stop.")
    assert robot.texts("cancel", 2)[1] == order.text


def test_parameters_are_described_and_in_the_sample_file(robot):
    for node in ("memory", "tocc"):
        names = robot.call(ListParameters, f"{node}/list_parameters").result.names
        ours = sorted(set(names) - {"use_sim_time", "start_type_description_service"})
        described = robot.call(DescribeParameters, f"{node}/describe_parameters", names=ours)
        assert all(one.description for one in described.descriptors)
        assert {name for name in ours if f"{name}:" not in SAMPLE.read_text()} <= {
            "live",
            "guess_after",
        }


def test_an_inactive_node_acts_on_nothing(robot):
    def change(step):
        return robot.call(ChangeState, "tocc/change_state", transition=Transition(id=step)).success

    assert change(Transition.TRANSITION_DEACTIVATE)
    assert robot.say("Put the mug in the sink.").status == "dropped"
    assert change(Transition.TRANSITION_ACTIVATE)
    assert robot.say("Put the plate in the sink.").status == "resolved"
    assert robot.texts("resolved_instruction", 1) == ["Put the plate in the sink."]


def test_a_recording_is_resolved_again_without_publishing(robot):
    robot.say("Where is the bread knife?")
    asked = robot.say("Hand it to my sister.")
    time.sleep(1.5)
    result = rei("replay", robot.recording, "--objects", OBJECTS, "--hazards", "", "--json")
    turns = {turn["turn_id"]: turn for turn in map(json.loads, result.stdout.splitlines())}
    assert turns[asked.turn_id]["then"]["status"] == "clarify"
    assert turns[asked.turn_id]["now"] == {
        "status": "resolved",
        "text": "Hand the bread knife to my sister.",
    }
    assert not any(turn["changed"] for turn in turns.values() if turn["said"] == "Stop.")
    assert robot.received["resolved_instruction"] == []


def test_a_missing_model_fails_to_configure(tmp_path):
    settings = tmp_path / "settings.yaml"
    settings.write_text("/**:\n  ros__parameters:\n    autostart: false\n")
    with serving(tmp_path / "log", "--encoder", tmp_path, "--params-file", settings) as robot:
        robot.await_state("unconfigured")
        configure = Transition(id=Transition.TRANSITION_CONFIGURE)
        assert not robot.call(ChangeState, "tocc/change_state", transition=configure).success
        wait_for(lambda: "cannot load the encoder" in robot.diagnostics["tocc"].message)
        assert robot.values("tocc")["state"] == "unconfigured"
    result = rei("serve", "--encoder", tmp_path, "--namespace", "test_missing")
    assert result.returncode == 2
    assert "error: cannot load the encoder" in result.stderr
