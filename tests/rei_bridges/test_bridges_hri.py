"""ROS4HRI's voices become turns, and requests become intents. None of this needs ROS."""

import json
import math
import random
from dataclasses import replace

import pytest

from rei_bridges.hri.intents import DEFERRED, UNKNOWN_AGENT, Standard, intents_for
from rei_bridges.hri.outbox import Instruction, Outbox
from rei_bridges.hri.persons import Persons
from rei_bridges.hri.recent import RecentDict
from rei_bridges.hri.voices import Sentence, Voices
from rei_bridges.parameters import HriParameters
from rei_core import ActionRequest, InputError, Person

SETTINGS = HriParameters()
PUT = ActionRequest("put", ("cup_1",), ("sink_1",), text="Put the cup in the sink.")


class Room:
    def __init__(self):
        self.notes, self.sent = [], 0
        self.persons = Persons(SETTINGS.grace_seconds, self.notes.append)
        self.voices = Voices(SETTINGS, self.persons, self.notes.append, self.notes.append)

    def enter(self, person, voice, now):
        self.persons.track([person], now)
        self.persons.set_voice(person, voice, now)
        self.voices.track([voice], now)

    def say(self, voice, text, now):
        self.sent += 1
        self.voices.add(Sentence(voice, text, 0, self.sent), now)
        return self.due(now)

    def due(self, now):
        return [(sentence.text, sentence.person) for sentence in self.voices.due(now)]


@pytest.fixture
def room():
    return Room()


def test_a_final_goes_out_at_once_with_its_person(room):
    room.enter("mina", "v1", 0)
    assert room.say("v1", " ", 0) == []
    assert room.say("v1", " stop ", 0) == [("stop", "mina")]
    assert room.say("v1", "stop", 0) == [("stop", "mina")]
    assert room.due(1) == []


def test_copies_of_a_sentence_count_once(room):
    room.enter("mina", "v1", 0)
    stamped, unstamped = Sentence("v1", "hello", 7, 1), Sentence("v1", "hello", 0, 3)
    for sentence in (stamped, replace(stamped, sent=2), unstamped, unstamped):
        room.voices.add(sentence, 0)
    assert [(one.stamp, one.id) for one in room.voices.due(0)] == [
        (7, stamped.id),
        (0, unstamped.id),
    ]


def test_a_first_sentence_waits_for_its_voice_and_briefly_for_its_person(room):
    assert room.say("v1", "help!", 0) == []
    room.voices.track(["v1"], 1)
    assert room.due(1.1) == []
    room.enter("mina", "v1", 1.2)
    assert room.due(1.2) == [("help!", "mina")]


def test_a_voice_of_nobody_waits_only_while_it_is_new(room):
    room.voices.track(["v1"], 0)
    assert room.say("v1", "help!", 0) == []
    room.voices.track(["v1"], 0.4)
    assert room.due(0.5) == [("help!", "")]
    assert room.say("v1", "stop", 0.6) == [("stop", "")]


def test_a_stop_does_not_overtake_an_order_that_waits_for_its_person(room):
    room.enter("mina", "v1", 0)
    room.voices.track(["v1", "v2"], 9)
    assert room.say("v2", "open the door", 9) == []
    assert room.say("v1", "stop", 9.1) == [("open the door", ""), ("stop", "mina")]


def test_a_last_sentence_keeps_its_person_after_both_are_lost(room):
    room.enter("mina", "v1", 0)
    room.voices.track([], 10)
    room.persons.set_voice("mina", "", 10)
    room.persons.track([], 10)
    room.voices.track([], 12)
    assert room.say("v1", "help!", 14) == [("help!", "mina")]
    assert "v1" in room.voices.wanted(14)
    assert room.voices.wanted(15) == {"anonymous_speaker"}
    assert room.persons.people(15) == ()


def test_a_voice_that_is_never_tracked_is_dropped_and_counted(room):
    assert room.say("radio", "open the door", 0) == []
    assert room.due(5) == []
    room.voices.track(["radio"], 6)
    assert room.due(7) == []
    assert room.notes == ["its voice is not tracked"]


