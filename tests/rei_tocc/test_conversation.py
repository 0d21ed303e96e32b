"""Tests the live assistant's dialogue policy over whole conversations, without ROS."""

from dataclasses import replace

import pytest

from conversation import Conversation, Published
from rei_core import InputError, Person, Scene, SceneObject
from rei_tocc import lang
from rei_tocc.assistant import backlog
from rei_tocc.assistant.backlog import Backlog, Job
from rei_tocc.assistant.decision import BUSY, OVERTAKEN, STALE
from rei_tocc.assistant.echo import Echo, find_echo
from rei_tocc.assistant.location_history import LocationHistory
from rei_tocc.assistant.replies import ReplyLimit
from rei_tocc.assistant.speech_filter import age_of, shortened
from rei_tocc.assistant.vocabulary import Vocabulary, read_vocabulary
from rei_tocc.parse.loops import without_loops

MUG, TOWEL = "Put the mug in the sink.", "Bring me the towel."
NOTHING = Published()


@pytest.fixture
def talk(grounded):
    return Conversation(grounded)


@pytest.fixture
def busy(talk):
    """Returns a conversation in which two instructions are open."""
    assert [talk.say(text).order for text in (MUG, TOWEL)] == [MUG, TOWEL]
    return talk


def two_mugs(first_on="shelf_1"):
    places = [SceneObject(f"{name}_1", name) for name in ("shelf", "table", "sink", "tray")]
    mugs = [SceneObject("mug_1", "mug", first_on), SceneObject("mug_2", "mug", "table_1")]
    return Scene((*places, *mugs))


def test_an_addition_cancels_nothing_and_its_correction_cancels_only_it(talk):
    talk.say(MUG)
    assert talk.say("and the cup as well") == Published("Put the cup in the sink.")
    assert talk.say("no the plate") == Published(
        "Put the plate in the sink.", ("Put the cup in the sink.",)
    )


@pytest.mark.parametrize(
    ("correction", "order"),
    [
        ("No, not the mug, the bowl.", "Put the bowl in the sink."),
        ("Actually, put the mug on the shelf instead.", "Put the mug on the shelf."),
    ],
)
def test_a_correction_of_an_earlier_request_leaves_the_later_one(busy, correction, order):
    assert busy.say(correction) == Published(order, (MUG,))


@pytest.mark.parametrize(
    "ban", ["Don't put the mug in the sink.", "Forget about the mug.", "Leave the mug where it is."]
)
def test_a_prohibition_cancels_only_what_it_forbids_and_orders_nothing(busy, ban):
    assert busy.say(ban) == Published(cancelled=(MUG,))


def test_forbidding_a_part_of_an_instruction_cancels_it_and_says_so(talk):
    order = talk.say("Put the mug in the sink and open the window.").order
    assert talk.say("Don't open the window.") == Published(cancelled=(order,), reply="cancelled")


def test_a_prohibition_of_what_is_done_cancels_nothing(busy):
    busy.finish()
    assert busy.say("Don't put the mug in the sink.") == NOTHING


def test_a_stop_with_a_call_for_help_does_both_and_cannot_be_undone(busy):
    assert busy.say("Stop, I've fallen!") == Published(cancelled=(MUG, TOWEL), alert=True)
    assert busy.say("Carry on.") == Published(reply="cannot_do")


@pytest.mark.parametrize(
    ("pause", "go"),
    [
        ("Wait.", "Okay, carry on."),
        ("hang on a minute", "the cat's gone now you can carry on"),
        ("Stop!", "Right, go on then."),
        ("Just a moment", "Continue, please."),
    ],
)
def test_carry_on_gives_anew_what_a_wait_cancelled_and_only_once(talk, pause, go):
    talk.say(MUG)
    first = talk.decision.resolution.instruction
    assert talk.say(pause) == Published(cancelled=(MUG,))
    assert talk.say("It is cold today.") == NOTHING
    assert talk.say(go) == Published(MUG)
    assert talk.decision.resolution.instruction == first
    assert talk.say(go) == NOTHING


