"""Tests the shipped resolver on model-written dialogues, and some of its parts on their own."""

import json
import random
import subprocess
import sys

import pytest
from conftest import DATA

from rei_core import Dialogue, Goal, InputError, Scene, SceneObject, Speaker, Status, TaskType, Turn
from rei_core.mentions.finder import Match, find_mentions
from rei_core.mentions.transcript import Transcript, stem
from rei_data import load_dataset
from rei_tocc import lang
from rei_tocc.defaults import SHIPPED
from rei_tocc.parse.words import split_words, text_of

KITCHEN = "potato, plate, sink, fridge, microwave, drawer, spoon, ladle, pill organiser, shelf"
MUGS = "blue mug, green mug, striped mug, sink, tray"


def turns_of(talk):
    """Splits a dialogue into turns at each //. A turn that starts with R: is the robot's."""
    texts = [text.strip() for text in talk.split("//")]
    speakers = (Speaker.ROBOT if text.startswith("R:") else Speaker.HUMAN for text in texts)
    return [Turn(s, text.removeprefix("R:")) for s, text in zip(speakers, texts, strict=True)]


@pytest.fixture
def resolve(grounded):
    def run(talk, objects=KITCHEN):
        *context, pending = turns_of(talk)
        things = tuple(SceneObject(name, name) for name in objects.split(", ") if name)
        return grounded.resolve(Dialogue(tuple(context), pending), Scene(things))

    return run


@pytest.mark.parametrize(
    ("talk", "text"),
    [
        (
            "R: I heated the potato. // Put the heated one in the sink.",
            "Put the potato in the sink.",
        ),
        (
            "Lovely day. Could you put the spoon in the drawer, please?",
            "Put the spoon in the drawer.",
        ),
        (
            "Where is my pill organiser? // R: On the shelf. // Give it to my sister.",
            "Give the pill organiser to my sister.",
        ),
        (
            "That plate is an heirloom. // Rinse it, but don't put it in the microwave.",
            "Rinse the plate, but don't put the plate in the microwave.",
        ),
        ("R: There are five spoons. // Bring me three of them.", "Bring me three of the spoons."),
        (
            "R: The drawer is empty now. // Then put the ladle there.",
            "Then put the ladle in the drawer.",
        ),
        (
            "Put the spoon in the drawer. // R: On my way. // Sorry, I meant the ladle.",
            "Put the ladle in the drawer.",
        ),
        ("Put the stapler on the shelf.", "Put the stapler on the shelf."),
    ],
)
def test_the_request_keeps_its_words_but_for_the_vague_ones(resolve, talk, text):
    resolution = resolve(talk)
    assert resolution.status is Status.RESOLVED
    assert resolution.instruction.text.lower() == text.lower().removeprefix("then ")


def test_references_and_goals(resolve):
    instruction = resolve("I bought a potato. // Heat it and put it on the shelf.").instruction
    assert instruction.goal == Goal(TaskType.HEAT, "potato", "shelf")
    assert ("it", "potato") in {(r.expression, r.referent) for r in instruction.references}


@pytest.mark.parametrize(
    "talk",
    [
        "If it sprouts, put the potato in the sink.",
        "Put the potato in the sink and open the fridge.",
        "Put the spoon and the ladle in the drawer.",
        "Open the fridge.",
        "Put the stapler on the shelf.",
    ],
)
def test_what_is_no_household_task_has_no_goal(resolve, talk):
    assert resolve(talk).instruction.goal is None


def test_a_clear_request_keeps_its_objects(resolve):
    chance, scene = random.Random(0), load_dataset().tasks[2].scene
    things = [o.type for o in scene.objects if o.pickupable]
    places = [o.type for o in scene.objects if o.receptacle and not o.pickupable]
    for _ in range(30):
        thing, place = chance.choice(things), chance.choice(places)
        resolution = resolve(f"Put the {thing} in the {place}.", ", ".join(scene.types))
        assert resolution.status is Status.RESOLVED
        assert [r.referent for r in resolution.instruction.references] == [thing, place]


