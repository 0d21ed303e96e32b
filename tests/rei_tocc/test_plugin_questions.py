"""Tests that the live assistant gives a plug-in resolver the answers to its questions."""

import pytest

from conversation import Conversation, Published
from rei_core import ActionRequest, Instruction, Question, Resolution, Status
from rei_tocc import Resolver, Settings, load_grounded

REQUEST, QUESTION = "Put the dirty one in the sink.", "Which one: plate or bread knife?"
ASKS = Resolution(Status.CLARIFY, None, Question(QUESTION, ("plate", "bread knife")))
PLATE = "Put the plate in the sink."


class Scripted(Resolver):
    """Gives the next of its results, whatever was said, and keeps the dialogues that it got."""

    def __init__(self, results):
        super().__init__(Settings())
        self.results, self.dialogues = list(results), []

    def resolve(self, dialogue, scene=None):
        self.dialogues.append([turn.text for turn in dialogue.turns])
        return self.results.pop(0)


def resolved(text, **fields):
    return Resolution(Status.RESOLVED, Instruction(text, **fields))


@pytest.fixture(scope="module")
def gate():
    """The grounded resolver, with the settings that it has in front of a plug-in."""
    return load_grounded(0)


@pytest.fixture
def asked(gate):
    """Returns a function that has a plug-in ask Ann a question, and scripts its later results."""

    def ask(*results, **settings):
        plugin = Scripted([ASKS, *results])
        talk = Conversation(gate, rewriter=plugin, **settings)
        assert talk.say(REQUEST, "ann") == Published(question=QUESTION)
        return talk, plugin

    return ask


@pytest.mark.parametrize("answer", ["plate", "The plate.", "the first one", "yes"])
def test_an_answer_reaches_the_plug_in_and_starts_its_instruction(asked, answer):
    talk, plugin = asked(resolved(PLATE))
    assert talk.say(answer, "ann", after=12) == Published(PLATE)
    assert plugin.dialogues[1] == [REQUEST, QUESTION, answer]


def test_the_plug_in_may_ask_again(asked):
    again = Resolution(Status.CLARIFY, None, Question("Is it the bowl, then?"))
    talk, _ = asked(again, resolved("Put the bowl in the sink."))
    assert talk.say("None of them.", "ann") == Published(question=again.question.text)
    assert talk.say("yes", "ann") == Published("Put the bowl in the sink.")


@pytest.mark.parametrize(
    "chat", ["Lovely weather today.", "The plate is dirty.", "What time is it?", "neither", "no"]
)
def test_what_may_be_no_answer_starts_nothing_unless_it_is_confirmed(asked, chat):
    talk, _ = asked(resolved(PLATE))
    published = talk.say(chat, "ann")
    assert not published.order and "plate in the sink" in published.question
    assert talk.say("yes", "ann") == Published(PLATE)


def test_a_question_closes_when_it_is_answered(asked):
    talk, plugin = asked(Resolution(Status.NO_REQUEST))
    assert [talk.say(text, "ann") for text in ("Lovely weather.", "plate")] == [Published()] * 2
    assert len(plugin.dialogues) == 2


@pytest.mark.parametrize("answer", ["plate", "The plate.", "yes"])
def test_an_answer_from_someone_else_or_too_late_does_not_reach_the_plug_in(asked, answer):
    for person, after in (("bob", 12), ("ann", 60)):
        talk, plugin = asked(resolved(PLATE))
        assert not talk.say(answer, person, after).order
        assert len(plugin.dialogues) == 1


def test_the_question_stays_open_while_someone_else_talks(asked):
    talk, _ = asked(resolved(PLATE))
    assert talk.say("Lovely weather today.", "bob") == Published()
    assert talk.say("plate", "ann") == Published(PLATE)


@pytest.mark.parametrize(("text", "status"), [("Stop!", Status.STOP), ("Help!", Status.ALERT)])
def test_a_stop_or_an_alert_bypasses_the_plug_in_and_closes_its_question(asked, text, status):
    talk, plugin = asked(resolved(PLATE))
    talk.say(text, "ann")
    assert talk.decision.resolution.status is status
    assert talk.say("plate", "ann") == Published()
    assert len(plugin.dialogues) == 1


def test_a_hazard_that_the_person_did_not_name_is_confirmed(asked):
    knife = "Put the bread knife in the sink."
    published = asked(resolved(knife))[0].say("the second one", "ann")
    assert not published.order and "bread knife" in published.question
    assert asked(resolved(knife))[0].say("The bread knife.", "ann", after=12) == Published(knife)


def test_an_echo_of_the_question_starts_nothing(asked):
    talk, plugin = asked(resolved(PLATE))
    assert talk.say(QUESTION, "ann", after=1) is None
    assert len(plugin.dialogues) == 1
    talk, _ = asked(resolved(PLATE))
    published = talk.say("bread knife", "ann", after=1)
    assert not published.order and published.question


def test_an_answer_cannot_bring_in_an_action_that_the_robot_lacks(asked):
    talk, plugin = asked(resolved(PLATE), actions=["put"])
    assert talk.say("Open the window.", "ann") == Published(reply="cannot_do")
    assert len(plugin.dialogues) == 1
    talk, _ = asked(resolved("Open it.", requests=(ActionRequest("open"),)), actions=["put"])
    assert talk.say("plate", "ann") == Published(reply="cannot_do")


def test_a_correction_cancels_the_instruction_that_an_answer_started(asked):
    bowl = "Put the bowl in the sink."
    talk, _ = asked(resolved(PLATE), resolved(bowl))
    assert talk.say("plate", "ann") == Published(PLATE)
    assert talk.say("No, I meant the bowl.", "ann") == Published(bowl, (PLATE,))


@pytest.mark.parametrize("objection", ["No!", "No, the bowl.", "Don't put it in the sink."])
def test_an_objection_cancels_the_instruction_that_an_answer_started(asked, objection):
    talk, _ = asked(resolved(PLATE), resolved("Put the bowl in the sink."))
    assert talk.say("plate", "ann") == Published(PLATE)
    assert talk.say(objection, "ann").cancelled == (PLATE,)


def test_the_grounded_resolvers_question_is_not_the_plug_ins(gate):
    plugin = Scripted([resolved(PLATE)])
    talk = Conversation(gate, rewriter=plugin)
    assert talk.say("And the mug too.").question
    assert not talk.say("Lovely weather today.").order
    assert plugin.dialogues == []
