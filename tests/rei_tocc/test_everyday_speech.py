"""Indirect requests, asides and the robot's name, in model-written turns with no ROS."""

import pytest

from conversation import Conversation, Published
from rei_core import Person, Scene, SceneObject
from rei_tocc.assistant.vocabulary import Vocabulary
from rei_tocc.check import FaultKind, find_faults

PORTABLE = "soup,spoon,cup,saucer,book,letter,card,fern,scarf,comb,kettle"
FIXED = "table,shelf,sink,door,window"


def room():
    things = [SceneObject(name, name, pickupable=True) for name in PORTABLE.split(",")]
    things += [SceneObject(name, name) for name in FIXED.split(",")]
    things += [SceneObject(name, name, toggleable=True) for name in ("lamp", "heater", "radio")]
    things += [
        SceneObject(f"{colour} {kind}", kind, pickupable=True, attributes=(colour,))
        for kind in ("towel", "sheet")
        for colour in ("pink", "grey")
    ]
    return Scene(tuple(things), people=(Person("ann", "Ann"), Person("ben", "Ben")))


@pytest.fixture
def talk(grounded):
    return Conversation(grounded, room())


def steps(talk, words):
    assert talk.say(words, "ann").order, talk.decision.resolution
    requests = talk.decision.resolution.instruction.requests
    return [(one.action, *sorted(one.target), *one.destination) for one in requests]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("The lamp can go off now.", [("switch_off", "lamp")]),
        ("I'm ready for my soup.", [("bring", "soup", "ann")]),
        ("Ben would like the book.", [("bring", "book", "ben")]),
        ("I'd like the heater, please.", [("switch_on", "heater")]),
        ("The letter can go on the shelf.", [("put", "letter", "shelf")]),
        ("Put the card out on the table.", [("put", "card", "table")]),
        ("Give the fern some water.", [("other", "fern")]),
        ("Knock the radio off.", [("switch_off", "radio")]),
        ("Have a look for my comb.", [("find", "comb")]),
        ("Go and stand by the door.", [("go", "door")]),
        ("Spoon, please.", [("bring", "spoon", "ann")]),
        ("Bin the card but keep the letter.", [("discard", "card")]),
        ("Put the cup and saucer in the sink.", [("put", "cup", "saucer", "sink")]),
        ("Put the sheets on the shelf.", [("put", "grey sheet", "pink sheet", "shelf")]),
        ("Get the scarf and give it to Ben.", [("pick_up", "scarf"), ("bring", "scarf", "ben")]),
    ],
)
def test_the_structured_request_is_what_was_meant(talk, words, expected):
    assert steps(talk, words) == expected


@pytest.mark.parametrize("words", ["put the lamp on rei", "Rei, put the lamp on.", "robot lamp on"])
def test_the_robots_name_is_no_part_of_an_order(talk, words):
    assert steps(talk, words) == [("switch_on", "lamp")]
    assert talk.orders[0].text.lower() in ("put the lamp on.", "lamp on.")


def test_a_household_can_give_the_robot_another_name(grounded):
    talk = Conversation(grounded, room(), vocabulary=Vocabulary({"Marvin": "robot"}))
    assert talk.say("put the lamp on marvin", "ann") == Published("Put the lamp on.")


def test_a_pronoun_follows_the_remark_before_it_and_not_the_last_errand(talk):
    talk.say("Bring me the book.", "ann")
    talk.finish()
    talk.robot("Here is the book.", "book")
    assert steps(talk, "My soup has gone cold. Warm it up, would you?") == [("heat", "soup")]


def test_an_answer_may_give_a_reason_that_names_the_other_option(talk):
    assert talk.say("Bring me the towel.", "ann").question
    answer = "The grey one, the pink one is still damp."
    assert steps(talk, answer) == [("bring", "grey towel", "ann")]


def test_a_new_place_for_a_thing_replaces_the_order_just_given(talk):
    first = talk.say("Bring me the scarf.", "ann").order
    assert talk.say("Give the scarf to Ben.", "ann").cancelled == (first,)


def test_a_later_step_for_the_same_thing_cancels_nothing(talk):
    talk.say("Bring me the scarf.", "ann")
    later = talk.say("Then give the scarf to Ben.", "ann")
    assert (bool(later.order), later.cancelled) == (True, ())


def test_an_addition_to_a_list_asks_only_for_the_new_thing(talk):
    talk.say("Put the cup and the spoon in the sink.", "ann")
    assert steps(talk, "And the saucer as well.") == [("put", "saucer", "sink")]


def test_an_addition_to_a_finished_order_drops_its_condition(talk):
    talk.say("When they have gone, wipe the table.", "ann")
    talk.finish()
    talk.robot("I have wiped the table.", "table")
    assert talk.say("And the shelf as well.", "ann") == Published("Wipe the shelf.")


def test_a_yes_accepts_an_offer_that_says_your(talk):
    talk.robot("Shall I fetch your scarf?")
    assert talk.say("Yes, please.", "ann").order == "Fetch my scarf."


def test_again_said_to_another_person_repeats_nothing(talk):
    talk.say("Open the window.", "ann")
    assert talk.say("Well done, Ben. Now do that again.", "ann") == Published()


@pytest.mark.parametrize(
    "said",
    [
        "shut the gate the dog is loose",
        "Shut the gate or the hens will get out.",
        "While you're passing, shut the gate.",
        "Shut the gate before it bangs.",
    ],
)
def test_the_check_lets_a_reason_go(said):
    assert find_faults(said, "Shut the gate.") == []


@pytest.mark.parametrize(
    ("said", "kind"),
    [
        ("Shut the gate while I'm out.", FaultKind.CONDITION),
        ("Shut the gate or the hatch.", FaultKind.MODIFIER),
        ("shut the gate no dont its stuck", FaultKind.CORRECTION),
    ],
)
def test_the_check_still_holds_what_looks_like_a_reason(said, kind):
    assert kind in {fault.kind for fault in find_faults(said, "Shut the gate.")}


def test_one_side_of_a_phone_call_about_things_elsewhere_is_not_acted_on(talk):
    call = "Yes, I'm still on the train. Put the pie in the oven, I won't be very much longer."
    assert not talk.say(call, "ann").order


def test_the_end_of_the_robots_report_is_an_echo(talk):
    talk.robot("I have opened the window.")
    assert talk.say("opened the window", after=1.0) is None


def test_a_possessive_that_names_nothing_is_not_ordered(talk):
    assert not talk.say("Bring me mine.", "ann").order


def test_never_mind_stops_even_if_it_runs_into_its_reason(talk):
    first = talk.say("Bring me the book.", "ann").order
    assert talk.say("oh never mind ill read it tomorrow", "ann").cancelled == (first,)
