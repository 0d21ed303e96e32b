"""One errand after another with a robot that reports back, in model-written turns with no ROS."""

from dataclasses import replace

import pytest

from conversation import Conversation, Published
from rei_core import Person, Scene, SceneObject
from rei_tocc.lang.idioms import in_idioms
from rei_tocc.session.session import Session

PORTABLE = "soup,spoon,cup,book,letter,fern,ivy,scarf,glasses,towel,newspaper,photo"
FIXED = "table,shelf,sink,bin,door,window,curtains"


def room():
    things = [SceneObject(name, name, "table", pickupable=True) for name in PORTABLE.split(",")]
    things += [SceneObject(name, name) for name in FIXED.split(",")]
    things += [SceneObject(name, name, toggleable=True) for name in ("lamp", "fan", "radio")]
    things += [SceneObject(f"pear {n}", "pear", pickupable=True) for n in (1, 2)]
    things += [
        SceneObject(f"{colour} blanket", "blanket", pickupable=True, attributes=(colour,))
        for colour in ("pink", "cream")
    ]
    return Scene(tuple(things), people=(Person("ann", "Ann"), Person("ben", "Ben")))


@pytest.fixture
def talk(grounded):
    return Conversation(grounded, room())


def steps(talk, words, person="ann"):
    assert talk.say(words, person).order, talk.decision.resolution
    requests = talk.decision.resolution.instruction.requests
    return [(one.action, *sorted(one.target), *one.destination) for one in requests]


def errand(talk, words, report, *handled):
    assert talk.say(words, "ann").order
    talk.finish()
    talk.robot(report, *handled)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("Crack the window, would you?", [("open", "window")]),
        ("Draw the curtains.", [("close", "curtains")]),
        ("The table could do with a wipe.", [("clean", "table")]),
        ("Whack the towel in the sink.", [("put", "towel", "sink")]),
        ("Pass me the spoon there.", [("bring", "spoon", "ann")]),
        ("Fetch the scarf for ben.", [("bring", "scarf", "ben")]),
        ("The cup in the sink, please.", [("put", "cup", "sink")]),
        (
            "Turn the fan off and put the radio on instead.",
            [("switch_off", "fan"), ("switch_on", "radio")],
        ),
    ],
)
def test_the_action_is_what_is_wanted_whatever_the_verb(talk, words, expected):
    assert steps(talk, words) == expected


@pytest.mark.parametrize("words", ["Leave the lamp on.", "No thanks, keep the window shut."])
def test_leaving_a_thing_as_it_is_orders_nothing(talk, words):
    assert talk.say(words, "ann") == Published()


def test_leaving_a_thing_on_for_a_time_delays_the_next_step(talk):
    assert steps(talk, "Leave the fan on for ten minutes and then turn it off.") == [
        ("switch_off", "fan")
    ]
    assert "ten minutes" in talk.decision.resolution.instruction.requests[0].condition


@pytest.mark.parametrize(
    "words",
    [
        "Get the door.",
        "Do something about the curtains.",
        "Put the cup where the spoon was.",
        "I could murder a whisky.",
        "Bring me the towel. No, I can reach it.",
    ],
)
def test_what_a_robot_could_not_act_on_gives_no_order(talk, words):
    assert not talk.say(words, "ann").order


def test_a_move_with_no_place_is_completed_by_the_answer(talk):
    assert talk.say("Move the book.", "ann").question == "Where should it go?"
    assert steps(talk, "On the shelf.") == [("put", "book", "shelf")]


@pytest.mark.parametrize(
    ("offer", "thing"),
    [("Shall I bring you the soup, Ben?", "soup"), ("Would you like the newspaper?", "newspaper")],
)
def test_an_offer_goes_to_whoever_accepts_it(talk, offer, thing):
    talk.robot(offer)
    assert steps(talk, "Yes, please.", "ben") == [("bring", thing, "ben")]


def test_a_hint_gets_a_question_and_a_yes_gets_the_thing(talk):
    hinted = talk.say("I can't read without my glasses.", "ann")
    assert (hinted.order, "glasses" in hinted.question) == ("", True)
    assert steps(talk, "Yes, please.") == [("bring", "glasses", "ann")]


@pytest.mark.parametrize("words", ["Take one to Ben as well.", "And one for Ben."])
def test_a_second_person_gets_a_second_pear(talk, words):
    ((_, given, _),) = steps(talk, "Bring me a pear.")
    talk.finish()
    talk.robot("Here is a pear.", given)
    (other,) = {"pear 1", "pear 2"} - {given}
    assert steps(talk, words) == [("bring", other, "ben")]