@pytest.mark.parametrize("pronoun", ["it", "that", "them", "that one"])
@pytest.mark.parametrize("request_", ["Put {} in the sink", "put {} on the shelf.", "Wash {}."])
def test_a_pronoun_with_nothing_before_it_is_asked_about(resolve, request_, pronoun):
    found = resolve(request_.format(pronoun))
    assert found.status is Status.CLARIFY


@pytest.mark.parametrize(
    "text", ["Pon la cuchara en el cajón", "Leg das bitte in die sink", "把盘子放进水槽", "qzx vrr"]
)
def test_what_is_not_english_is_no_request(resolve, text):
    found = resolve(f"R: I found the plate. // {text}")
    assert (found.status, found.detail) == (Status.NO_REQUEST, "it does not read as English")


def test_a_question_that_had_to_be_repeated(resolve):
    asked = "R: The ladle or the spoon?"
    talk = f"Put it in the drawer. // {asked} // Pardon? // {asked} // The spoon."
    assert resolve(talk).instruction.text == "Put the spoon in the drawer."


def test_with_no_scene_the_dialogue_names_the_things(resolve):
    resolution = resolve("R: I found your accordion. // Good, put it in the wardrobe.", "")
    assert resolution.instruction.text == "Put the accordion in the wardrobe."
    assert resolve("Bring it here.", "").status is Status.CLARIFY


@pytest.mark.parametrize(
    ("talk", "status"),
    [
        ("What a lovely morning.", Status.NO_REQUEST),
        ("Put the plate in the sink. // R: Done. // Thank you, that's all.", Status.NO_REQUEST),
        ("Put the plate in the sink. // Don't stop.", Status.NO_REQUEST),
        ("?!", Status.NO_REQUEST),
        ("That plate is an heirloom. // Don't put it in the microwave.", Status.NO_REQUEST),
        ("Put the plate in the microwave. // Don't put it in the microwave.", Status.STOP),
        ("Put the plate in the sink, oh, never mind.", Status.STOP),
        ("I'll put the plate in the sink myself.", Status.NO_REQUEST),
        ("My sister told me to put the plate in the sink.", Status.NO_REQUEST),
        ("Did you put the plate in the sink?", Status.NO_REQUEST),
        ("The drawer is jammed.", Status.NO_REQUEST),
        ("[BLANK_AUDIO]", Status.NO_REQUEST),
        ("Thanks for watching, and don't forget to subscribe!", Status.NO_REQUEST),
        ("\u00a1Socorro!", Status.ALERT),
        ("\u52a9\u3051\u3066", Status.ALERT),
        ("Put the plate in the sink. // No, stop, leave it.", Status.STOP),
        ("Please help, I slipped and my hip hurts.", Status.ALERT),
    ],
)
def test_turns_that_request_nothing(resolve, talk, status):
    resolution = resolve(talk)
    assert (resolution.status, resolution.instruction) == (status, None)


def test_it_asks_and_understands_the_answer(resolve):
    request = "Put the mug in the sink."
    question = resolve(request, MUGS).question
    assert sorted(question.options) == ["blue mug", "green mug", "striped mug"]

    def meant(answer):
        resolution = resolve(f"{request} // R: {question.text} // {answer}", MUGS)
        assert resolution.status is Status.RESOLVED
        return resolution.instruction.goal.target

    assert meant("The second.") == question.options[1]
    assert meant("no, the blue one") == "blue mug"
    assert meant("Not the blue one, not the green one.") == "striped mug"
    assert resolve(f"{request} // R: {question.text} // Stop!", MUGS).status is Status.STOP


def test_it_gives_up_after_two_questions(resolve):
    talk, statuses = "Put that in the drawer.", []
    for _ in range(3):
        statuses.append((found := resolve(talk)).status)
        talk += f" // R: {found.question and found.question.text} // No."
    assert statuses == [Status.CLARIFY, Status.CLARIFY, Status.NO_REQUEST]


def test_the_options_of_an_old_question_are_not_the_topic(resolve):
    asked = "Fetch that. // R: Do you mean the ladle, the plate or the spoon? // The first."
    found = resolve(f"{asked} // Now put it in the sink.")
    assert found.instruction.goal == Goal(TaskType.PLACE, "ladle", "sink")


