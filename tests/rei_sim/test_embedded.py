import random

import pytest

from harness import skill, starter_room
from rei_core import Action, Failure, Point, Scene, SceneObject, Skill
from rei_sim import EmbeddedSimulator


def play(script, scene=None):
    """Every skill but the last must work. Returns the last one's result, and the scene."""
    simulator = EmbeddedSimulator()
    simulator.reset(scene or starter_room("kitchen"))
    results = [simulator.execute(skill(text.strip())) for text in script.split(",")]
    assert all(result.success for result in results[:-1]), results
    return results[-1], simulator.scene


HOLD = "find apple, pick up apple, "


@pytest.mark.parametrize(
    ("script", "failure"),
    [
        ("find sofa", Failure.ABSENT),
        ("find egg", None),
        ("pick up apple", Failure.NOT_VISIBLE),
        ("find egg, pick up egg", Failure.CLOSED),
        ("find egg, open fridge, pick up egg", None),
        (HOLD + "pick up tomato", Failure.HAND_FULL),
        ("find fridge, pick up fridge", Failure.IMPOSSIBLE),
        ("find sink, put down apple", Failure.HAND_EMPTY),
        (HOLD + "put down apple", Failure.NO_PLACE),
        (HOLD + "find fridge, put down apple", Failure.CLOSED),
        (HOLD + "find knife, put down apple", Failure.IMPOSSIBLE),
        (HOLD + "find fridge, open fridge, put down knife", None),
        (HOLD + "find fridge, open fridge, close fridge, put down apple", Failure.NO_PLACE),
        ("open fridge", Failure.NOT_VISIBLE),
        ("find fridge, close fridge", Failure.ALREADY),
        ("find fridge, open fridge, open fridge", Failure.ALREADY),
        ("find faucet, turn off faucet", Failure.ALREADY),
        ("find microwave, turn on microwave, open microwave", Failure.IMPOSSIBLE),
        ("find microwave, open microwave, turn on microwave", Failure.IMPOSSIBLE),
        ("find apple, slice apple", None),
        ("find apple, slice apple, slice apple", Failure.ALREADY),
        (HOLD + "slice apple", Failure.IMPOSSIBLE),
        ("find bowl, pick up bowl, find bowl, put down bowl", Failure.NO_PLACE),
    ],
)
def test_rules(script, failure):
    assert play(script)[0].failure == failure


def test_the_message_names_the_closed_receptacle():
    assert "closed fridge" in play("find egg, pick up egg")[0].message


def test_a_failed_put_drops_the_object():
    _, scene = play(HOLD + "find fridge, put down apple")
    assert (scene.held, scene["Apple|1"].parent) == ("", "")


def test_flags_last_and_do_not_cancel():
    _, scene = play(
        HOLD + "find microwave, open microwave, put down apple, close microwave, turn on microwave,"
        "turn off microwave, open microwave, pick up apple, find fridge, open fridge,"
        "put down apple, close fridge, open fridge, pick up apple, find sink, put down apple,"
        "turn on faucet"
    )
    flagged = {o.type: (o.heated, o.cooled, o.cleaned) for o in scene.objects}
    assert flagged["Apple"] == (True, True, True)
    assert flagged["Egg"] == (False, True, False)
    assert flagged["Tomato"] == (False, False, False)


def test_a_bathtub_cleans_nothing():
    _, scene = play("find faucet, turn on faucet", starter_room("bathroom"))
    assert not scene["Cloth|1"].cleaned


def test_contents_travel_with_their_container():
    _, scene = play(HOLD + "find bowl, put down apple, pick up bowl, find sink, put down bowl")
    assert [holder.type for holder in scene.holders(scene["Apple|1"])] == ["Bowl", "SinkBasin"]
    assert scene["Apple|1"].position == scene["SinkBasin|1"].position


def thing(name, x, parent=""):
    return SceneObject.of_type(name, name[:-1], position=Point(x, 0, 1), parent=parent)


def test_choice_of_instance():
    cabinets = thing("Cabinet1", 2.4), thing("Cabinet2", 2.1)
    room = Scene((*cabinets, thing("Egg1", 2, "Cabinet1"), thing("Egg2", 9), thing("Egg3", 6)))
    assert play("find egg", room)[0].object_id == "Egg3"
    room = Scene((*cabinets, thing("Egg1", 2, "Cabinet1")))
    assert play("find egg, open cabinet", room)[0].object_id == "Cabinet1"
    room = Scene(
        (thing("StoveBurner1", 2), thing("StoveBurner2", 3), thing("Pan1", 2, "StoveBurner1"))
    )
    assert play("find stove burner", room)[0].object_id == "StoveBurner2"
    result, scene = play(
        "find egg, slice egg, pick up egg", Scene((thing("Egg1", 3), thing("Egg2", 3)))
    )
    assert scene[result.object_id].sliced


def test_random_play_repeats_exactly_and_nothing_carries_over():
    room, chance = starter_room("kitchen"), random.Random(0)
    used = EmbeddedSimulator()
    for _ in range(30):
        types = chance.sample(room.types, 4)
        skills = [
            Skill(chance.choice([*Action, Action.FIND]), chance.choice(types)) for _ in range(30)
        ]
        fresh = EmbeddedSimulator()
        for simulator in (used, fresh):
            simulator.reset(room)
        assert [used.execute(s) for s in skills] == [fresh.execute(s) for s in skills]
        assert used.scene == fresh.scene
        assert not any(o.visible and used.scene.enclosure(o) for o in used.scene.objects)
