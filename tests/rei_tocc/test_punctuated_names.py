"""Tests that the resolver returns an object's name as the scene spells it."""

import pytest

from rei_core import Dialogue, Scene, SceneObject, Speaker, Status, Turn

NAMES = (
    *("mug (chipped)", "remote (TV)", "cup #2", "A/C remote", "M&M's", "pills, morning"),
    *("Dr. Oetker's flour", "50% cream", "in-tray", "=cheap <b>pot</b> & (lid); 50%"),
)


def resolved(grounded, scene, *said):
    *context, pending = (Turn(Speaker.HUMAN, text) for text in said)
    resolution = grounded.resolve(Dialogue(tuple(context), pending), scene)
    assert resolution.status is Status.RESOLVED
    return resolution.instruction


@pytest.mark.parametrize("name", NAMES)
def test_a_name_is_neither_cut_nor_taken_for_its_plain_namesake(grounded, name):
    scene = Scene.of_names(["table", "shelf", "mug", "cup", name])
    request = f"Put the {name} on the shelf."
    for said in ([request], [f"I have just found the {name}.", "Put it on the shelf."]):
        instruction = resolved(grounded, scene, *said)
        assert (instruction.text, instruction.goal.target) == (request, name)
    assert resolved(grounded, scene, "Put the mug on the shelf.").goal.target == "mug"


def test_a_request_that_fits_one_instance_keeps_the_name_whole(grounded):
    things = [SceneObject(c, "mug (tall)", attributes=(c,)) for c in ("red", "blue")]
    scene = Scene((*things, SceneObject("shelf", "shelf")))
    instruction = resolved(grounded, scene, "My red mug (tall) is dry now.", "Put it on the shelf.")
    assert instruction.text == "Put the red mug (tall) on the shelf."
    assert instruction.references[0].object_id == "red"
