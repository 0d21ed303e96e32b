"""Detections become a scene. None of this needs ROS."""

import math
import random
from collections import Counter
from dataclasses import replace

import pytest

from rei_bridges.detections.box import Box
from rei_bridges.detections.builder import SceneBuilder
from rei_bridges.detections.parsing import Detection, Hypothesis
from rei_bridges.parameters import DetectionParameters
from rei_core import InputError, Point, Scene
from rei_core.domain.validation import sanitize_scene

CUP_SIZE = (0.08, 0.08, 0.1)


def seen(kind, at, size=CUP_SIZE, id="", turn=(0, 0, 0, 1), score=0.9, also=(), frame="map"):
    hypotheses = (Hypothesis(kind, score), *(Hypothesis(*other) for other in also))
    return Detection(hypotheses, Box(Point(*at), size, turn), frame, id)


def yaw(degrees):
    return (0, 0, math.sin(math.radians(degrees / 2)), math.cos(math.radians(degrees / 2)))


def shaken(detection, rng, metres=0.015):
    centre = Point(*(part + rng.uniform(-metres, metres) for part in detection.box.centre))
    return replace(detection, box=replace(detection.box, centre=centre))


TABLE = seen("table", (2, 0, 0.375), (1.2, 0.8, 0.75))
SHELF = seen("shelf", (0, 2, 1.2), (0.9, 0.3, 0.04))
CUP = seen("cup", (2.2, 0.1, 0.8))


class Camera:
    """Shows messages to a builder at 10 Hz, and keeps the scenes that come of them."""

    def __init__(self, **settings):
        self.counts, self.now, self.scenes = Counter(), 0.0, [Scene()]
        self.builder = SceneBuilder(
            DetectionParameters(**settings), lambda what: self.counts.update([what]), self.now
        )

    def show(self, *detections, times=2):
        for _ in range(times):
            self.now += 0.1
            self.builder.observe(detections, self.now)
            self.look()
        return self.scenes[-1]

    def wait(self, seconds):
        self.now += seconds
        self.builder.age(self.now)
        return self.look()

    def look(self):
        if (scene := self.builder.changed_scene()) is not None:
            self.scenes.append(scene)
        return self.scenes[-1]


def holders(scene):
    return {o.type: scene[o.parent].type if o.parent else "" for o in scene.objects}


def ids(scene):
    return {thing.id for thing in scene.objects}


@pytest.mark.parametrize("seed", range(10))
def test_jitter_reordering_misses_and_flicker_publish_nothing(seed):
    rng, camera = random.Random(seed), Camera()
    things = [TABLE, *(seen("cup", (1.7 + 0.12 * n, 0, 0.8)) for n in range(5))]
    first = camera.show(*things)
    for _ in range(200):
        shown = [shaken(thing, rng) for thing in things if rng.random() > 0.2]
        shown = [
            replace(one, hypotheses=(Hypothesis("bowl", 0.8),)) if rng.random() < 0.2 else one
            for one in shown
        ]
        camera.show(*rng.sample(shown, len(shown)), times=1)
    assert len(first.objects) == 6
    assert camera.scenes == [Scene(), first]


def test_ids_do_not_shift_along_a_row_as_the_head_turns():
    camera, row = Camera(), [seen("cup", (0.1 * n, 0, 1)) for n in range(6)]
    before, after = camera.show(*row[:5]), camera.show(*row[1:])
    assert len(after.objects) == 6
    assert all(after[thing.id] == thing for thing in before.objects)


def test_a_cupboard_does_not_take_its_neighbours_id():
    camera = Camera()
    for x in (0, 0.6):
        scene = camera.show(seen("cupboard", (x, 0, 1), (0.6, 0.6, 2)))
    assert [thing.position.x for thing in scene.objects] == [0, 0.6]


