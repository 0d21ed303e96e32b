"""What every simulator must do. `make thor-check` runs this against real Unity.

The tests know nothing of the room but that it is a kitchen with a potato and a pan in the open.
"""

import pytest

from harness import skill
from rei_core import Failure, Goal, TaskType
from rei_data import load_dataset
from rei_sim import SIMULATORS, open_simulator


@pytest.fixture(scope="module")
def world(request):
    """The tasks to choose a room from, and the Unity program."""
    if data := request.config.getoption("--unity-data"):
        return load_dataset(data).tasks, request.config.getoption("--unity-build")
    stand_in = request.getfixturevalue("stand_in")
    return load_dataset(stand_in.checkout).tasks, str(stand_in.build)


@pytest.fixture(scope="module", params=SIMULATORS)
def simulator(request, world):
    opened = open_simulator(request.param, world[1])
    yield opened
    opened.close()


def starter(simulator, world, fits):
    task = next(task for task in world[0] if fits(task))

    def play(script="", failure=None):
        """Starts the room afresh. The last skill must fail as given, and the others work."""
        simulator.reset(task.scene, task.thor_json)
        results = [simulator.execute(skill(text.strip())) for text in script.split(",") if text]
        assert [result.failure for result in results[:-1]] == [None] * (len(results) - 1), results
        assert not results or results[-1].failure == failure
        return simulator.scene

    return play


@pytest.fixture
def play(simulator, world):
    def fits(task):
        things = [task.scene.of_type(name) for name in ("Potato", "Pan")]
        return all(len(found) == 1 and not task.scene.enclosure(found[0]) for found in things)

    return starter(simulator, world, fits)


HOLD = "find potato, pick up potato,"
SERVE = "find counter top, put down potato"


def test_the_scene_names_basins_and_starts_with_all_closed(play):
    scene = play()
    assert {"Potato", "Fridge", "Microwave", "SinkBasin", "Faucet"} <= set(scene.types)
    assert "Sink" not in scene.types
    assert all(thing.closed for thing in scene.of_type("Fridge"))
    assert (scene.held, scene.place) == ("", "")


def test_holding(play):
    scene = play(HOLD)
    assert (scene[scene.held].type, scene[scene.held].parent) == ("Potato", "")


@pytest.mark.parametrize(
    ("script", "failure"),
    [
        ("find bathtub", Failure.ABSENT),
        (HOLD + "find pan, pick up pan", Failure.HAND_FULL),
        ("find sink, put down potato", Failure.HAND_EMPTY),
        ("find fridge, close fridge", Failure.ALREADY),
        ("find microwave, open microwave, turn on microwave", Failure.IMPOSSIBLE),
        (HOLD + "slice potato", Failure.IMPOSSIBLE),
        (
            HOLD + "find fridge, open fridge, put down potato, close fridge, pick up potato",
            Failure.CLOSED,
        ),
    ],
)
def test_refusals(play, script, failure):
    play(script, failure)


def test_a_failed_put_drops_the_object(play):
    assert play(HOLD + "find fridge, put down potato", Failure.CLOSED).held == ""
    assert play(HOLD + "put down potato", Failure.NO_PLACE).held == ""


@pytest.mark.parametrize(
    ("task_type", "treatment"),
    [
        (
            TaskType.HEAT,
            "find microwave, open microwave, put down potato, close microwave, turn on microwave,"
            "turn off microwave, open microwave,",
        ),
        (TaskType.COOL, "find fridge, open fridge, put down potato, close fridge, open fridge,"),
        (TaskType.CLEAN, "find sink, put down potato, find faucet, turn on faucet, find potato,"),
    ],
)
def test_treatments_count_and_do_not_carry_over(play, task_type, treatment):
    goal = Goal(task_type, "Potato", "CounterTop")
    assert goal.holds(play(HOLD + treatment + "pick up potato," + SERVE))
    assert not goal.holds(play(HOLD + SERVE))


def test_stacking(play):
    scene = play(HOLD + "find pan, put down potato, pick up pan, find sink, put down pan")
    assert Goal(TaskType.STACK, "Potato", "SinkBasin", "Pan").holds(scene)


def test_slicing(play):
    scene = play("find potato, slice potato, pick up potato, find sink, put down potato")
    assert Goal(TaskType.PLACE, "Potato", "SinkBasin", sliced=True).holds(scene)
    assert all(thing.sliced for thing in scene.of_type("Potato"))
    assert not any(thing.sliced for thing in play().objects)


def test_a_lamp_that_the_trial_turns_off(simulator, world):
    def fits(task):
        return "DeskLamp" in task.thor_json

    scene = starter(simulator, world, fits)("find desk lamp, turn on desk lamp")
    assert any(lamp.is_on and lamp.visible for lamp in scene.of_type("DeskLamp"))