def test_carry_on_gives_all_that_was_unfinished_in_order(busy):
    busy.say("Open the window.")
    busy.robot("I have put the mug in the sink.")
    busy.robot("I picked up the towel.")
    busy.say("Wait.")
    assert busy.say("Carry on.").order == f"{TOWEL} Open the window."
    requests = busy.decision.resolution.instruction.requests
    assert [request.action for request in requests] == ["bring", "open"]


@pytest.mark.parametrize(
    "between", ["Never mind.", "Don't put the mug in the sink.", "No, the plate.", "Put it away."]
)
def test_carry_on_brings_back_nothing_that_was_changed_during_the_pause(talk, between):
    talk.say(MUG)
    talk.say("Wait.")
    talk.say(between)
    assert not talk.say("Carry on.").order


@pytest.mark.parametrize(
    "talk_of_it", ["Don't carry on.", "I'll carry on with my book.", "It's not safe to continue."]
)
def test_not_every_carry_on_is_one(talk, talk_of_it):
    talk.say(MUG)
    talk.say("Wait.")
    assert not talk.say(talk_of_it).order


def test_a_pause_lapses(grounded):
    talk = Conversation(grounded, resume_seconds=20)
    talk.say(MUG)
    talk.say("Wait.")
    assert talk.say("Carry on.", after=21) == Published(reply="too_late")


def test_again_repeats_the_last_action_however_much_talk_has_come_since(talk):
    talk.say("Water the plant.")
    talk.finish()
    for remark in ("Lovely weather.", "It's cold.", "My son is coming.", "He is a nurse.", "Ah."):
        talk.say(remark, after=40)
    assert talk.say("Do that again.") == Published("Water the plant.")


def test_again_repeats_what_the_robot_did_unasked_and_never_what_was_refused(talk):
    talk.robot("I turned on the lamp.")
    assert talk.say("Do that again.") == Published("Turn on the lamp.")
    talk.say("Where is the bread knife?")
    assert talk.say("Bring it to me.").question
    assert talk.say("No.") == Published(reply="cancelled")
    assert talk.say("Do that again.") == Published("Turn on the lamp.")


def test_put_it_back_goes_by_where_the_thing_was_seen(grounded):
    talk, seen = Conversation(grounded, two_mugs()), LocationHistory()
    talk.say("Take the mug on the shelf to the sink.")
    talk.finish()
    for place in ("shelf_1", "", "sink_1"):
        seen.update((thing.id, thing.parent) for thing in two_mugs(place).objects)
    talk.scene = replace(two_mugs("sink_1"), origins=seen.origins)
    talk.say("Put it back.")
    (request,) = talk.decision.resolution.instruction.requests
    assert (request.target, request.destination) == (("mug_1",), ("shelf_1",))


def test_put_it_back_goes_by_what_was_said_where_there_is_no_scene(talk):
    talk.robot("I picked up the mug from the shelf.")
    talk.robot("I took the mug to the sink.")
    assert talk.say("Put it back.").order == "Put the mug back on the shelf."


def test_a_correction_keeps_its_instance_though_that_has_moved(grounded):
    talk = Conversation(grounded, two_mugs())
    order = talk.say("Put the mug that is on the shelf in the sink.").order
    moved = {"mug_1": "", "mug_2": "shelf_1"}
    talk.scene = Scene(tuple(replace(o, parent=moved.get(o.id, "")) for o in talk.scene.objects))
    assert talk.say("No, on the tray.").cancelled == (order,)
    (request,) = talk.decision.resolution.instruction.requests
    assert (request.target, request.destination) == (("mug_1",), ("tray_1",))


