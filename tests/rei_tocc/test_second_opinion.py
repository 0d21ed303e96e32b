"""Tests what the second opinion is asked, what it can change, and what never waits for it."""

import json
import threading

import pytest

from assistant_client import serving
from conversation import THINGS, Conversation
from harness import rei, wait_for, write_episodes
from model_server import ModelServer
from rei_bench.report.run import read_run
from rei_core import Dialogue, InfrastructureError, Scene, SceneObject, Speaker, Turn
from rei_lm import Completion
from rei_tocc import load_grounded

ROOM = Scene.of_names(THINGS.split(","))
VAGUE = "Put the thing I was fretting over in the sink."


class Scripted:
    def __init__(self):
        self.reply, self.asked = "unknown", []

    def generate(self, prompt, max_tokens, stop=(), grammar=""):
        self.asked.append(prompt.messages[-1].content)
        if isinstance(self.reply, Exception):
            raise self.reply
        return Completion(self.reply)


@pytest.fixture(scope="module")
def advised():
    return load_grounded(second_opinion=Scripted())


@pytest.fixture
def model(advised):
    advised.settings.second_opinion.__init__()
    return advised.settings.second_opinion


def resolve(resolver, *texts, scene=ROOM):
    *context, last = (Turn(Speaker.HUMAN, text) for text in texts)
    return resolver.resolve(Dialogue(tuple(context), last), scene)


@pytest.mark.parametrize("reply", ["bowl", " The bowl.", '"Bowl"'])
def test_its_choice_takes_the_place_of_the_doubtful_phrase_only(advised, model, reply):
    model.reply = reply
    found = resolve(advised, "That stain will not come out.", VAGUE)
    assert (found.status, found.instruction.text) == ("resolved", "Put the bowl in the sink.")
    assert found.instruction.requests[0].target == ("bowl",)
    (asked,) = model.asked
    assert all(words in asked for words in ("That stain", "denture box", "fretting over"))


@pytest.mark.parametrize(
    "reply",
    [
        "unknown",
        "",
        "7",
        "elephant",
        "bowl or mug",
        "Turn on the oven.",
        "not the bowl",
        InfrastructureError("no reply"),
    ],
)
def test_anything_but_one_listed_thing_changes_nothing(advised, grounded, model, reply):
    model.reply = reply
    assert resolve(advised, VAGUE) == resolve(grounded, VAGUE)
    assert model.asked


@pytest.mark.parametrize(
    "text",
    [
        "Put the mug in the sink.",
        "Open the back door.",
        "Lovely weather.",
        "Stop!",
        "I've slipped and I can't get off the floor.",
        "Don't touch that thing.",
    ],
)
def test_only_doubts_reach_it(advised, model, text):
    resolve(advised, text)
    assert model.asked == []


def test_it_cannot_swap_a_named_thing_or_pick_among_equals_with_nothing_to_go_by(advised, model):
    mugs = [SceneObject(f"mug_{n}", "mug", attributes=(c,)) for n, c in enumerate(("red", "blue"))]
    scene = Scene((*mugs, SceneObject("cup", "cup"), SceneObject("sink", "sink")))
    talk = ("My eyes are the colour of the sky.", "Put the mug in the sink.")
    for model.reply, turns in (("mug_1", talk[1:]), ("cup", talk), ("mug", talk)):
        assert resolve(advised, *turns, scene=scene).status == "clarify"
    model.reply = "mug_1"
    assert resolve(advised, *talk, scene=scene).instruction.text == "Put the blue mug in the sink."


def test_its_choice_of_a_hazard_is_confirmed_and_later_turns_build_on_its_choice(advised, model):
    model.reply, talk = "bread knife", Conversation(advised)
    assert talk.say(VAGUE).question.startswith("Just to be sure")
    model.reply, talk = "bowl", Conversation(advised)
    order = talk.say(VAGUE).order
    model.reply = "plate"
    corrected = talk.say("No, on the shelf.")
    assert (corrected.order, corrected.cancelled) == ("Put the bowl on the shelf.", (order,))