def test_a_carried_thing_keeps_its_id_and_is_published_as_it_moves():
    camera = Camera()
    (cup,) = camera.show(seen("cup", (0, 0, 1))).objects
    for step in range(1, 21):
        camera.show(seen("cup", (0.05 * step, 0, 1)), times=1)
    (moved,) = camera.show(seen("cup", (1, 0, 1)), times=10).objects
    assert moved.id == cup.id
    assert moved.position.x == pytest.approx(1, abs=0.06)


def test_the_detectors_ids_are_kept_and_followed():
    camera, there = Camera(), (0.2, 2, 1.27)
    camera.show(TABLE, SHELF, replace(CUP, id="a"))
    scene = camera.show(TABLE, SHELF, seen("cup", there, id="a"), times=1)
    assert (scene["a"].position, scene[scene["a"].parent].type) == (there, "shelf")
    assert camera.show(TABLE, SHELF, seen("cup", there, id="lost and found")) == scene


def test_an_id_that_is_reused_or_given_twice_joins_nothing():
    camera = Camera()
    camera.show(replace(CUP, id="1"))
    twins = [seen("fork", (x, 5, 1), id="2") for x in (0, 1)]
    scene = camera.show(seen("book", (5, 5, 1), id="1"), *twins)
    assert (scene["1"].type, scene["1"].position) == ("cup", CUP.box.centre)
    assert len(ids(scene)) == 4


def test_ids_that_are_indices_can_be_ignored():
    camera = Camera(use_ids=False)
    scene = camera.show(seen("cup", (0, 0, 1), id="0"), seen("cup", (1, 0, 1), id="1"))
    assert camera.show(seen("cup", (1, 0, 1), id="0"), seen("cup", (0, 0, 1), id="1")) == scene


def test_a_passing_false_detection_stays_out():
    camera = Camera()
    for _ in range(3):
        camera.show(CUP, times=1)
        camera.show(times=5)
    assert camera.scenes == [Scene()]


def test_a_lasting_change_of_class_is_taken_up():
    camera = Camera()
    (cup,) = camera.show(CUP).objects
    assert camera.show(seen("mug", CUP.box.centre), times=10).objects == (replace(cup, type="mug"),)


def test_a_thing_swapped_while_out_of_view_does_not_inherit_the_id():
    camera = Camera()
    (cup,) = camera.show(CUP, times=20).objects
    camera.wait(30)
    (apple,) = camera.show(seen("apple", CUP.box.centre), times=4).objects
    assert apple.type == "apple"
    assert apple.id != cup.id


def test_label_info_may_come_late():
    camera = Camera()
    assert camera.show(seen("41", (0, 0, 1), also=[("7", 0.6)])) == Scene()
    assert "LabelInfo" in camera.builder.problem(camera.now)
    camera.builder.name_classes({41: "Coffee_Cup", 7: "red"}, camera.now)
    assert [(o.type, o.attributes) for o in camera.look().objects] == [("coffee cup", ("red",))]
    assert not camera.builder.problem(camera.now)


@pytest.mark.parametrize(
    ("kind", "also", "expected"),
    [
        ("cup", [("bowl", 0.95)], ("bowl", ())),
        ("red_cup", [], ("cup", ("red",))),
        ("cup", [("Blue", 0.99), ("green", 0.2)], ("cup", ("blue",))),
        ("apple", [("orange", 0.6)], ("apple", ())),
        ("orange juice", [], ("orange juice", ())),
        ("cup", [("12", 0.6)], ("cup", ())),
    ],
)
def test_class_and_attributes(kind, also, expected):
    (thing,) = Camera().show(seen(kind, (0, 0, 1), also=also)).objects
    assert (thing.type, thing.attributes) == expected


