"""Defines the ROS parameters of the assistant's nodes. config/assistant.yaml shows them all."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from rei_core import MAX_TURNS, InputError, Scene, known_types, type_key
from rei_core.runtime import (
    AT_LEAST_ONE,
    MAX_CONCURRENCY,
    NOT_NEGATIVE,
    ManagedParameters,
    Words,
    parameter,
)
from rei_core.text import is_misspelling, is_transposition, letters_and_digits
from rei_lm import server_url
from rei_tocc.assistant.hazards import default_hazards
from rei_tocc.defaults import ASK_BELOW, ENCODER
from rei_tocc.lang.verbs import ACTIONS
from rei_tocc.registry import check_second_opinion, resolver_class

_VERB = re.compile(r"[a-z]+([ _][a-z]+)*")
_LONG_ACTION = 6
"""Only actions this long are checked for misspellings, since "cook" is no typo for "cool"."""


def _check_objects(names: Words) -> None:
    Scene.of_names(names)
    kinds = {type_key(kind) for kind in known_types()}
    _refuse_run_on("objects", names, 3, lambda word: type_key(word) in kinds)


def _check_hazards(hazards: Words) -> None:
    for hazard in hazards:
        if not letters_and_digits(hazard):
            raise InputError(f"hazards has {hazard!r}, which is not a word")
    _refuse_run_on("hazards", hazards, 3, set(default_hazards()).__contains__)


def _refuse_run_on(name: str, items: Words, min_words: int, is_item: Callable[[str], bool]) -> None:
    """Raises for an item such as "mug sink plate", where the commas were probably forgotten.

    That is an item of at least `min_words` words, each of which `is_item` accepts by itself.
    """
    for item in items:
        if len(words := item.lower().split()) >= min_words and all(map(is_item, words)):
            raise InputError(f"{name} has {item!r} as one item: put commas between the words")


def _check_actions(actions: Words) -> None:
    for action in (action for action in actions if action not in ACTIONS):
        for known in sorted(
            ACTIONS, key=lambda known: letters_and_digits(known) != letters_and_digits(action)
        ):
            if (
                letters_and_digits(action) == letters_and_digits(known)
                or is_transposition(action, known)
                or (len(known) >= _LONG_ACTION and is_misspelling(action, known))
            ):
                raise InputError(f"actions has {action!r}; did you mean {known!r}?")
        if not _VERB.fullmatch(action):
            raise InputError(
                f"actions has {action!r}; each must be a verb in lower case, such as 'water', "
                f"or one of {', '.join(ACTIONS)}"
            )


def _check_vocabulary(path: str) -> None:
    if path and not Path(path).expanduser().is_file():
        raise InputError(f"cannot read the vocabulary {path}: there is no such file")


@dataclass(frozen=True, kw_only=True)
class _ConcurrentParameters(ManagedParameters):
    """The parameters that both nodes have."""

    concurrency: int = parameter(
        1, "In a bench run, the episodes that are played at once.", within=(1, MAX_CONCURRENCY)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.live and self.concurrency > 1:
            raise InputError("concurrency is for bench runs: a live assistant takes turns in order")


@dataclass(frozen=True, kw_only=True)
class MemoryParameters(_ConcurrentParameters):
    """The parameters of the `memory` node."""

    max_turns: int = parameter(
        30,
        f"Earlier turns kept of a conversation; on a robot, at most {MAX_TURNS - 2}.",
        within=(1, MAX_TURNS - 1),
        distinctive=True,
    )
    max_age: float = parameter(
        600.0, "Seconds for which a turn is kept; 0 for ever.", within=NOT_NEGATIVE
    )
    max_conversations: int = parameter(
        16, "Conversations kept.", within=AT_LEAST_ONE, distinctive=True
    )
    echo_seconds: float = parameter(
        10.0, "Seconds in which the robot may hear itself.", within=NOT_NEGATIVE, distinctive=True
    )
    pointing_seconds: float = parameter(
        3.0, "Seconds for which a ray awaits its turn.", within=NOT_NEGATIVE, distinctive=True
    )
    log_speech: bool = parameter(False, "Put what is said in the log.", distinctive=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        # Two places are kept free, for the pending turn and the question that it may answer.
        if self.live and self.max_turns > MAX_TURNS - 2:
            raise InputError(f"max_turns may be at most {MAX_TURNS - 2}, not {self.max_turns}")


@dataclass(frozen=True, kw_only=True)
class ToccParameters(_ConcurrentParameters):
    """The parameters of the `tocc` node."""

    method: str = parameter("grounded", "grounded, tocc or a plug-in.", check=resolver_class)
    encoder: str = parameter(ENCODER, "The model: the shipped one, or a folder.")
    objects: tuple[str, ...] = parameter(
        (),
        "The things in the room, where no scene is published.",
        changeable=True,
        check=_check_objects,
        phrase_words=2,
    )
    hazards: tuple[str, ...] = parameter(
        tuple(default_hazards()),
        "Words that make a guess risky. They take the place of the built-in list.",
        changeable=True,
        check=_check_hazards,
        distinctive=True,
    )
    ask_below: float = parameter(
        ASK_BELOW,
        "Ask when less confident than this.",
        within=(0.0, 1.0),
        changeable=True,
        distinctive=True,
    )
    actions: tuple[str, ...] = parameter(
        (), "The actions that the robot has. Empty for all.", check=_check_actions
    )
    vocabulary: str = parameter(
        "",
        "A YAML file of the household's own names for things and own hazards.",
        check=_check_vocabulary,
    )
    second_opinion: str = parameter(
        "",
        "A language model to ask about doubtful phrases. It is sent the dialogue and the scene.",
        check=server_url,
        distinctive=True,
    )
    second_opinion_name: str = parameter("", "Which of that server's models, if it has several.")
    second_opinion_seconds: float = parameter(
        5.0, "Seconds to wait for it, before the person is asked.", within=(0.001, 1e6)
    )
    question_seconds: float = parameter(
        30.0, "Seconds for which a question is open.", within=(0.001, 1e6), distinctive=True
    )
    max_turn_age: float = parameter(
        10.0,
        "A turn older than this, in seconds, starts nothing and gets a reply; 0 for no limit.",
        within=NOT_NEGATIVE,
        distinctive=True,
    )
    resume_seconds: float = parameter(
        120.0,
        "For so long after 'wait', 'carry on' gives the same request anew.",
        within=NOT_NEGATIVE,
        distinctive=True,
    )
    max_backlog: int = parameter(
        8, "Turns that may wait; older ones are dropped.", within=AT_LEAST_ONE, distinctive=True
    )
    scene_timeout: float = parameter(
        10.0, "Seconds to wait for a turn's scene.", within=NOT_NEGATIVE, distinctive=True
    )
    model_timeout: float = parameter(
        600.0, "Seconds to wait for the language model.", within=NOT_NEGATIVE
    )
    guess_after: int = parameter(
        -1,
        "In a bench run, guess after so many questions in a row; -1 never.",
        within=(-1, AT_LEAST_ONE[1]),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        check_second_opinion(self.method, self.second_opinion)


PARAMETERS = {"memory": MemoryParameters, "tocc": ToccParameters}