def test_any_sign_of_a_voice_is_reason_to_listen(room):
    room.voices.track(["tracked", "2bad", "no/good"], 0)
    room.voices.note_publishers(["advertised"], 0)
    room.persons.track(["mina", "tom"], 0)
    room.persons.set_voice("mina", "matched", 0)
    room.persons.set_voice("tom", "not valid", 0)
    assert room.voices.wanted(0) == {"anonymous_speaker", "tracked", "advertised", "matched"}
    assert room.notes == ["left out: an id cannot be part of a topic name"] * 2


def test_lists_are_bounded(room):
    for batch in range(5):
        room.persons.track([f"p{batch}_{n}" for n in range(150)], 0)
    assert len(room.persons.ids(0)) == 200
    assert len(room.persons.people(0)) == 100
    assert len(room.notes) == 5 * 50
    recent = RecentDict(2)
    for key in "abac":
        recent[key] = None
    assert list(recent) == ["a", "c"]


def test_a_voice_follows_the_latest_match_and_aliases(room):
    room.enter("stranger", "v1", 0)
    room.persons.track(["stranger", "tom", "mina"], 0)
    room.persons.set_voice("tom", "v1", 1)
    room.persons.set_voice("stranger", "v1", 1)  # A second copy of the old message.
    assert room.persons.owner_of("v1", 1) == "tom"
    room.persons.set_name("tom", " Mina ")
    room.persons.set_alias("tom", "mina")
    assert room.persons.owner_of("v1", 1) == "mina"
    assert room.persons.people(1) == (Person("mina", "Mina"), Person("stranger"))
    room.persons.set_alias("mina", "tom")
    assert room.persons.people(1) == (Person("mina", "Mina"), Person("stranger"))


def test_a_voice_id_that_is_no_topic_name_is_refused():
    with pytest.raises(InputError, match="'23bd5' cannot be part of a topic name"):
        HriParameters(voices=("23bd5",))


def worded(*requests, person="mina"):
    intents = intents_for(requests, "i1", person, 0.9)
    return [(i.name, {k: v for k, v in i.data.items() if k != "other_data"}) for i in intents]


@pytest.mark.parametrize(
    ("request_", "name", "roles"),
    [
        (PUT, Standard.PLACE_OBJECT, {"object": "cup_1", "recipient": "sink_1"}),
        (ActionRequest("go", (), ("hall",)), Standard.MOVE_TO, {"goal": "hall"}),
        (ActionRequest("go", missing=("garden",)), Standard.MOVE_TO, {"goal": "garden"}),
        (ActionRequest("pick_up", ("a",)), Standard.GRAB_OBJECT, {"object": "a"}),
        (
            ActionRequest("bring", ("a",), ("tom",)),
            Standard.BRING_OBJECT,
            {"object": "a", "recipient": "tom"},
        ),
        (
            ActionRequest("bring", ("a",)),
            Standard.BRING_OBJECT,
            {"object": "a", "recipient": UNKNOWN_AGENT},
        ),
        (
            ActionRequest("bring", (), ("mina",), missing=("glasses",)),
            Standard.BRING_OBJECT,
            {"object": "glasses", "recipient": "mina"},
        ),
        (
            ActionRequest("clean", ("a",)),
            Standard.START_ACTIVITY,
            {"object": "clean", "target": "a"},
        ),
    ],
)
def test_requests_take_the_standard_names_and_roles(request_, name, roles):
    assert worded(request_) == [(name, roles)]


@pytest.mark.parametrize(
    "change",
    [
        {"action": "other"},
        {"action": "added_later"},
        {"destination": ()},
        {"destination": ("a", "b")},
        {"missing": ("plate",)},
        {"target": (), "destination": (), "missing": ("cup", "sink")},
        {"action": "bring", "destination": (), "missing": ("Tom",)},
    ],
)
def test_what_the_roles_cannot_say_goes_out_in_words(change):
    assert worded(replace(PUT, **change)) == [(Standard.RAW_USER_INPUT, {"input": PUT.text})]


