"""Tests which object, person or place is chosen, through the format of `rei resolve`."""

import copy
import io
import json
import math
import random

import pytest

from rei_tocc.lines.answers import answer_lines


def thing(object_id, x, y, z, parent=None, *attributes):
    kind = object_id.rpartition("_")[0] or object_id
    found = {"id": object_id, "type": kind, "position": [x, y, z], "attributes": list(attributes)}
    return found | ({"parent": parent} if parent else {})


ROOM = {
    "objects": [
        thing("table", 2, 0, 0.7),
        thing("sink", 1, 3, 0.9),
        thing("stool", 1, -2.5, 0.4),
        thing("shelf_low", 4, 1, 0.8),
        thing("shelf_high", 4, 1, 1.7),
        thing("jug_red", 2, 0.6, 0.8, "table", "red"),
        thing("jug_blue", 2, -0.6, 0.8, "table", "blue"),
        thing("jug_white", 4, 1, 1.8, "shelf_high", "white"),
        thing("teapot", 2.1, -0.8, 0.8, "table"),
        thing("saucer", 2.05, 0.55, 0.75, "table"),
        *(thing(f"fork_{n}", 1.7, 0.3 - 0.2 * n, 0.75, "table") for n in range(4)),
    ],
    "people": [
        {"id": "p1", "name": "Ines", "position": [0, 0, 1.6], "facing": [1, 0]},
        {"id": "p2", "name": "Grandpa", "position": [0, -2, 1.2], "facing": [0, 1]},
    ],
}


def said(text, at=None):
    turn = {"speaker": "human", "person": "p1", "text": text}
    return turn | ({"pointing": {"from": [0, 0, 1.4], "toward": at}} if at else {})


def told(text, *objects):
    return {"speaker": "robot", "text": text, "objects": list(objects)}


@pytest.fixture
def ask(grounded):
    def run(*turns, room=ROOM):
        turns = [said(turn) if isinstance(turn, str) else turn for turn in turns]
        (answer,) = answer_lines(io.BytesIO(json.dumps(room | {"turns": turns}).encode()), grounded)
        return json.loads(json.dumps(answer))

    return run


def steps(answer):
    return [
        " ".join([r["action"], *sorted(r["target"]), *r["destination"]]) for r in answer["requests"]
    ]


CASES = [
    (["Rinse the scarlet jug."], ["clean jug_red"]),
    (["Rinse the jug on the shelf."], ["clean jug_white"]),
    (["Rinse the jug next to the teapot."], ["clean jug_blue"]),
    (["Rinse the left jug on the table."], ["clean jug_red"]),
    (["Pick up the second fork from the right."], ["pick_up fork_2"]),
    (["Put the teapot on the top shelf."], ["put teapot shelf_high"]),
    (["Take the saucer to Grandpa."], ["bring saucer p2"]),
    (["Grandpa wants the teapot. Give it to him."], ["bring teapot p2"]),
    (["Bring the teapot here."], ["bring teapot p1"]),
    (["Go to the sink."], ["go sink"]),
    (["Put all the jugs except the white one in the sink."], ["put jug_blue jug_red sink"]),
    (["Rinse every jug except the one on the shelf."], ["clean jug_blue jug_red"]),
    (["Bring the red jug over here."], ["bring jug_red p1"]),
    (["Rinse the saucer and then bring it to me."], ["clean saucer", "bring saucer p1"]),
    (["Rinse the teapot after you've cleaned the sink."], ["clean sink", "clean teapot"]),
    (["Rinse the red jug.", "No, the blue one."], ["clean jug_blue"]),
    (["Rinse the red jug.", "Now put it on the stool."], ["put jug_red stool"]),
    ([said("Rinse that jug.", [1.0, 0.3, 1.1])], ["clean jug_red"]),
    ([said("Put the teapot over there.", [0.5, -1.25, 0.9])], ["put teapot stool"]),
    (
        [
            told("I washed a jug.", "jug_blue"),
            told("I moved a jug.", "jug_white"),
            "Put the one you washed on the stool.",
        ],
        ["put jug_blue stool"],
    ),
    (
        [told("I took the teapot from the stool.", "teapot"), "Put it back."],
        ["put teapot stool"],
    ),
]


@pytest.mark.parametrize(("turns", "expected"), CASES, ids=lambda value: str(value[-1])[:40])
def test_cues_single_an_instance_out(ask, turns, expected):
    assert steps(ask(*turns)) == expected


def test_the_text_names_the_instance_and_the_person(ask):
    answer = ask(told("I found a jug.", "jug_red"), "wash that one and bring it here")
    assert [r["text"] for r in answer["requests"]] == [
        "Wash the red jug.",
        "Bring the red jug to Ines.",
    ]


def test_where_any_one_will_do_it_does_not_ask(ask):
    for text in ("Bring me a fork.", "Bring me one of the jugs."):
        (request,) = ask(text)["requests"]
        assert len(request["target"]) == 1


