"""The AI2-THOR back end on the real client, against a stand-in for Unity."""

import os
import signal
import subprocess
from importlib import metadata
from itertools import pairwise

import pytest

from fake_checkout import SPLIT
from harness import REI, alive, children_of, messages, rei, skill, verdicts, wait_for
from rei_bench.report import summarise
from rei_core import Failure, InfrastructureError, InputError
from rei_data import load_dataset
from rei_sim import open_simulator
from rei_sim.thor.metadata import scene_of
from thor_setup import script


@pytest.fixture
def thor(stand_in):
    stand_in.expect()
    task = load_dataset(stand_in.checkout).tasks[0]
    simulator = open_simulator("thor", str(stand_in.build), thor_timeout=2)
    simulator.again = lambda: simulator.reset(task.scene, task.thor_json)
    simulator.do = lambda *texts: [simulator.execute(skill(text)) for text in texts][-1]
    simulator.again()
    yield simulator
    simulator.close()


def test_a_scene_is_restored_in_alfreds_order(thor, stand_in):
    assert stand_in.verbs == [
        *("Start", "Reset", "Initialize", "SetObjectToggles"),
        *("SetStateOfAllObjects", "SetStateOfAllObjects", "SetObjectPoses"),
        *("GetReachablePositions", "TeleportFull"),
    ]
    settings = {"gridSize": 0.25, "cameraY": 0.75, "renderObjectImage": True}
    assert stand_in.actions[2].items() >= settings.items()


def test_find_tries_twenty_cells_and_a_fridge_from_its_front_first(thor, stand_in):
    stand_in.expect(*[["TeleportFull", "fail"]] * 20)
    assert thor.do("find fridge").failure == Failure.PHYSICAL
    assert len({(action["x"], action["z"]) for action in stand_in.actions}) == 20
    assert stand_in.actions[0]["rotation"]["y"] in (90, 270)
    stand_in.expect(["TeleportFull", "fail"])
    assert thor.do("find fridge").success


def test_open_is_retried_after_stepping_back(thor, stand_in):
    thor.do("find fridge")
    stand_in.expect(["OpenObject", "fail"])
    assert thor.do("open fridge").success
    assert stand_in.verbs == ["OpenObject", "MoveBack", "OpenObject"]


def test_put_is_retried_from_other_poses_and_then_drops(thor, stand_in):
    thor.do("find potato", "pick up potato", "find sink")
    stand_in.expect(["PutObject", "fail"])
    assert thor.do("put down potato").success
    assert stand_in.verbs == ["PutObject", "TeleportFull", "TeleportFull", "PutObject"]
    thor.do("pick up potato", "find sink")
    stand_in.expect(*[["PutObject", "fail"]] * 7)
    assert thor.do("put down potato").failure == Failure.PHYSICAL
    looks = [action for action in stand_in.actions if action["action"] == "TeleportFull"]
    turns = [after["horizon"] - before["horizon"] for before, after in pairwise(looks)]
    assert turns == pytest.approx([-15, 15, 15, 15, 15, -15, -15], abs=0.01)
    assert len({(look["x"], look["y"], look["z"], look["rotation"]["y"]) for look in looks}) == 1
    assert (stand_in.verbs[-1], thor.scene.held) == ("DropHandObject", "")


def test_put_goes_on_to_a_second_instance(thor, stand_in):
    thor.do("find potato", "pick up potato", "find counter top")
    stand_in.expect(*[["PutObject", "fail"]] * 7)
    assert thor.do("put down potato").success
    assert len({a["receptacleObjectId"] for a in stand_in.actions if "forceAction" in a}) == 2


@pytest.mark.parametrize(("fault", "words"), [("crash", "code 3"), ("hang", "did not answer")])
def test_a_broken_unity_is_ended_and_the_next_reset_starts_another(thor, stand_in, fault, words):
    stand_in.expect(["TeleportFull", fault])
    with pytest.raises(InfrastructureError, match=f"TeleportFull: .*{words}"):
        thor.do("find potato")
    assert not any(map(alive, stand_in.pids))
    thor.again()
    assert thor.do("find potato", "pick up potato").success