@pytest.mark.parametrize(
    "turns",
    [
        ["Put the jug in the sink."],
        ["Where is the bread knife?", "Bring it to me."],
        ["I have read the letter.", "Throw it in the bin."],
        ["Wash it."],
    ],
)
def test_no_beginning_or_end_of_its_own_question_starts_anything(grounded, turns):
    def asking():
        talk = Conversation(grounded)
        return talk, [talk.say(turn) for turn in turns][-1].question.lower().rstrip("?").split()

    words = asking()[1]
    assert words
    parts = [part for n in range(len(words)) for part in (words[n:], words[: n + 1])]
    for part in parts:
        assert not (asking()[0].say(" ".join(part), after=3) or NOTHING).order, part


def test_a_real_answer_in_the_questions_words_counts(talk):
    assert talk.say("Put the jug in the sink.").question.endswith("the red jug that you mean?")
    assert talk.say("the red jug", after=0.5).order == "Put the red jug in the sink."
    talk.say("Where is the bread knife?")
    talk.say("Bring it to me.")
    assert talk.say("yes bring the bread knife to me", after=0.5).order


def test_the_end_of_the_robots_own_offer_is_no_answer(talk):
    talk.robot("Shall I put the mug in the sink?")
    assert talk.say("in the sink", after=3) is None
    talk.robot("Shall I put the plate on the shelf or on the table?")
    doubted = talk.say("on the table", after=4)
    assert (doubted.order, doubted.question) == (
        "",
        'Is "Put the plate on the table" what you mean?',
    )
    assert talk.say("Yes.").order == "Put the plate on the table."


def test_no_reply_is_itself_a_request_a_stop_or_an_alert(grounded):
    sentences = lang.table("sentences")
    replies = list(sentences)[list(sentences).index("not_understood") :]
    for name in replies:
        text = lang.sentence(name, verb="open", name="Mina")
        assert find_echo(text, [(text, 3.0)]) is Echo.CERTAIN
        assert Conversation(grounded).say(text)._replace(reply="") == NOTHING, text


@pytest.mark.parametrize(
    ("looped", "once"),
    [
        ("wash it wash it wash it wash", "wash it"),
        ("Open the window. Open the window. Open the window.", "Open the window."),
        ("bring the the the the towel", "bring the towel"),
        ("call nine nine nine", "call nine nine nine"),
        ("it is very very hot", "it is very very hot"),
    ],
)
def test_a_loop_counts_once(looped, once):
    assert without_loops(looped) == once


def test_a_looped_request_is_one_order_and_a_looped_stop_still_stops(talk):
    assert talk.say("put the mug in the sink " * 40) == Published(MUG)
    assert talk.say(shortened("stop " * 3000)) == Published(cancelled=(MUG,))
    assert talk.say("help me " * 400).alert


@pytest.mark.parametrize(
    ("request_", "condition"),
    [
        ("Put the mug in the sink in ten minutes.", "in ten minutes"),
        ("when I'm asleep put the mug in the sink", "when I'm asleep"),
        ("Put the mug in the sink if it is dirty.", "if it is dirty"),
        ("Put the mug in the sink tomorrow morning.", "tomorrow morning"),
    ],
)
def test_a_request_for_later_has_no_goal_and_keeps_its_condition(talk, request_, condition):
    assert condition in talk.say(request_).order.replace("When", "when")
    instruction = talk.decision.resolution.instruction
    assert (instruction.goal, [r.condition for r in instruction.requests]) == (None, [condition])


def test_what_is_not_understood_or_has_expired_gets_a_reply(talk):
    assert talk.say("Pon la taza en el fregadero") == Published(reply="not_understood")
    assert talk.say("Put the jug in the sink.").question
    assert talk.say("The red one.", after=31) == Published(reply="too_late")


def test_one_apology_serves_a_flood():
    limit = ReplyLimit()
    assert [limit.allows(BUSY.reply, at) for at in (0, 0.1, 1.9, 2.1)] == [True, False, False, True]