def test_a_name_that_is_not_on_offer_is_kept_once_similar_objects_are_refused(resolve):
    request, things = "Put the computer on the shelf.", "laptop, plate, shelf"
    found = resolve(f"{request} // R: Do you mean the laptop? // No.", things)
    assert found.instruction.text == request


def test_a_referent_far_back_among_many_things(resolve):
    talk = "Have you seen the harmonica? // " + "R: The weather is fine. // So it is. // " * 30
    objects = ", ".join(["harmonica", "shelf", *(f"part {n}" for n in range(500))])
    resolution = resolve(talk := talk + "Put the musical instrument on the shelf.", objects)
    if question := resolution.question:
        assert question.options == ("harmonica",)
        resolution = resolve(f"{talk} // R: {question.text} // Yes.", objects)
    assert resolution.instruction.goal == Goal(TaskType.PLACE, "harmonica", "shelf")


def test_limits(resolve):
    for talk, words in [("x" * 4001, "4000"), ("a // " * 100 + "a", "100"), ("a, " * 300, "500")]:
        with pytest.raises(InputError, match=f"the limit is {words}"):
            resolve(talk)


def test_any_text_gets_an_answer(resolve):
    chance = random.Random(0)
    words = [*"put it the in on and there not mug's , . - ' first of".split(), "\u200b", "é", "🙂"]
    words += ["plate", "sink", "//", "// R:", "Do you mean the plate or the sink?", "水"]
    for _ in range(60):
        talk = (
            " ".join(chance.choices(words, k=chance.randint(1, 20)))
            + " // put "
            + chance.choice(words[:18])
        )
        resolution = resolve(talk, chance.choice([KITCHEN, "", "sink"]))
        assert 0 <= resolution.confidence <= 1.0001


def test_it_solves_most_starter_episodes(grounded):
    episodes = load_dataset().episodes(["standard-explicit", "noised-mixed"])
    found = [grounded.resolve(e.dialogue, e.task.scene).instruction for e in episodes]
    assert sum(i.goal == e.task.goal for i, e in zip(found, episodes, strict=True) if i) >= 18


def test_everyday_dialogues(grounded):
    if not (DATA / "everyday.jsonl").exists():
        pytest.skip("needs everyday.jsonl, which is not part of the repository")
    cases = [json.loads(line) for line in (DATA / "everyday.jsonl").read_text().splitlines()]
    right = 0
    for case in cases:
        *context, pending = (Turn(Speaker(t["speaker"]), t["text"]) for t in case["turns"])
        scene = Scene(tuple(SceneObject(name, name) for name in case["objects"]))
        resolution, expected = (
            grounded.resolve(Dialogue(tuple(context), pending), scene),
            case["expect"],
        )
        text = resolution.instruction.text.lower() if resolution.instruction else ""
        named = all(name in text for name in expected.get("referents", ()))
        right += resolution.status == expected["status"] and named
    assert right >= 0.7 * len(cases)


def test_the_weights_stay_small():
    assert sum(path.stat().st_size for path in SHIPPED.glob("*.*")) <= 40_000_000


@pytest.mark.parametrize("stem", [stem, lang.noun_stem])
def test_plurals_share_a_stem(stem):
    pairs = "knife knives, shelf shelves, potato potatoes, box boxes, "
    pairs += "glass glasses, key keys, berry berries, shoe shoes, cd cds"
    assert all(stem(a) == stem(b) for a, b in map(str.split, pairs.split(", ")))


def test_mentions():
    names = ["pizza box", "box", "CounterTop", "Sofa", "Mug", "walking frame"]
    said = turns_of("Ask Mug Hero: is the pizza box on the counter-top, couch or frame?")
    found = find_mentions(Transcript(said), names)
    assert [(names[m.thing], m.match, m.proper) for m in found] == [
        ("Mug", Match.NAME, True),
        ("pizza box", Match.NAME, False),
        ("CounterTop", Match.NAME, False),
        ("Sofa", Match.SYNONYM, False),
        ("walking frame", Match.HEAD, False),
    ]


