"""Checks one detection, and works out its object type and attributes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from rei_bridges.detections.box import Box
from rei_bridges.parameters import DetectionParameters
from rei_core import MAX_NAME_LENGTH, InputError, spoken, type_key


class Hypothesis(NamedTuple):
    """A class that the detector proposes for a detection, with its score."""

    class_id: str
    score: float


@dataclass(frozen=True)
class Detection:
    """One detection as the detector gave it."""

    hypotheses: tuple[Hypothesis, ...]
    box: Box
    frame: str
    id: str = ""


@dataclass(frozen=True)
class Sighting:
    """A detection that has passed the checks."""

    object_type: str
    attributes: frozenset[str]
    score: float
    box: Box
    detector_id: str


class WrongFrameError(InputError):
    """A detection is not in the frame of the scene."""


class UnnamedClassError(InputError):
    """A detection's class is a number that no LabelInfo has named."""


class DetectionParser:
    """Turns detections into sightings.

    A class that is one of `attribute_words`, or starts with one, gives an attribute. So "red cup"
    becomes the type "cup" with the attribute "red".
    """

    def __init__(self, settings: DetectionParameters) -> None:
        self.labels: Mapping[int, str] = {}
        """The names of the numbered classes."""
        self._settings = settings
        self._attribute_words = frozenset(map(spoken, settings.attribute_words))
        self._ignored = frozenset(map(type_key, settings.ignore_classes))

    def parse(self, detection: Detection) -> Sighting:
        """Returns a sighting, or raises `InputError` with one of a few fixed reasons."""
        self._check(detection)
        # Ties are broken by name, so that the order of the hypotheses does not matter.
        ranked = sorted(detection.hypotheses, key=lambda one: (-one.score, one.class_id))
        likely = [
            (self._name(c), score) for c, score in ranked if score >= self._settings.min_score
        ]
        if not likely:
            raise InputError("its score is below min_score")
        classes = [(name, score) for name, score in likely if name not in self._attribute_words]
        name, score = classes[0] if classes else ("", 0.0)
        if name is None:
            raise UnnamedClassError("its class is a number that no LabelInfo names")
        attributes = {word for word, _ in likely if word and word in self._attribute_words}
        words = name.split()
        while len(words) > 1 and words[0] in self._attribute_words:
            attributes.add(words.pop(0))
        object_type = " ".join(words)
        if not type_key(object_type):
            raise InputError("it has no class")
        if type_key(object_type) in self._ignored:
            raise InputError("its class is in ignore_classes")
        detector_id = detection.id.strip() if self._settings.use_ids else ""
        return Sighting(object_type, frozenset(attributes), score, detection.box, detector_id)

    def _check(self, detection: Detection) -> None:
        if detection.frame.lstrip("/") != self._settings.frame.lstrip("/"):
            raise WrongFrameError("it is in another frame")
        if not detection.box.is_valid:
            raise InputError("its box has a bad number")
        if not detection.hypotheses:
            raise InputError("it has no class")
        if not all(math.isfinite(score) for _, score in detection.hypotheses):
            raise InputError("its score is not finite")
        names = (detection.id, *(class_id for class_id, _ in detection.hypotheses))
        if max(map(len, names)) > MAX_NAME_LENGTH:
            raise InputError("its id or class is too long")

    def _name(self, class_id: str) -> str | None:
        """Returns the class in lower-case words, or None for a number that has no name yet."""
        class_id = class_id.strip()
        name = self.labels.get(int(class_id)) if class_id.isdecimal() else class_id
        return None if name is None else spoken(name)[:MAX_NAME_LENGTH]