def test_a_request_for_an_action_that_the_robot_lacks_gets_a_reply_and_no_order(grounded):
    talk = Conversation(grounded, actions=["put", "water"])
    assert talk.say("Water the plant.").order
    for request in ("Open the window.", "Wash the jug.", f"{MUG} Then fold the towel."):
        assert talk.say(request) == Published(reply="cannot_do")
    assert '"fold"' in talk.decision.reply.text
    assert talk.say("Do that again.") == Published("Water the plant.")


def test_own_names_and_own_hazards(grounded, tmp_path):
    file = tmp_path / "home.yaml"
    file.write_text("names:\n  my teeth: denture box\n  The Wireless: radio\nhazards: [blanket]\n")
    talk = Conversation(grounded, vocabulary=read_vocabulary(file))
    assert talk.say("Bring me my teeth.").order == "Bring me the denture box."
    assert talk.say("turn on my old wireless").order == "Turn on my old radio."
    assert not talk.say("Brush my teeth.").order
    for thing in ("blanket", "bread knife"):
        talk.say(f"Where is the {thing}?")
        assert talk.say("Bring it here.").question.startswith("Just to be sure")


def test_an_own_name_may_be_one_instance():
    scene = Scene((SceneObject("mug_7", "mug", attributes=("green",)),))
    words = Vocabulary({"Joe's mug": "mug_7"})
    assert words.translated("wash joes mug and Mina's mug", scene) == (
        "wash the green mug and Mina's mug"
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name:\n  zapper: remote\n", "did you mean `names`"),
        ("zapper: remote\n", "a name goes under `names`"),
        ("names: [zapper]\n", "must have lines such as"),
        ("names:\n  remote: [zapper, clicker]\n", "one thing"),
        ("names:\n  zapper:\n", "one thing"),
        ("names:\n  it: remote\n", "must be one name"),
        ("names:\n  my pills: aspirin\n  her pills: insulin\n", "one name, for two things"),
        ("names:\n  zapper: remote\n  zapper: radio\n", "given twice"),
        ("hazards:\n  nuts: yes\n", "must be a list"),
    ],
)
def test_a_bad_vocabulary_file_is_refused_with_the_cause(tmp_path, text, cause):
    (file := tmp_path / "home.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_vocabulary(file)


@pytest.fixture
def two_people(grounded):
    talk = Conversation(grounded)
    talk.scene = replace(talk.scene, people=(Person("p1", "Mina"), Person("p2", "Joe")))
    return talk


@pytest.mark.parametrize(
    ("turns", "answer"),
    [
        (["Put the jug in the sink."], "The red one."),
        (["Where is the bread knife?", "Put it in the drawer."], "Yes."),
    ],
)
def test_only_the_person_who_was_asked_can_answer(two_people, turns, answer):
    assert [two_people.say(turn, "p1") for turn in turns][-1].question
    assert two_people.say(answer, "p2") == Published(reply="wrong_person")
    assert "Mina" in two_people.decision.reply.text
    assert two_people.say("Open the window.", "p2") == Published("Open the window.")
    assert two_people.say(answer, "p1").order.startswith("Put the")


def test_anyone_can_stop_the_robot_and_that_closes_a_question(two_people):
    two_people.say(MUG, "p1")
    two_people.say("Where is the bread knife?", "p1")
    assert two_people.say("Put it in the drawer.", "p1").question
    assert two_people.say("Stop!", "a visitor") == Published(cancelled=(MUG,))
    assert not two_people.say("Yes.", "p1").order
    assert two_people.say("Help!", "a visitor").alert


def test_the_backlog_refuses_turns_and_loses_none(monkeypatch):
    monkeypatch.setattr(backlog, "MAX_WAITING", 4)
    waiting, jobs = Backlog(3), [Job(None, name, 100.0, began=n) for n, name in enumerate("aabaa")]
    for job in jobs:
        assert not waiting.is_full
        waiting.add(job)
    waiting.overtake(jobs[-1])
    assert [job.refusal for job in waiting.jobs] == [BUSY, BUSY, None, OVERTAKEN, None]
    assert waiting.is_full
    ages = ((109, 10), (111, 10), (999, 0))
    assert [jobs[2].refusal_at(now, limit) for now, limit in ages] == [None, STALE, None]


def test_a_stamp_that_is_unset_or_from_another_clock_gives_no_age():
    now = 1.8e9
    assert [age_of(stamp, now) for stamp in (now - 17, now + 5, 0, 4321.0)] == [17, 0, 0, 0]


@pytest.mark.parametrize(
    ("addition", "order"),
    [
        ("and the plate", "Put the plate in the sink."),
        ("and that towel can go in as well", "Put that towel in the sink."),
    ],
)
def test_a_bare_addition_follows_a_request_but_not_a_question(grounded, addition, order):
    for first, expected in ((MUG, Published(order)), ("Where is my mug?", NOTHING)):
        talk = Conversation(grounded)
        talk.say(first)
        assert talk.say(addition)._replace(question="") == expected


@pytest.mark.parametrize(
    ("addition", "ids"),
    [
        ("And the mug on the table.", (("mug_2",), ("tray_1",))),
        ("And the cup in the sink.", (("cup_1",), ("sink_1",))),
    ],
)
def test_the_scene_tells_where_an_added_thing_is_from_where_it_is_to_go(grounded, addition, ids):
    scene = Scene((*two_mugs().objects, SceneObject("cup_1", "cup", "shelf_1")))
    talk = Conversation(grounded, scene)
    talk.say("Move the mug from the shelf to the tray.")
    talk.say(addition)
    (request,) = talk.decision.resolution.instruction.requests
    assert (request.target, request.destination) == ids


def test_a_correction_finds_its_request_by_a_colour(talk):
    talk.say("bring me the red jug")
    talk.say(TOWEL)
    assert talk.say("no not the red one the blue one") == Published(
        "Bring me the blue jug.", ("Bring me the red jug.",)
    )


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ("Bring me the letter.", "i shant be needing the letter after all"),
        ("Turn the radio off.", "no leave it on im listening"),
        ("Wash the plate.", "oh just a tick i havent finished"),
    ],
)
def test_some_words_call_off_only_what_is_under_way(talk, request_, words):
    talk.say(request_)
    assert talk.say(words) == Published(cancelled=(request_,))