@pytest.mark.parametrize(
    ("first", "words", "expected"),
    [
        ("Take the soup to Ann.", "Sorry, I meant Ben.", ("bring", "soup", "ben")),
        ("Bring me the book.", "not to me to ben", ("bring", "book", "ben")),
        ("Wash the cup.", "No, do the spoon instead.", ("clean", "spoon")),
        ("Bring me the book and the scarf.", "No, just the scarf.", ("bring", "scarf", "ann")),
        ("Bring me the pink blanket.", "No, the cream.", ("bring", "cream blanket", "ann")),
        ("Throw the letter away.", "Give the letter to Ben.", ("bring", "letter", "ben")),
        ("Turn the fan off at six.", "Actually, do it now.", ("switch_off", "fan")),
        ("Turn the fan off at six.", "Turn the fan off now.", ("switch_off", "fan")),
    ],
)
def test_a_second_thought_takes_the_place_of_the_open_order(talk, first, words, expected):
    if talk.say(first, "ann").question:
        talk.say("Yes.", "ann")
    assert len(talk.orders) == 1
    assert steps(talk, words) == [expected]
    assert [one.condition for (order,) in [talk.orders] for one in order.instruction.requests] == [
        ""
    ]


def test_do_stands_for_the_last_action(talk):
    errand(talk, "Water the fern.", "I have watered the fern.", "fern")
    assert talk.say("Do the ivy next.", "ann").order == "Water the ivy."


def test_a_repeat_does_not_wait_for_a_time_that_has_passed(talk):
    errand(talk, "After lunch, wipe the table.", "I have wiped the table.", "table")
    assert talk.say("Do that again.", "ann").order == "Wipe the table."


def test_the_end_of_its_own_report_is_an_echo(talk):
    errand(talk, "Shut the window.", "I have shut the window.", "window")
    assert talk.say("shut the window", after=1) is None
    assert talk.say("shut the window", "ann", after=20).order


@pytest.mark.parametrize("words", ["I'd like the radio on.", "Put the radio on."])
def test_a_corrected_particle_changes_the_action(talk, words):
    assert steps(talk, words) == [("switch_on", "radio")]
    assert steps(talk, "Sorry, I meant off.") == [("switch_off", "radio")]


def test_a_bit_louder_is_about_what_was_just_switched_on(talk):
    errand(talk, "Put the radio on.", "The radio is on.", "radio")
    assert steps(talk, "A bit louder, please.") == [("other", "radio")]


def test_a_thing_asked_for_after_another_was_warmed_is_not_warmed(talk):
    errand(talk, "Warm the soup.", "I have warmed the soup.", "soup")
    assert "Warm" not in talk.say("And a spoon, please.", "ann").order


def test_a_pronoun_goes_on_from_what_the_last_pronoun_meant(talk):
    errand(talk, "Bring me the scarf.", "Here is the scarf.", "scarf")
    errand(talk, "I've lost my book. Find it, please.", "It is on the shelf.")
    assert steps(talk, "Well, bring it here.") == [("bring", "book", "ann")]


def test_only_what_has_moved_is_put_back_unasked(talk):
    errand(talk, "Bring me the photo.", "Here is the photo.", "photo")
    talk.scene = replace(talk.scene, origins=(("photo", "shelf"),))
    talk.say("He gave me that scarf the same summer.", "ann")
    assert "scarf" not in talk.say("You can put it back now.", "ann").order


def test_the_noun_of_an_idiom_is_not_what_it_means(talk):
    assert in_idioms("he is a wet blanket today".split()) >= {3, 4}
    assert not in_idioms("the blanket is wet".split())
    talk.say("I love this book.", "ann")
    assert "blanket" not in talk.say("Ben is a wet blanket. Put it on the shelf.", "ann").order


def test_a_new_request_does_not_work_out_the_finished_ones_again(talk, monkeypatch):
    for thing in PORTABLE.split(","):
        errand(talk, f"Put the {thing} on the shelf.", f"The {thing} is on the shelf.", thing)
    read, interpret = [], Session._interpret
    monkeypatch.setattr(Session, "_interpret", lambda s, n: read.append(n) or interpret(s, n))
    assert steps(talk, "Open the window.") == [("open", "window")]
    assert len(read) == 1
