"""The entry point of the grounded resolver. docs/grounded.md explains its method."""

from functools import lru_cache
from pathlib import Path

from rei_core import (
    MAX_OBJECTS,
    Dialogue,
    InputError,
    Resolution,
    Scene,
    Turn,
    describe,
    sanitize_scene,
    sanitize_turn,
    type_key,
)
from rei_tocc.defaults import ENCODER, SHIPPED
from rei_tocc.ground.knowledge import Knowledge
from rei_tocc.ground.mentions import NameIndex
from rei_tocc.model import Model
from rei_tocc.protocol import Settings
from rei_tocc.second_opinion import SecondOpinion
from rei_tocc.session.decide import SessionSettings
from rei_tocc.session.history import History
from rei_tocc.session.interruptions import may_be_urgent
from rei_tocc.session.session import Session


class GroundedResolver:
    """Loads the model once, and resolves each dialogue in a new `Session`.

    Nothing but the model's caches is kept between calls.
    """

    def __init__(self, encoder: str = ENCODER) -> None:
        folder = _model_folder(encoder)
        try:
            self._model, self._knowledge = Model(folder), Knowledge.load(folder)
            self._model.load()
        except Exception as error:  # ONNX Runtime and tokenizers raise nothing more specific.
            raise InputError(f"cannot load the encoder in {folder}: {describe(error)}") from error

    def resolve(self, dialogue: Dialogue, scene: Scene | None, settings: Settings) -> Resolution:
        """Resolves the dialogue's pending turn.

        With no scene, the candidates are the things that the dialogue names. Invalid parts of a
        scene or a turn, such as a parent that does not exist, are ignored.
        """
        dialogue.check()
        scene = sanitize_scene(scene)[0] if scene else None
        index = _index(tuple(scene.types) if scene else ())
        history = History(self._model, self._knowledge, scene, index)
        *_, last = (history.add(sanitize_turn(turn, scene)[0]) for turn in dialogue.turns)
        adviser = SecondOpinion(settings.second_opinion) if settings.second_opinion else None
        session_settings = SessionSettings(settings.ask_below, settings.closed_world)
        session = Session(history, session_settings, adviser)
        return session.outcome(last).resolution(last)

    def may_be_urgent(self, turn: Turn) -> bool:
        """Returns, from the turn alone, whether it may be a stop or a call for help."""
        history = History(self._model, self._knowledge, None, _index(()))
        return may_be_urgent(history, history.add(turn))


def _model_folder(encoder: str) -> Path:
    """Returns the model folder that the `encoder` setting selects.

    The shipped model contains the pretrained encoder, so a local copy of that encoder selects the
    shipped model too.
    """
    folder = Path(encoder).expanduser()
    if (folder / "parser.onnx").is_file():
        return folder
    if encoder == ENCODER or (folder / "config.json").is_file():
        return SHIPPED
    raise InputError(
        f"cannot load the encoder {encoder!r}: it is no folder that `make train` wrote; "
        "leave it out for the shipped model"
    )


@lru_cache(maxsize=8)
def _index(types: tuple[str, ...]) -> NameIndex:
    by_key = {type_key(name): name for name in types if type_key(name)}
    if len(by_key) > MAX_OBJECTS:
        raise InputError(f"there are {len(by_key)} kinds of object; the limit is {MAX_OBJECTS}")
    return NameIndex([by_key[key] for key in sorted(by_key)])