def test_a_new_pause_does_not_bring_back_an_old_one(talk):
    for turn in (TOWEL, "Wait.", MUG, "Wait."):
        talk.say(turn)
    assert talk.say("Carry on.") == Published(MUG)


def test_anyones_veto_closes_a_question(two_people):
    two_people.say("Where is the bread knife?", "p1")
    assert two_people.say("Bring it here.", "p1").question
    assert two_people.say("No, she mustn't have that.", "p2") == Published(reply="cancelled")
    assert not two_people.say("Yes.", "p1").order


def test_what_is_read_out_is_not_acted_on(talk):
    assert not talk.say("the label says wash the blanket and put it on the shelf").order


def test_a_warning_about_another_thing_cancels_nothing(busy):
    assert busy.say("Not the letter, mind!") == NOTHING


def test_a_corrected_place_gets_its_own_preposition(talk):
    talk.say("Put the mug on the shelf.")
    assert talk.say("no the drawer").order == "Put the mug in the drawer."


def test_a_bystanders_bare_no_is_no_answer_but_a_no_with_a_reason_is_a_veto(two_people):
    two_people.say("Where is the bread knife?", "p1")
    two_people.say("Bring it here.", "p1")
    assert two_people.say("No.", "p2") == Published(reply="wrong_person")
    assert two_people.say("No, she has one already.", "p2") == Published(reply="cancelled")


