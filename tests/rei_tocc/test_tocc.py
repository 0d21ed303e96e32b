"""Tests the dialogue memory and the paper's rewriting resolver."""

import pytest

from rei_core import Dialogue, NoAnswerError, Speaker, Turn
from rei_tocc import Memory, Settings, resolver_class
from scripted import ScriptedModel

DIALOGUE = Dialogue((Turn(Speaker.ROBOT, "I heated\nthe potato."),), Turn(Speaker.HUMAN, "Bin it."))


def test_the_rewrite_is_kept_past_its_first_full_stop():
    model = ScriptedModel(reply=' "Take the potato. Put it in the bin." ')
    assert (
        resolver_class("tocc")(Settings(model)).resolve(DIALOGUE).instruction.text
        == "Take the potato. Put it in the bin."
    )
    question = model.prompts[0].messages[-1].content
    assert "Robot: I heated the potato.\nRequest:\nHuman: Bin it." in question


@pytest.mark.parametrize("model", [ScriptedModel(reply=" ..."), ScriptedModel(truncated=True)])
def test_an_unusable_rewrite_is_the_methods_own_failure(model):
    with pytest.raises(NoAnswerError):
        resolver_class("tocc")(Settings(model)).resolve(DIALOGUE)


def test_memory_is_bounded_and_keeps_conversations_apart():
    memory = Memory(max_turns=2, max_conversations=2)
    for conversation, turn in ["a1", "b1", "a2", "a3", "c1"]:
        memory.add(conversation, turn)
    assert [memory.turns(name) for name in "abc"] == [("2", "3"), (), ("1",)]
    memory.load("a", [])
    assert (memory.turns("a"), memory.revision) == ((), 6)


def test_memory_forgets_what_is_old():
    now = [0]
    memory = Memory(max_age=10, clock=lambda: now[0])
    for now[0], turn in [(0, "old"), (6, "new")]:
        memory.add("a", turn)
    now[0] = 12
    assert (memory.turns("a"), memory.expire(), memory.expire()) == (("new",), ["a"], [])
    now[0] = 20
    assert (memory.expire(), memory.conversations) == (["a"], [])