@pytest.mark.parametrize(
    ("reply", "meant"),
    [
        ("The last one, please.", "green mug"),
        ("green", "green mug"),
        ("Not the first.", "green mug"),
        ("None of them.", None),
        ("No, the striped mug.", "striped mug"),
        ("Never mind the blue one.", None),
    ],
)
def test_answers_to_a_question_in_the_robots_own_words(resolve, reply, meant):
    asked = "Get my mug. // R: Do you mean the blue mug or the green mug?"
    found = resolve(f"{asked} // {reply}", f"{MUGS}, tin mug")
    given = found.instruction.text if found.status is Status.RESOLVED else None
    assert given == (meant and f"Get my {meant}.")


@pytest.mark.parametrize(
    ("talk", "text", "corrects"),
    [
        ("Put the spoon in the drawer. // No, on the shelf.", "Put the spoon on the shelf.", 1),
        ("Put the spoon in the drawer. // And the ladle too.", "Put the ladle in the drawer.", 0),
        ("Peel the potato. // R: On my way. // No, wash it instead.", "Wash the potato.", 2),
        ("Bring me two spoons. // Make that three.", "Bring me three spoons.", 1),
        (
            "Dry the plate with the towel. // No, use the napkin.",
            "Dry the plate with the napkin.",
            1,
        ),
        (
            "R: Shall I dry the plate? // Yes, and rinse the spoon.",
            "Dry the plate and rinse the spoon.",
            0,
        ),
        (
            "Put the potato in the fridge and then take it back out.",
            "Put the potato in the fridge and then take the potato back out.",
            0,
        ),
        ("R: Shall I dry the plate and rinse the spoon? // Just the spoon.", "Rinse the spoon.", 0),
        ("Put the plate in the drawer, sorry, the sink.", "Put the plate in the sink.", 0),
        ("Put the spoon, no sorry, the ladle in the sink.", "Put the ladle in the sink.", 0),
        ("R: Shall I bring you the ladle? // Yes, please.", "Bring me the ladle.", 0),
        ("Dry the plate, but first rinse it.", "Rinse the plate, then dry the plate.", 0),
        ("um put put the uh spoon in the sink [cough]", "Put the spoon in the sink.", 0),
        ("Put the spoon in the refrigerator.", "Put the spoon in the fridge.", 0),
    ],
)
def test_repairs_and_follow_ups(resolve, talk, text, corrects):
    found = resolve(talk)
    assert (found.status, found.instruction.text, found.corrects) == ("resolved", text, corrects)


@pytest.mark.parametrize(
    "talk",
    [
        "I like that shelf. // Put the spoon over there.",
        "Open, er, shut the drawer.",
        "Dry the plate. // R: Done. Which spoon shall I bring you? // The big one.",
    ],
)
def test_what_the_words_do_not_settle_is_no_order(resolve, talk):
    assert resolve(talk).status is not Status.RESOLVED


def test_a_pronoun_may_mean_what_the_scene_lacks(resolve):
    assert resolve("i need my thimble find it please").instruction.text == "Find the thimble."


def test_a_thing_that_the_scene_lacks_is_flagged_and_never_swapped(resolve):
    things = "garden gate, shelf"
    for talk in ("Open the side gate.", "Shut the side gate. // R: Done. // Open it."):
        instruction = resolve(talk, things).instruction
        assert instruction.text == "Open the side gate."
        assert [(r.referent, r.in_scene) for r in instruction.references] == [("side gate", False)]


def test_a_turn_can_be_both_a_stop_and_a_call_for_help(resolve):
    both, alone = resolve("Stop, I've fallen!"), resolve("I've fallen!")
    assert (both.status, both.stop, alone.status, alone.stop) == ("alert", True, "alert", False)


@pytest.mark.parametrize(
    ("transcript", "clean"),
    [
        ("Um, b-bring the the t-shirt [unk]", "bring the t-shirt"),
        ("can you, can you re-read it (coughs)", "can you re-read it"),
        ("cut 5 mm off, er, at 7:30", "cut 5 mm off at 7:30"),
        ("dial two two one", "dial two two one"),
    ],
)
def test_cleaning(transcript, clean):
    assert text_of(split_words(transcript)) == clean


def test_resolving_imports_no_torch():
    code = "import sys, rei_tocc; rei_tocc.load_grounded(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "onnxruntime" in loaded
    assert {"torch", "transformers"}.isdisjoint(loaded)