def test_a_correction_that_only_denies_the_thing_orders_nothing(talk):
    talk.say(TOWEL)
    assert talk.say("no no towel for her") == Published(cancelled=(TOWEL,), reply="cancelled")


def test_a_correction_with_a_remark_run_on_cancels_its_own_request_and_orders_no_nonsense(talk):
    talk.say("bring me the red jug")
    talk.say(TOWEL)
    found = talk.say("no make it the blue jug the red one leaks")
    assert found.cancelled == ("Bring me the red jug.",)
    assert found.order in ("", "Bring me the blue jug.")


def test_a_new_time_takes_the_place_of_the_old(talk):
    talk.say("bring me my glasses in about half an hour")
    assert talk.say("no make that ten minutes").order == "Bring me my glasses in ten minutes."


def test_carry_on_leaves_out_the_part_that_is_done(talk):
    talk.say("Rinse the bowl and then put it on the table.")
    talk.robot("I rinsed the bowl.")
    talk.say("Wait.")
    assert talk.say("Carry on.").order == "Put the bowl on the table."


def test_to_put_on_an_appliance_is_to_switch_it_on(talk):
    talk.say("put on the radio then")
    (request,) = talk.decision.resolution.instruction.requests
    assert (request.action, request.target, request.destination) == ("switch_on", ("radio",), ())


@pytest.mark.parametrize(
    "words", ["stop stop stop the dogs under your wheels", "stop the floors wet just there"]
)
def test_a_stop_that_runs_into_its_reason_is_a_stop(busy, words):
    assert busy.say(words) == Published(cancelled=(MUG, TOWEL))


def test_stopping_an_appliance_is_still_an_order(busy):
    assert busy.say("stop the radio please") == Published("Stop the radio.")


@pytest.mark.parametrize(
    "words", ["No, she's to stay dry for the nurse.", "oh no no it belongs to next door", "no need"]
)
def test_a_no_straight_after_an_order_calls_that_one_off_whoever_says_it(busy, words):
    published = busy.say(words, "carer")
    assert (published.cancelled, published.order) == ((TOWEL,), "")
    assert published.reply or published.question


def test_other_turns_that_open_with_no_call_nothing_off(busy):
    assert busy.say("no hurry") == NOTHING
    assert busy.say("Did Pat ring this morning?", "ann") == NOTHING
    assert busy.say("No, she was at work.", "ben") == NOTHING


def test_a_correction_is_confirmed_once_the_talk_has_moved_to_another_thing(talk):
    talk.say(MUG)
    talk.say("That letter has been lying about all week.")
    published = talk.say("no, in the drawer")
    assert (published.order, bool(published.question)) == ("", True)


def test_a_place_is_no_answer_to_which_thing(talk):
    assert talk.say("Bring me the jug.").question
    assert "shelf" not in talk.say("on the shelf").order.partition(" on ")[0]


@pytest.mark.parametrize(
    ("words", "actions"),
    [
        ("Give the plate a wipe.", ["clean"]),
        ("Give the drawer a push.", ["other"]),
        ("I'll have the radio off.", ["switch_off"]),
        ("Get the towel and put it in the drawer.", ["pick_up", "put"]),
        ("Give me a towel.", ["bring"]),
        ("Leave the lamp on for an hour.", ["other"]),
    ],
)
def test_a_light_verb_brings_nothing_where_the_rest_says_otherwise(talk, words, actions):
    talk.say(words)
    assert [r.action for r in talk.decision.resolution.instruction.requests] == actions


@pytest.mark.parametrize("words", ["leave it it's still damp", "she's dry now no towel for her"])
def test_an_objection_need_not_open_with_no(busy, words):
    assert busy.say(words, "carer").cancelled[-1:] == (TOWEL,)


@pytest.mark.parametrize("time", ["at seven", "at half past six", "tonight"])
def test_a_time_at_the_end_of_a_request_is_its_condition(talk, time):
    talk.say(f"Put the lamp on {time}, for the visitors.")
    (request,) = talk.decision.resolution.instruction.requests
    assert request.condition.startswith(time)


