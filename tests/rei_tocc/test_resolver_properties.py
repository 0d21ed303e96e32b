"""Tests properties of the grounded resolver on random requests, with fixed seeds."""

import random

import pytest

from rei_core import Dialogue, Scene, SceneObject, Speaker, Status, Turn

THINGS = "colander, hairbrush, watering can, Gran's shawl, blue folder, torch, egg timer".split(
    ", "
)
PLACES = "sideboard, laundry basket, bench, porch shelf, wardrobe".split(", ")
OTHERS = "sieve, comb, scarf, red folder, lantern, stool, cupboard, mug, sink, knife".split(", ")
FORMS = (
    "put {thing} on {place}",
    "take {thing} to {place}",
    "wipe {thing} with a damp rag",
    "weigh {thing}",
    "wrap {thing} in 2 sheets of paper",
    "hide {thing} behind {place}",
    "check {place} for mould",
    "turn {thing} upside down",
)
FORBIDDING = (
    "Don't {}.",
    "Please do not {}.",
    "Never {}.",
    "You mustn't {}.",
    "On no account {}.",
    "I'd rather you didn't {}.",
    "There's no need to {}.",
    "i dont want you to {}",
)
CONDITIONS = ("if the dog barks", "when Ada comes home", "in twenty minutes", "unless it's raining")


def named(name):
    return name if "'" in name else f"the {name}"


def request(rng):
    thing, place = rng.choice(THINGS), rng.choice(PLACES)
    return rng.choice(FORMS).format(thing=named(thing), place=named(place))


def room(rng):
    names = THINGS + PLACES + OTHERS
    return Scene.of_names(rng.sample(names, rng.randrange(len(names))))


def sentence(text):
    return f"{text[0].upper()}{text[1:]}."


@pytest.fixture
def say(grounded):
    def run(text, scene, earlier=()):
        return grounded.resolve(Dialogue(tuple(earlier), Turn(Speaker.HUMAN, text)), scene)

    return run


def order(found):
    return found.instruction.text if found.status is Status.RESOLVED else found.status


def test_an_explicit_request_comes_back_as_said_whatever_the_scene(say):
    rng = random.Random(0)
    for _ in range(80):
        text = request(rng)
        assert order(say(sentence(text), room(rng))) == sentence(text)
        assert order(say(text.lower(), room(rng))).lower() == sentence(text).lower()


def test_earlier_finished_requests_change_nothing(say):
    rng = random.Random(1)
    for _ in range(40):
        earlier, scene = [], room(rng)
        for _ in range(rng.randint(1, 12)):
            earlier.append(Turn(Speaker.HUMAN, sentence(request(rng))))
            earlier += [Turn(Speaker.ROBOT, "Done.")] * rng.randint(0, 1)
        text = rng.choice([sentence(request(rng)), "The bench is wet.", "Stop!", "Thank you."])
        assert order(say(text, scene, earlier)) == order(say(text, scene))


def test_a_negated_request_never_gives_the_positive_order(say):
    rng = random.Random(2)
    for _ in range(120):
        text = rng.choice(FORBIDDING).format(request(rng))
        assert say(text, room(rng)).status in (Status.NO_REQUEST, Status.STOP), text


def test_a_condition_stays_in_the_order_and_marks_the_request(say):
    rng = random.Random(3)
    for _ in range(60):
        said, condition = request(rng), rng.choice(CONDITIONS)
        text = sentence(rng.choice([f"{condition}, {said}", f"{said} {condition}"]))
        found = say(text, room(rng))
        assert (order(found), found.instruction.goal) == (text, None)
        assert [one.condition for one in found.instruction.requests] == [condition]


def test_several_requests_all_survive_in_order(say):
    rng = random.Random(4)
    for _ in range(40):
        parts = list(dict.fromkeys(request(rng) for _ in range(3)))
        text = sentence(", then ".join(parts))
        found = say(text, room(rng))
        assert order(found) == text
        assert [one.text for one in found.instruction.requests] == list(map(sentence, parts))


def test_renaming_ids_or_reordering_objects_changes_nothing(say):
    rng = random.Random(5)
    for _ in range(30):
        names = rng.sample(THINGS + PLACES + OTHERS, 12)
        earlier = [Turn(Speaker.ROBOT, f"I found {named(names[0])} near {named(names[1])}.")]
        text = rng.choice(["Bring it to me.", "Put the other one there.", "Fetch something soft."])
        renamed = [SceneObject(f"x{rng.random()}", name) for name in rng.sample(names, len(names))]
        one, other = (say(text, s, earlier) for s in (Scene.of_names(names), Scene(tuple(renamed))))
        assert (order(one), one.confidence) == (order(other), other.confidence)
        assert (one.question and one.question.text) == (other.question and other.question.text)