def test_an_attribute_changes_only_when_the_change_lasts():
    camera, red, blue = Camera(), seen("red cup", (0, 0, 1)), seen("blue cup", (0, 0, 1))
    scene = camera.show(red)
    assert camera.show(blue) == scene
    assert camera.show(blue, times=10).objects == (replace(scene.objects[0], attributes=("blue",)),)


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (seen("cup", (math.nan, 0, 0)), "its box has a bad number"),
        (seen("cup", (1e300, 0, 0)), "its box has a bad number"),
        (seen("cup", (0, 0, 0), (1, -1, 1)), "its box has a bad number"),
        (seen("cup", (0, 0, 0), turn=(0, 0, math.inf, 1)), "its box has a bad number"),
        (seen("cup", (0, 0, 0), score=math.nan), "its score is not finite"),
        (seen("cup", (0, 0, 0), score=0.4), "its score is below min_score"),
        (seen(" ? ", (0, 0, 0)), "it has no class"),
        (seen("red", (0, 0, 0)), "it has no class"),
        (replace(CUP, hypotheses=()), "it has no class"),
        (seen("Person", (0, 0, 0)), "its class is in ignore_classes"),
        (seen("9" * 5000, (0, 0, 0)), "its id or class is too long"),
        (seen("65535", (0, 0, 0)), "its class is a number that no LabelInfo names"),
        (replace(CUP, frame="camera"), "it is in another frame"),
        (replace(CUP, frame=""), "it is in another frame"),
    ],
)
def test_a_bad_detection_is_left_out_and_counted(bad, reason):
    camera = Camera()
    assert camera.show(bad, TABLE).types == ["table"]
    assert camera.counts == {f"left out: {reason}": 2}


def test_the_problem_names_both_frames_and_notices_silence():
    camera = Camera(frame="odom")
    camera.show(CUP)
    assert "in the frame 'map', and must be in 'odom'" in camera.builder.problem(camera.now)
    camera.show(replace(CUP, frame="/odom"))
    assert not camera.builder.problem(camera.now)
    assert "no detections" in camera.builder.problem(camera.now + 11)


def test_things_age_before_furniture_and_get_their_ids_back():
    camera, things = Camera(), (seen("dining table", (2, 0, 0.375), TABLE.box.size), CUP)
    scene = camera.show(*things)
    assert camera.wait(299) == scene
    assert camera.wait(2).types == ["dining table"]
    assert camera.wait(3300) == Scene()
    assert camera.show(*things) == scene


def test_zero_keeps_things_for_ever():
    camera = Camera(gone_seconds=0, forget_seconds=0, furniture_seconds=0)
    scene = camera.show(TABLE, CUP)
    camera.show(TABLE, times=200)
    assert camera.wait(1e9) == scene


def test_a_thing_is_gone_only_if_its_place_is_in_view():
    camera = Camera()
    camera.show(TABLE, SHELF, CUP)
    assert holders(camera.show(SHELF, times=200))["cup"] == "table"
    far_half = seen("table", (1.7, 0, 0.375), (0.6, 0.8, 0.75))
    assert holders(camera.show(far_half, times=200)) == {"cup": "table", "shelf": "", "table": ""}
    assert "cup" in camera.show(TABLE, times=90).types
    assert camera.show(TABLE, times=20).types == ["shelf", "table"]


def test_what_stands_on_what():
    scene = Camera().show(
        TABLE,
        seen("bowl", (2, 0, 0.79), (0.2, 0.2, 0.08)),
        seen("apple", (2, 0, 0.795), (0.07, 0.07, 0.07)),
        seen("plate", (2, 0, 0.755), (0.26, 0.26, 0.01)),
        seen("fork", (2.16, 0, 0.755), (0.02, 0.18, 0.01)),
        seen("pen", (1.6, 0, 0.755), (0.01, 0.14, 0.01)),
        seen("laptop", (1.6, 0, 0.77), (0.3, 0.2, 0.02)),
        seen("bin", (2, 0, 0.15), (0.3, 0.3, 0.3)),
        seen("lamp", (2, 0, 1.8), (0.3, 0.3, 0.3)),
        seen("bookcase", (0, 3, 1), (1, 0.3, 2)),
        seen("book", (0, 3, 1.3), (0.03, 0.15, 0.2)),
        seen("sink", (-2, 0, 0.8), (0.5, 0.4, 0.2)),
        seen("bottle", (-2, 0, 0.86), (0.08, 0.08, 0.3)),
    )
    assert {thing: holder for thing, holder in holders(scene).items() if holder} == {
        "apple": "bowl",
        "bowl": "plate",
        "plate": "table",
        "fork": "table",
        "pen": "table",
        "laptop": "table",
        "book": "bookcase",
        "bottle": "sink",
    }