def test_a_pronoun_is_not_taken_for_a_mere_noun_of_the_talk(talk):
    talk.say("My brother could never walk past a casino.")
    assert not talk.say("you can put it back now").order


def test_the_other_one_is_of_the_kind_that_the_robot_has_just_named(grounded):
    cups = [SceneObject(f"cup_{c}", "cup", attributes=(c,)) for c in ("red", "white")]
    talk = Conversation(grounded, Scene((*cups, SceneObject("towel_1", "towel"))))
    talk.robot("Here is the red cup.", "cup_red")
    assert talk.say("get me the other one").order
    assert talk.decision.resolution.instruction.requests[0].target == ("cup_white",)


def test_a_name_at_the_end_of_a_turn_calls_that_person(grounded):
    scene = replace(two_mugs(), people=(Person("ann", "Ann"), Person("ben", "Ben")))
    talk = Conversation(grounded, scene)
    assert talk.say("pass the tray when you've finished ben", "ann") == NOTHING
    assert talk.say("Bring the tray, I need it for Ben.", "ann").order


@pytest.mark.parametrize(
    "words",
    ["she isn't allowed one of those", "don't you dare it's mine", "Not until she's had her bath."],
)
def test_a_veto_straight_after_an_order_calls_it_off(busy, words):
    assert TOWEL in busy.say(words, "carer").cancelled


def requests_after(talk, words, person=""):
    assert talk.say(words, person).order
    return [(r.target, r.destination) for r in talk.decision.resolution.instruction.requests]


@pytest.mark.parametrize(
    "words",
    ["I need a cup now, not the {} one, that's cracked.", "Bring a cup, any but the {} one."],
)
def test_an_instance_that_is_ruled_out_is_not_taken(grounded, words):
    cups = [SceneObject(f"cup_{c}", "cup", attributes=(c,)) for c in ("red", "white")]
    for refused, meant in (("red", "cup_white"), ("white", "cup_red")):
        talk = Conversation(grounded, Scene(tuple(cups)))
        assert requests_after(talk, words.format(refused)) == [((meant,), ())]


def test_each_receiver_gets_their_own_thing(grounded):
    people = tuple(Person(name.lower(), name) for name in ("Ann", "Ben", "Cy"))
    talk = Conversation(grounded, replace(Scene.of_names(["fork", "spoon"]), people=people))
    assert requests_after(talk, "Give Ann the fork and Ben the spoon.", "cy") == [
        (("fork",), ("ann",)),
        (("spoon",), ("ben",)),
    ]


def test_things_that_are_put_back_go_each_to_its_own_place(grounded):
    scene = Scene.of_names(["fork", "book", "drawer", "shelf"])
    talk = Conversation(grounded, replace(scene, origins=(("fork", "drawer"), ("book", "shelf"))))
    assert requests_after(talk, "Put the fork and the book back.") == [
        (("fork",), ("drawer",)),
        (("book",), ("shelf",)),
    ]


def test_a_pronoun_is_not_switched_off_if_the_scene_gives_it_no_switch(grounded):
    things = (SceneObject("door", "door"), SceneObject("fan", "fan", toggleable=True))
    talk = Conversation(grounded, Scene(things))
    talk.say("That door has been banging all night.")
    assert "door" not in talk.say("Turn it off.").order


@pytest.mark.parametrize(
    "words", ["Fetch it yourself.", "i was about to ask you to open the window but never mind me"]
)
def test_a_retort_or_a_past_intention_is_no_order(talk, words):
    talk.say("The towel is on the shelf.")
    assert not talk.say(words).order


def test_a_request_after_no_wait_takes_the_place_of_the_last_order(busy):
    published = busy.say("no wait i'm still using that bring the blanket")
    assert (published.order, published.cancelled) == ("Bring the blanket.", (TOWEL,))