def test_each_target_has_an_intent_that_says_where_it_came_from():
    request = replace(PUT, target=("a", "b"), source=("shelf",), count=2)
    intents = intents_for([request], "i1", "", math.nan)
    assert [(i.data["object"], i.source, i.confidence) for i in intents] == [
        ("a", UNKNOWN_AGENT, 1.0),
        ("b", UNKNOWN_AGENT, 1.0),
    ]
    other = {"instruction_id": "i1", "text": PUT.text, "source": ["shelf"], "count": 2}
    assert json.loads(json.dumps(intents[0].data))["other_data"] == other


@pytest.mark.parametrize("action", ["put", "bring", "go", "pick_up", "heat", "other"])
def test_a_request_for_later_and_what_follows_it_look_like_nothing_for_now(action):
    request = replace(PUT, action=action)
    now, later, following = worded(request, replace(request, condition="at six"), request)
    assert now[0] in set(Standard)
    then = {"intent": now[0], "data": now[1]}
    assert later == following == (DEFERRED, {"condition": "at six", "then": then})


@pytest.fixture
def drops():
    return []


@pytest.fixture
def outbox(drops):
    return Outbox(SETTINGS, drops.append)


def sent(intents):
    return [intent.data["other_data"]["instruction_id"] for intent in intents]


def test_an_instruction_goes_out_once_with_its_speaker_and_confidence(outbox, drops):
    for _ in range(2):
        outbox.add(Instruction("i1", (PUT,), 100, turn_id="t1"), 0, 100)
    outbox.speakers["t1"], outbox.confidences["i1"] = "mina", 0.8
    assert outbox.due(0.1) == []
    assert [(one.source, one.confidence) for one in outbox.due(0.3)] == [("mina", 0.8)]
    assert outbox.due(1) == []
    assert drops == ["its instruction has been heard before"]


def test_a_cancel_is_the_standard_stop_of_the_current_activity(outbox):
    stop = outbox.cancel("i1", "", 100, "called off", 0)
    assert (stop.name, stop.priority) == (Standard.STOP_ACTIVITY, 255)
    assert stop.data == {"other_data": {"instruction_id": "i1", "reason": "called off"}}


@pytest.mark.parametrize("stamp", [0, 100])
def test_a_cancel_of_everything_covers_its_conversations_earlier_instructions(outbox, stamp):
    outbox.add(Instruction("held", (PUT,), stamp), 0, 100)
    outbox.add(Instruction("elsewhere", (PUT,), stamp, "other"), 0, 100)
    outbox.cancel("", "", 100.1, "", 0.1)
    outbox.add(Instruction("overtaken", (PUT,), stamp), 0.15, 100.2)
    outbox.add(Instruction("new", (PUT,), stamp and 101), 1, 101)
    assert sent(outbox.due(2)) == ["elsewhere", "new"]


def test_a_stop_does_not_outlast_a_clock_that_is_set_back(outbox):
    outbox.cancel("", "", 1e9, "", 0)
    outbox.add(Instruction("i1", (PUT,), 5), 60, 5)
    assert sent(outbox.due(61)) == ["i1"]


def test_a_bridge_that_was_paused_gives_no_stale_intent(outbox, drops):
    outbox.add(Instruction("queued", (PUT,), 100), 0, 117)
    outbox.add(Instruction("held", (PUT,), 117), 0, 117)
    assert outbox.due(17) == []
    assert drops == ["its instruction is too old"] * 2


@pytest.mark.parametrize("seed", range(50))
def test_a_correction_ends_on_the_new_intent_however_the_topics_interleave(outbox, seed):
    rng = random.Random(seed)
    corrected_at = rng.uniform(0, 0.6)
    arrivals = [
        (rng.uniform(0, 0.8), "old"),
        (corrected_at + rng.uniform(0, 0.19), "cancel"),
        (corrected_at + rng.uniform(0, 0.19), "new"),
        *((step / 20, "poll") for step in range(30)),
    ]
    out = []
    for now, event in sorted(arrivals):
        if event == "poll":
            out += sent(outbox.due(now))
        elif event == "cancel":
            out.append(outbox.cancel("old", "", 100, "", now).name)
        else:
            outbox.add(Instruction(event, (PUT,), 100), now, 100)
    assert out in ([Standard.STOP_ACTIVITY, "new"], ["old", Standard.STOP_ACTIVITY, "new"])