def test_the_innermost_of_unitys_overlapping_receptacles_is_the_parent():
    def thing(name, y, holds=(), **fields):
        flags = ("visible", "pickupable", "openable", "toggleable", "sliceable", "isOpen")
        record = dict.fromkeys((*flags, "isToggled"), False) | {"receptacle": True, "distance": 1}
        at = {"x": 0, "y": y, "z": 0}
        names = {"objectId": name, "objectType": name, "receptacleObjectIds": holds}
        return record | names | {"position": at} | fields

    objects = [
        thing("Toilet", 0, ["Plate", "Bowl", "Pen"], openable=True),
        thing("Plate", 1, ["Bowl"], pickupable=True),
        thing("Bowl", 2, ["Plate", "Pen"], pickupable=True),
        thing("Pen", 3, pickupable=True),
    ]
    origin = {"x": 0, "y": 0, "z": 0}
    state = {"objects": objects, "inventoryObjects": []}
    scene = scene_of(state | {"agent": {"position": origin, "rotation": origin}}, {}, {}, "")
    assert [holder.id for holder in scene.holders(scene["Pen"])] == ["Bowl", "Plate", "Toilet"]
    assert scene.enclosure(scene["Pen"]) is None


def test_the_check_says_how_to_mend_each_fault(stand_in, tmp_path, monkeypatch):
    def faults(build=""):
        with pytest.raises(InputError) as caught:
            open_simulator("thor", str(build))
        return str(caught.value)

    monkeypatch.setenv("HOME", str(tmp_path))
    assert "download_binary()" in faults()
    assert not any(tmp_path.iterdir())
    assert "chmod +x" in faults(stand_in.checkout / SPLIT)
    monkeypatch.setenv("PATH", str(tmp_path))
    script(tmp_path / "xdpyinfo", "echo XINERAMA")
    assert "has no GLX" in faults(stand_in.build)
    script(tmp_path / "xdpyinfo", "exit 1")
    assert "no X server answers on display :77" in faults(stand_in.build)
    monkeypatch.delenv("DISPLAY")
    monkeypatch.setattr(metadata, "version", lambda _: "5.0.0")
    text = faults(tmp_path / "nothing")
    expected = ("ai2thor==2.1.0", "werkzeug==2.0.3", "DISPLAY is not set", "is not a file")
    assert all(words in text for words in expected)


def arguments(stand_in, out, conditions="standard-mixed,short-mixed"):
    return [
        *("eval", "--dataset", stand_in.checkout, "--planner", "oracle", "--out", out),
        *("--sim", "thor", "--thor-build", stand_in.build, "--conditions", conditions),
    ]


def test_a_run_restarts_unity_records_that_and_bags_frames(stand_in, tmp_path):
    stand_in.expect(["Reset", "crash"], ["PickupObject", "hang"])
    result = rei(*arguments(stand_in, tmp_path), "--thor-timeout", 2, "--frames")
    assert result.returncode == 0, result.stderr
    first, second = messages(tmp_path, "episode_outcome")
    assert (first.verdict, len(first.restarts)) == ("success", 2)
    assert (second.verdict, len(second.restarts)) == ("success", 0)
    assert "simulator: thor" in result.stdout
    assert summarise(tmp_path)["restarts"] == 2
    frames = messages(tmp_path, "camera/image_raw")
    assert len(frames) == 3 + 2 * (1 + second.steps)
    picture = frames[0].data.reshape(frames[0].height, frames[0].width, 3)
    assert (picture[0, 0].tolist(), picture[-1, 0].tolist()) == ([0, 0, 0], [255, 0, 0])
    assert not any(map(alive, stand_in.pids))


def test_an_episode_that_keeps_crashing_unity_is_an_infrastructure_error(stand_in, tmp_path):
    stand_in.expect(*[["PickupObject", "crash"]] * 3)
    assert rei(*arguments(stand_in, tmp_path)).returncode == 0
    assert verdicts(tmp_path) == ["infrastructure_error", "success"]
    assert messages(tmp_path, "camera/image_raw") == []


@pytest.mark.parametrize("victim", ["ctrl-c", "command", "every node"])
def test_no_unity_is_left_after_any_exit(stand_in, tmp_path, victim):
    stand_in.expect(["PickupObject", "hang"])
    with subprocess.Popen([REI, *arguments(stand_in, tmp_path)]) as process:
        try:
            wait_for(lambda: "PickupObject" in stand_in.verbs)
            nodes = children_of(process.pid)
        finally:
            process.send_signal(signal.SIGINT if victim == "ctrl-c" else signal.SIGKILL)
        for node in nodes if victim == "every node" else ():
            os.kill(node, signal.SIGKILL)
    wait_for(lambda: not any(map(alive, [*nodes, *stand_in.pids])), 20)


def test_episodes_with_no_scene_there_are_refused(stand_in, tmp_path):
    options = ("--planner", "oracle", "--sim", "thor", "--thor-build", stand_in.build)
    result = rei("eval", *options, "--out", tmp_path / "run")
    assert result.returncode == 2
    assert "task starter-01 of starter has no AI2-THOR scene" in result.stderr
