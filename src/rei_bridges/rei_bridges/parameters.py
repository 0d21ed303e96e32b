"""The parameters of the bridges' nodes."""

from dataclasses import dataclass

from rei_bridges.topic_names import check_ids, check_topic
from rei_core import MAX_OBJECTS, InputError
from rei_core.runtime import NOT_NEGATIVE, POSITIVE, ManagedParameters, parameter

_FURNITURE = """armchair bathtub bed bench bookcase bookshelf cabinet couch counter countertop
cupboard desk dishwasher door drawer dresser freezer fridge microwave nightstand oven refrigerator
shelf sideboard sink sofa stove table toilet wardrobe window worktop"""

# Orange is left out, because a detector that says it usually means the fruit.
_COLOURS = "black blue brown gray green grey pink purple red white yellow"


def _check_frame(frame: str) -> None:
    if not frame.strip("/ "):
        raise InputError("frame must name a fixed frame with z up, such as map")


@dataclass(frozen=True, kw_only=True)
class DetectionParameters(ManagedParameters):
    """The parameters of the detections node."""

    detections_topic: str = parameter(
        "detections", "The topic of the vision_msgs/Detection3DArray.", check=check_topic
    )
    label_info_topic: str = parameter(
        "label_info", "The topic of the vision_msgs/LabelInfo.", check=check_topic
    )
    frame: str = parameter(
        "map",
        "The frame that detections must be in. It is fixed, with z up and the floor at 0.",
        check=_check_frame,
    )
    min_score: float = parameter(
        0.5, "A hypothesis that scores less than this is ignored.", within=NOT_NEGATIVE
    )
    min_sightings: int = parameter(
        2, "A thing enters the scene once this many messages have had it.", within=(1, 100)
    )
    use_ids: bool = parameter(True, "Trust the detector's ids. Turn it off if they are indices.")
    match_distance: float = parameter(
        0.2, "Metres that a thing with no id may move between sightings.", within=POSITIVE
    )
    min_move: float = parameter(
        0.05, "Metres that a thing must move to be published again.", within=NOT_NEGATIVE
    )
    support_gap: float = parameter(
        0.05, "Metres allowed between a thing and the surface under it.", within=(0.0, 1.0)
    )
    gone_seconds: float = parameter(
        10.0,
        "A thing is gone once its holder has been seen without it for this long; 0 for never.",
        within=NOT_NEGATIVE,
    )
    forget_seconds: float = parameter(
        300.0, "Seconds for which an unseen thing is kept; 0 for ever.", within=NOT_NEGATIVE
    )
    furniture_seconds: float = parameter(
        3600.0, "Seconds for which unseen furniture is kept; 0 for ever.", within=NOT_NEGATIVE
    )
    max_objects: int = parameter(300, "The most things in the scene.", within=(1, MAX_OBJECTS))
    furniture: tuple[str, ...] = parameter(
        tuple(_FURNITURE.split()), "The classes that stay where they are.", phrase_words=2
    )
    attribute_words: tuple[str, ...] = parameter(
        tuple(_COLOURS.split()), "The words that describe a thing and are not its class."
    )
    ignore_classes: tuple[str, ...] = parameter(
        ("person", "background", "unlabeled"),
        "The classes that are kept out of the scene.",
        phrase_words=2,
    )


@dataclass(frozen=True, kw_only=True)
class HriParameters(ManagedParameters):
    """The parameters of the hri node."""

    humans_namespace: str = parameter(
        "/humans", "The namespace of the ROS4HRI topics.", check=check_topic
    )
    intents_topic: str = parameter("/intents", "The topic of the intents.", check=check_topic)
    voices: tuple[str, ...] = parameter(
        ("anonymous_speaker",),
        "The ids of voices to subscribe to from the start, so that no first sentence is missed.",
        check=check_ids,
    )
    grace_seconds: float = parameter(
        5.0,
        "Speech counts for this long before its voice is tracked, and after it is lost.",
        within=(0.0, 3600.0),
    )
    person_seconds: float = parameter(
        0.5, "A new voice's speech waits at most this long for its person.", within=(0.0, 10.0)
    )
    hold_seconds: float = parameter(
        0.2, "Requests wait this long for a cancel that was sent before them.", within=(0.0, 10.0)
    )
    max_request_age: float = parameter(
        5.0,
        "A request that the bridge has fallen this many seconds behind is dropped; 0 for no limit.",
        within=NOT_NEGATIVE,
    )
    publish_people: bool = parameter(True, "Publish the tracked persons on the people topic.")
    publish_intents: bool = parameter(True, "Publish requests and cancels as intents.")


PARAMETERS = {"detections": DetectionParameters, "hri": HriParameters}