@pytest.mark.parametrize(
    ("reply", "meant"),
    [
        ("The blue one.", "jug_blue"),
        ("The one on the shelf.", "jug_white"),
        (said("That one.", [1.0, 0.3, 1.1]), "jug_red"),
        ("The third.", None),
    ],
)
def test_a_question_tells_instances_apart_and_any_cue_answers_it(ask, reply, meant):
    asked = ask("Rinse the jug.")
    assert sorted(asked["candidates"]) == ["jug_blue", "jug_red", "jug_white"]
    assert all(f"the {colour} jug" in asked["question"] for colour in ("red", "blue", "white"))
    answer = ask("Rinse the jug.", told(asked["question"]), reply)
    assert steps(answer) == [f"clean {meant or asked['candidates'][2]}"]


def test_a_colour_that_perception_contradicts_is_asked_about(ask):
    room = ROOM | {"objects": [o for o in ROOM["objects"] if o["id"] in ("table", "jug_blue")]}
    assert ask("Rinse the green jug.", room=room)["question"] == "Do you mean the blue jug?"
    assert steps(ask("Rinse the green teapot.")) == ["clean teapot"]


@pytest.mark.parametrize("gone", [["red"], ["red", "white"], ["red", "white", "blue"]], ids=str)
def test_an_answer_never_orders_a_thing_that_has_gone(ask, gone):
    left = [o for o in ROOM["objects"] if o["id"].removeprefix("jug_") not in gone]
    asked = told("Do you mean the red jug, the blue jug or the white jug?")
    for reply in ("The first.", "The red one."):
        answer = ask("Rinse the jug.", asked, reply, room=ROOM | {"objects": left})
        assert answer["status"] != "resolved"


def test_it_asks_where_the_robots_left_is_not_the_speakers(ask):
    text = "Rinse the left jug on the table."
    beside, opposite = ({"position": [x, 0.3, 0], "facing": [2 - x, 0]} for x in (0, 3.5))
    assert steps(ask(text, room=ROOM | {"robot": beside})) == ["clean jug_red"]
    asked = ask(text, room=ROOM | {"robot": opposite})
    assert sorted(asked["candidates"]) == ["jug_blue", "jug_red"]


def test_what_is_said_to_someone_else_is_no_order(ask):
    assert ask("Grandpa, could you rinse the teapot?")["status"] == "no_request"


def moved(record, rng):
    """Returns the same record in another coordinate frame, with other ids and in another order."""
    record, angle = copy.deepcopy(record), rng.uniform(0, math.tau)
    shift = [rng.uniform(-20, 20) for _ in range(3)]
    ids = {one["id"]: f"n{rng.random()}" for one in (*record["objects"], *record["people"])}

    def turned(x, y):
        return [
            x * math.cos(angle) - y * math.sin(angle),
            x * math.sin(angle) + y * math.cos(angle),
        ]

    def placed(x, y, z):
        return [a + b for a, b in zip([*turned(x, y), z], shift, strict=True)]

    for one in (*record["objects"], *record["people"], *record["turns"]):
        one |= {key: ids[one[key]] for key in ("id", "parent", "person") if key in one}
        one |= {"position": placed(*one["position"])} if "position" in one else {}
        one |= {"facing": turned(*one["facing"])} if "facing" in one else {}
        one |= {"objects": [ids[i] for i in one["objects"]]} if "objects" in one else {}
        for end in one.get("pointing", ()):
            one["pointing"][end] = placed(*one["pointing"][end])
    rng.shuffle(record["objects"])
    rng.shuffle(record["people"])
    return record, {new: old for old, new in ids.items()}


def test_renaming_reordering_moving_and_turning_change_no_answer(ask):
    rng = random.Random(0)
    for turns in [*(turns for turns, _ in CASES), ["Rinse the jug."], ["Bring me a fork."]] * 2:
        turns = [said(turn) if isinstance(turn, str) else turn for turn in turns]
        record, old_ids = moved(ROOM | {"turns": turns}, rng)
        answer = json.dumps(ask(*record["turns"], room=record))
        for new, old in old_ids.items():
            answer = answer.replace(f'"{new}"', f'"{old}"')
        assert json.loads(answer) == ask(*turns)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"objects": [thing("jug", 0, 0, 0)] * 2}, "an id is given twice: 'jug'"),
        ({"objects": [thing("jug", 0, 0, 0, "tray")]}, "a parent is missing: 'tray'"),
        ({"objects": [thing("a", 0, 0, 0, "b"), thing("b", 0, 0, 0, "a")]}, "parent is circular"),
        ({"objects": [thing("jug", 0, math.nan, 0)]}, "of 'jug' must be three finite numbers"),
        ({"objects": [thing("jug", 0, "1", 0)]}, "must be three finite numbers"),
        ({"objects": [{"id": "jug"}]}, "object 1 needs an `id` and a `type`"),
        ({"people": []}, "turn 1: a person is unknown: 'p1'"),
        ({"people": [{"id": "p1", "facing": [0, 0]}]}, "a facing has no length"),
        ({}, "turn 1: a pointing ray has no length"),
    ],
)
def test_bad_input_is_named(ask, change, cause):
    answer = ask(said("Rinse that.", None if change else [0, 0, 1.4]), room=ROOM | change)
    assert (answer["status"], cause in answer["error"]) == ("error", True), answer["error"]
