"""The nodes' own interfaces, as another ROS program sees them."""

import os
import subprocess
import sys
import threading
import time
import uuid
from dataclasses import replace

import pytest
import rclpy
from action_msgs.msg import GoalStatus
from rclpy.executors import SingleThreadedExecutor

from harness import skill, starter_room, wait_for
from rei_bench.run.graph import graph_for
from rei_bench.run.options import EvalOptions
from rei_core import InfrastructureError, messages
from rei_core.ros import convert, topics
from rei_core.ros.node import ReiNode
from rei_core.ros.readiness import await_graph
from rei_core.runtime.supervisor import node_command
from rei_interfaces.action import ExecuteSkills
from rei_interfaces.msg import Utterance
from rei_interfaces.srv import GetLinks, LoadDialogue, ResetEpisode


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    """A node beside a run's nodes, with no bench."""
    namespace = f"/test_{uuid.uuid4().hex}"
    graph = graph_for(
        EvalOptions(method="tocc", namespace=namespace, out=str(tmp_path_factory.mktemp("unused")))
    )
    peers = [replace(n, module="scripted") if n.name == "model" else n for n in graph.nodes[:-1]]
    environment = {**os.environ, **graph.environment}
    processes = [subprocess.Popen(node_command(n, graph), env=environment) for n in peers]
    rclpy.init(args=[sys.argv[0], "--ros-args", "-r", f"__ns:={namespace}"])
    node, executor = ReiNode("probe"), SingleThreadedExecutor()
    node.pending, node.instructions = [], []
    node.subscribe(topics.PENDING_TURN, node.pending.append)
    node.subscribe(topics.RESOLVED_INSTRUCTION, node.instructions.append)
    node.speak = node.advertise(topics.UTTERANCE).publish
    node.load = node.need_service(LoadDialogue, "load_dialogue")
    node.reset = node.need_service(ResetEpisode, "reset_episode")
    node.skills = node.need_action(ExecuteSkills, "execute_skills")
    links = [node.need_service(GetLinks, f"{peer.name}/get_links") for peer in peers]
    executor.add_node(node)
    thread = threading.Thread(target=executor.spin)
    thread.start()
    try:
        await_graph(node, links, 60)
        yield node
    finally:
        for process in processes:
            process.terminate()
        codes = [process.wait(30) for process in processes]
        executor.shutdown()
        thread.join()
        rclpy.shutdown()
    assert codes == [0] * len(peers)


def test_no_path_of_the_true_goal_leads_to_resolver_or_planner(probe):
    def ends(lookup, name):
        found = lookup(name, probe.get_namespace())
        return {topic.removeprefix(probe.get_namespace() + "/").split("/")[0] for topic, _ in found}

    received, called = (
        probe.get_subscriber_names_and_types_by_node,
        probe.get_client_names_and_types_by_node,
    )
    wait_for(lambda: {"tocc", "planner"} <= set(probe.get_node_names()))
    wait_for(lambda: ends(received, "tocc") and ends(called, "planner") >= {"execute_skills"})
    assert ends(received, "tocc") == {"pending_turn"}
    assert ends(called, "tocc") == {"generate", "choose"}
    assert ends(received, "planner") == {
        "resolved_instruction",
        "scene",
        "cancel",
        "execute_skills",
    }
    assert ends(called, "planner") == {"generate", "choose", "execute_skills"}


def reset(probe, episode):
    scene = convert.scene_to_msg(starter_room("kitchen"), conversation=episode)
    return probe.call(probe.reset, ResetEpisode.Request(scene=scene), 30).revision


def test_only_a_fit_human_turn_is_handed_on_and_a_late_joiner_gets_no_old_order(probe):
    reset(probe, "elsewhere")
    loaded = [Utterance(text="one"), Utterance(text="two", speaker="robot")]
    probe.call(probe.load, LoadDialogue.Request(conversation="c", turns=loaded), 30)
    for speaker, text in [("robot", "three"), ("cat", "x"), ("", " "), ("", "x" * 4001), ("", "4")]:
        probe.speak(Utterance(conversation="c", speaker=speaker, text=text))
    (pending,) = wait_for(lambda: probe.pending)
    assert [turn.text for turn in (*pending.context, pending.turn)] == ["one", "two", "three", "4"]
    (instruction,) = wait_for(lambda: probe.instructions)
    assert (instruction.turn_id, instruction.original_text) == (pending.turn.id, "4")

    orders, contexts = [], []
    probe.subscribe(topics.RESOLVED_INSTRUCTION, orders.append)
    probe.subscribe(topics.DIALOGUE_CONTEXT, contexts.append)
    wait_for(lambda: contexts and len(contexts[-1].turns) == 4)
    time.sleep(0.3)
    assert orders == []
    with pytest.raises(InfrastructureError, match="text is empty"):
        probe.call(probe.load, LoadDialogue.Request(conversation="c", turns=[Utterance()]), 30)


def execute(probe, episode, texts, revision=0, cancel=False):
    skills = [convert.skill_to_msg(skill(text)) for text in texts]
    goal = ExecuteSkills.Goal(conversation=episode, skills=skills, scene_revision=revision)
    handle = probe.ask(lambda: probe.skills.send_goal_async(goal), 30, "the goal")
    reply = probe.begin(handle.get_result_async)
    if cancel:
        probe.ask(handle.cancel_goal_async, 30, "the cancel")
    return reply.result(60)


def test_skills_stop_at_the_first_failure_and_bring_the_new_scene(probe):
    revision = reset(probe, "a")
    reply = execute(probe, "a", ["find apple", "pick up apple", "find sofa", "find sink"], revision)
    assert reply.status == GoalStatus.STATUS_SUCCEEDED
    assert [result.error_code for result in reply.result.results] == ["", "", "absent"]
    assert (reply.result.scene.held, reply.result.scene.revision) == ("Apple|1", revision + 1)


def test_skills_of_an_earlier_episode_or_attempt_are_refused(probe):
    old = reset(probe, "a")
    reset(probe, "b")
    for episode, revision in [("a", 0), ("b", old)]:
        reply = execute(probe, episode, ["find apple"], revision)
        assert (reply.status, reply.result.results) == (GoalStatus.STATUS_ABORTED, [])


def test_skills_can_be_cancelled(probe):
    reset(probe, "a")
    reply = execute(probe, "a", ["find apple", "find sink"] * 5000, cancel=True)
    assert reply.status == GoalStatus.STATUS_CANCELED
    assert len(reply.result.results) < 10000


def test_a_scene_survives_its_message():
    scene = starter_room("kitchen")
    assert messages.scene_from_msg(convert.scene_to_msg(scene)) == scene