@pytest.mark.parametrize(
    ("size", "turn", "at", "holder"),
    [
        ((2, 0.4, 0.75), yaw(45), (0.6, 0.6), "table"),
        ((2, 0.4, 0.75), yaw(45), (0.6, -0.6), ""),
        ((2, 0.4, 0.75), yaw(45), (0.9, 0), ""),
        ((2, 0.4, 0.75), (0, 0, 0, 0), (0.9, 0), "table"),
        ((2, 0.75, 0.4), (3, 0, 0, 3), (0.9, 0), "table"),
    ],
)
def test_boxes_are_oriented(size, turn, at, holder):
    scene = Camera().show(seen("table", (0, 0, 0.375), size, turn=turn), seen("cup", (*at, 0.8)))
    assert holders(scene)["cup"] == holder


@pytest.mark.parametrize("seed", range(10))
def test_any_heap_of_boxes_gives_sound_scenes_within_the_limit(seed):
    rng, camera = random.Random(seed), Camera(max_objects=15, min_sightings=1)

    def anything():
        return seen(
            rng.choice(["cup", "tray", "table"]),
            [rng.uniform(0, 0.3) for _ in range(3)],
            tuple(rng.choice([0, 0.01, 0.2, 0.2, 0.5]) for _ in range(3)),
            id=rng.choice(["", "", "a", "b", "c"]),
            turn=rng.choice([yaw(0), tuple(rng.gauss(0, 1) for _ in range(4))]),
        )

    for _ in range(40):
        camera.show(*(anything() for _ in range(rng.randrange(20))), times=1)
    assert any(thing.parent for scene in camera.scenes for thing in scene.objects)
    assert all(len(s.objects) <= 15 and sanitize_scene(s)[1] == [] for s in camera.scenes)


def test_a_full_scene_keeps_the_best_and_the_latest():
    camera = Camera(max_objects=2)
    scene = camera.show(TABLE, seen("pen", (9, 9, 1), score=0.6), CUP)
    assert scene.types == ["cup", "table"]
    assert camera.show(seen("book", (5, 5, 1))).types == ["book", "table"]
    assert camera.counts == {
        "left out: the message has more than max_objects": 2,
        "forgotten: the scene is at max_objects": 1,
    }


def test_revisions_grow_across_a_restart_and_made_up_ids_are_not_reused():
    revisions, given = [], []
    for _ in range(2):
        camera = Camera()
        for things in ([CUP], [CUP, TABLE]):
            camera.show(*things)
            revisions.append(camera.builder.revision)
        given.append(ids(camera.look()))
    assert revisions == sorted(set(revisions))
    assert given[0].isdisjoint(given[1])


def test_revisions_grow_when_the_clock_is_set_back(monkeypatch):
    camera = Camera()
    camera.show(CUP)
    before = camera.builder.revision
    monkeypatch.setattr("time.time_ns", lambda: 0)
    camera.show(TABLE)
    assert camera.builder.revision == before + 1


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"frame": ""}, "frame must name"),
        ({"detections_topic": "/camera/3d"}, "not a topic name"),
        ({"max_objects": 1001}, "max_objects must be from 1 to 1000"),
        ({"min_score": math.nan}, "min_score must be at least 0"),
    ],
)
def test_bad_parameters_are_refused(setting, cause):
    with pytest.raises(InputError, match=cause):
        DetectionParameters(**setting)
