"""Tests the check of instructions, on model-written outputs that are right or wrong on purpose."""

import pytest

from rei_core import Reference
from rei_tocc.check import FaultKind, find_faults


@pytest.mark.parametrize(
    ("said", "instruction", "kind"),
    [
        ("Stand the jug on the sill.", "Heat the jug and stand it on the sill.", "ADDED"),
        ("Open the side gate.", "Open the garden gate.", "ADDED"),
        ("Fetch my scarf.", "Fetch my scarf from the loft.", "ADDED"),
        ("Water the fern.", "Do not water the fern.", "ADDED"),
        ("Bring me some grapes.", "Bring me 12 grapes.", "ADDED"),
        ("Don't water the fern.", "Water the fern.", "NEGATION"),
        ("On no account open the hatch.", "Open the hatch.", "NEGATION"),
        ("i dont want you to move the urn", "Move the urn.", "NEGATION"),
        ("You mustn't ever light the stove.", "Light the stove.", "NEGATION"),
        ("Dust the shelf but don't move the urn.", "Dust the shelf.", "NEGATION"),
        ("Clear the desk except the laptop.", "Clear the desk.", "NEGATION"),
        ("Close the door without locking it.", "Close the door.", "NEGATION"),
        ("If the soup is cold, bin the soup.", "Bin the soup.", "CONDITION"),
        ("Close the skylight when it rains.", "Close the skylight.", "CONDITION"),
        ("switch off the oven in ten minutes", "Switch off the oven.", "CONDITION"),
        ("Tomorrow, strip the bed.", "Strip the bed.", "CONDITION"),
        ("Boil three eggs.", "Boil eggs.", "NUMBER"),
        ("Set the oven to 180.", "Set the oven.", "NUMBER"),
        ("Bring me the chipped bowl.", "Bring me the bowl.", "MODIFIER"),
        ("Fetch the box under the stairs.", "Fetch the box.", "MODIFIER"),
        ("Open the valve slowly.", "Open the valve.", "MODIFIER"),
        ("Feed the cat and lock the flap.", "Feed the cat.", "CLAUSE"),
        ("Feed the cat. Then lock the flap.", "Lock the flap.", "CLAUSE"),
        (
            "Put the jam on the tray and the tea on the desk.",
            "Put the jam on the tray.",
            "MODIFIER",
        ),
        ("Oil the whatsit.", "Oil the whatsit.", "UNRESOLVED"),
        ("Fill it with tea. Bring it.", "Fill the jug with. Bring the jug.", "UNFINISHED"),
        ("Take those to the porch.", "Take those to the porch.", "UNRESOLVED"),
        ("Dim it to six, no wait, four.", "Dim it to six.", "CORRECTION"),
        ("Shut the door, I mean the hatch.", "Shut the door the hatch.", "CORRECTION"),
        ("Feed the cat. Oh, never mind.", "Feed the cat.", "CORRECTION"),
        ("Put the jam in the", "Put the jam in the.", "UNFINISHED"),
        ("Put the [unk] in the sink.", "Put the in the sink.", "UNFINISHED"),
    ],
)
def test_a_wrong_instruction_fails(said, instruction, kind):
    assert FaultKind[kind] in {fault.kind for fault in find_faults(said, instruction)}


@pytest.mark.parametrize(
    ("said", "instruction"),
    [
        ("Could you feed the cat for me, please?", "Feed the cat."),
        ("If you don't mind, feed the cat.", "Feed the cat."),
        ("Don't forget to feed the cat.", "Feed the cat."),
        ("Why don't you feed the cat when you get a chance?", "Feed the cat."),
        ("I can't bend down, so feed the cat.", "Feed the cat."),
        ("um feed the the cat [BLANK_AUDIO]", "Feed the cat."),
        ("Feed the dog, no sorry, the cat.", "Feed the cat."),
        ("I'll open the tin and wash the dish. Feed the cat.", "Feed the cat."),
        ("Feed the cat so it's quiet when I'm asleep.", "Feed the cat."),
        ("Feed the cat, but first wash the dish.", "Wash the dish, then feed the cat."),
        ("If it rains, close the skylight.", "If it rains, close the skylight."),
    ],
)
def test_cutting_chat_and_what_was_taken_back_passes(said, instruction):
    assert find_faults(said, instruction) == []


def test_a_name_may_replace_only_a_resolved_expression():
    said, instruction = "Put the fizzy stuff in the fridge.", "Put the lemonade in the fridge."
    assert find_faults(said, instruction, [Reference("the fizzy stuff", "lemonade")]) == []
    assert FaultKind.ADDED in {fault.kind for fault in find_faults(said, instruction)}


def test_a_name_does_not_replace_its_number():
    faults = find_faults("Fetch two of them.", "Fetch the pegs.", [Reference("two of them", "peg")])
    assert [fault.kind for fault in faults] == [FaultKind.NUMBER]


def test_words_may_be_carried_over_only_from_the_given_turns():
    said, instruction = "No, the trowel.", "Fetch the trowel."
    assert find_faults(said, instruction, earlier=["Fetch the rake."]) == []
    assert [fault.words for fault in find_faults(said, instruction)] == ["Fetch"]