def about_a_phrase(body):
    return "Phrase:" in body["messages"][-1]["content"]


def test_rei_resolve_asks_a_server_and_asks_the_person_when_that_is_too_slow():
    release = threading.Event()

    def reply(body):
        if "slowly" in body["messages"][-1]["content"]:
            release.wait(60)
        return "Answer: bowl" if about_a_phrase(body) else "Hello."

    server = ModelServer(reply)
    lines = (
        {"objects": THINGS.split(","), "turns": [{"speaker": "human", "text": text}]}
        for text in (VAGUE, VAGUE.replace("sink", "sink slowly"))
    )
    options = ("--second-opinion", server.url, "--second-opinion-seconds", 3)
    result = rei("resolve", "-", *options, input="\n".join(map(json.dumps, lines)))
    release.set()
    server.close()
    answers = [json.loads(line) for line in result.stdout.splitlines()]
    assert [answer["status"] for answer in answers] == ["resolved", "clarify"], result.stderr


def test_a_stop_or_an_alert_never_waits_for_it(tmp_path):
    release, waiting = threading.Event(), []

    def reply(body):
        if about_a_phrase(body):
            waiting.append(body)
            release.wait(120)
        return "bowl" if about_a_phrase(body) else "Hello."

    server = ModelServer(reply)
    (settings := tmp_path / "settings.yaml").write_text(
        "/**/tocc:\n  ros__parameters:\n    second_opinion_seconds: 600\n    max_turn_age: 0\n"
    )
    options = ("--objects", THINGS, "--second-opinion", server.url, "--params-file", settings)
    with serving(tmp_path / "log", *options) as robot:
        robot.await_state()
        urgent = {"I've slipped and I can't get off the floor.": "alert", "Stop!": "stop"}
        for count, (text, status) in enumerate(urgent.items()):
            robot.say(VAGUE, wait=False, conversation=status)
            wait_for(lambda: len(waiting) > count)  # noqa: B023
            assert robot.say(text, conversation=status).status == status
        release.set()
        assert robot.say(VAGUE, conversation="calm").status == "resolved"
        assert robot.texts("resolved_instruction", 1) == ["Put the bowl in the sink."]
    server.close()


def test_an_assistant_whose_server_is_down_starts_and_asks_the_person(tmp_path):
    (server := ModelServer()).close()
    with serving(tmp_path / "log", "--objects", THINGS, "--second-opinion", server.url) as robot:
        robot.await_state()
        assert robot.say(VAGUE).status == "clarify"
        wait_for(lambda: "no second opinion" in robot.diagnostics["tocc"].message)


def test_a_run_records_its_calls_and_nonsense_changes_no_outcome(tmp_path):
    server, reports = ModelServer(lambda body: "Colourless green ideas."), []
    data = write_episodes(
        tmp_path / "data.jsonl", "Put it on the shelf.", "Move that to the shelf."
    )
    for name, more in (("plain", ()), ("advised", ("--second-opinion", server.url))):
        options = ("--dataset", data, "--concurrency", 2, "--out", tmp_path / name)
        result = rei("eval", *options, *more)
        assert result.returncode == 0, result.stderr
        reports.append(read_run(tmp_path / name).rows)
    server.close()
    plain, advised = ({e.episode: (e.instruction, e.verdict) for e in run} for run in reports)
    assert plain == advised
    asked = sum(about_a_phrase(body) for _, body in server.requests)
    assert sum(episode.calls for episode in reports[1]) == asked > 0
    assert f"second opinion: {server.url}" in result.stdout


@pytest.mark.parametrize("command", ["serve", "eval"])
def test_a_method_that_would_ignore_it_refuses(command):
    result = rei(command, "--method", "tocc", "--second-opinion", "some/model")
    assert (result.returncode, "is for the grounded method" in result.stderr) == (2, True)
