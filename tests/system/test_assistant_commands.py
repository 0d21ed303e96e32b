"""`rei chat`, `rei doctor`, and the assistant's plain parts."""

import os
import re

import pytest

from harness import ROOT, rei
from model_server import ModelServer
from rei_core import Instruction, Reference
from rei_tocc.assistant.echo import is_echo
from rei_tocc.assistant.hazards import default_hazards, guesses, is_hazardous
from rei_tocc.phrases import fixed_phrase_kind


def test_the_readmes_transcript_is_real_and_needs_no_network(grounded):
    shown = "".join(re.findall(r"```\n(you: .*?)```", (ROOT / "README.md").read_text(), re.S))
    typed = "".join(re.findall(r"^you: (.*\n)", shown, re.M))
    hub = ModelServer()
    result = rei("chat", input=typed, env={**os.environ, "HF_ENDPOINT": hub.url})
    hub.close()
    assert (result.returncode, hub.fetched) == (0, []), result.stderr
    assert shown in result.stdout


def test_the_doctor_checks_each_part_and_says_how_to_mend_it(tmp_path, grounded):
    result = rei("doctor", "--dataset", tmp_path / "nothing")
    states = dict(re.findall(r"^(\S+) +(\w+)", result.stdout, re.M))
    assert (result.returncode, states.pop("data"), states.pop("model")) == (1, "FAILED", "absent")
    assert [states[part] for part in ("ROS", "DDS", "resolver", "simulator")] == ["ok"] * 4
    assert "rei data check" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("serve --method magic", "unknown resolver 'magic'"),
        ("serve --namespace 9", "namespace must look like"),
        ("serve --params-file nowhere", "cannot read nowhere"),
        ("chat --room attic", "unknown room 'attic'"),
        ("chat --method tocc --planner symbolic", "needs a structured goal"),
    ],
)
def test_bad_options(arguments, words):
    result = rei(*arguments.split())
    assert (result.returncode, words in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("No, no, STOP it please!", "stop"),
        ("Actually never mind, thanks", "stop"),
        ("Stop the microwave.", ""),
        ("Don't stop", "go on"),
        ("Don't! Stop!", "stop"),
        ("Please don't stop.", "go on"),
        ("I\u2019ve fallen and I can't get up", "alert"),
        ("I've fallen behind with the ironing.", ""),
        ("Help me fold the towels.", ""),
        ("Yes, go ahead.", "yes"),
        ("Yes, but the other one.", ""),
        ("No thanks", "no"),
        ("Thanks.", ""),
        ("stop " * 500 + "x", ""),
    ],
    ids=lambda value: value[:30],
)
def test_plain_phrases(text, kind):
    assert fixed_phrase_kind(text) == kind


def test_an_answer_or_a_stop_is_no_echo():
    question = "Do you mean the blue mug or the red mug?"
    assert is_echo("do you mean the blue mug or the red mug", [question])
    assert not is_echo("the blue mug", [question])
    assert not is_echo("stop right there", ["Stop right there."])


def test_only_a_guess_in_a_hazardous_request_is_confirmed():
    pills = Instruction("Bring the sleeping pills.", (Reference("the pills", "sleeping pills"),))
    assert is_hazardous(pills, default_hazards())
    assert not is_hazardous(Instruction("Put the binder on the pillow."), default_hazards())
    assert guesses(pills, "Bring the pills.") == ["sleeping pills"]
    assert guesses(pills, "Bring my sleeping pills.") == []
