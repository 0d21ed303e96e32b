"""Tests the sentences in which the robot describes its own steps."""

from harness import skill
from rei_core import SkillResult
from rei_tocc.assistant import Narrator


def test_each_step_is_described_with_the_objects_that_it_handled():
    steps = [
        ("put down book", "I put down the book.", ()),
        ("slice apple", "I sliced the apple.", ("apple",)),
        ("turn on faucet", "", ()),
        ("pick up mug", "I picked up the mug.", ("mug",)),
        ("find microwave", "", ()),
        ("put down mug", "I took the mug to the microwave.", ("mug", "microwave")),
        ("turn on microwave", "I heated the mug.", ("mug",)),
        ("turn on television", "I turned on the television.", ("television",)),
    ]
    narrator = Narrator()
    for text, sentence, handled in steps:
        object_id = {"put down book": "", "put down mug": "microwave"}.get(text, text.split()[-1])
        assert narrator.narrate(SkillResult(skill(text), object_id=object_id)) == sentence
        assert narrator.handled == handled
