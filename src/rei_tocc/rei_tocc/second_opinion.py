"""Asks a language model which object a doubtful noun phrase refers to."""

from importlib.resources import files

from rei_core import ReiError, Scene, SceneObject, spoken, type_key
from rei_lm import LanguageModel, Message, Prompt, read_messages
from rei_tocc import lang
from rei_tocc.session.disambiguation import Doubt

MAX_TOKENS = 48
MAX_OPTIONS = 300
"""The model is not asked if there are more candidates than this."""
_UNKNOWN = "unknown"


class SecondOpinion:
    """The session's adviser, which is called with a doubt and returns the objects meant.

    It returns an empty list if the model fails, or if its reply is anything but the label of one
    listed candidate.
    """

    def __init__(self, model: LanguageModel) -> None:
        self._model = model
        self._system = read_messages(files(lang) / lang.LANGUAGE / "second_opinion.txt")

    def __call__(self, doubt: Doubt) -> list[SceneObject]:
        listed = _listed(doubt)
        if len(listed) > MAX_OPTIONS:
            return []
        question = Message("user", _question(doubt, listed))
        try:
            # The reply is not constrained by a grammar, which would turn a confused model's
            # nonsense into a valid choice.
            reply = self._model.generate(
                Prompt((*self._system, question), "Answer:", "second opinion"), MAX_TOKENS, ["\n"]
            )
        except ReiError:
            return []
        return [] if reply.truncated else _chosen(reply.text, doubt)


def _listed(doubt: Doubt) -> list[str]:
    if doubt.kinds_only:
        return list(dict.fromkeys(spoken(thing.type) for thing in doubt.options))
    return [_described(thing, doubt.scene) for thing in doubt.options]


def _described(thing: SceneObject, scene: Scene) -> str:
    name, holder = " ".join([*thing.attributes, spoken(thing.type)]), scene.get(thing.parent)
    facts = [name] if name != thing.id else []
    facts += [f"in or on {holder.id}"] if holder else []
    facts += ["in the robot's hand"] if thing.id == scene.held else []
    return f"{thing.id} ({', '.join(facts)})" if facts else thing.id


def _question(doubt: Doubt, listed: list[str]) -> str:
    things = "\n".join(" ".join(line.split()) for line in listed)
    dialogue = "\n".join(turn.line for turn in doubt.turns)
    phrase = f'"{doubt.expression}"' if doubt.expression else "(left unsaid)"
    role = f", the request's {doubt.role}" if doubt.role else ""
    return f"Things:\n{things}\n\nDialogue:\n{dialogue}\n\nPhrase: {phrase}{role}"


def _chosen(reply: str, doubt: Doubt) -> list[SceneObject]:
    """Reads the model's reply: an id selects that object, and a type selects all of that type."""
    label = reply.strip(" \t\"'`*.\u201c\u201d")
    if label.lower() == _UNKNOWN:
        return []
    instances = [t for t in doubt.options if label in (t.id, _described(t, doubt.scene))]
    kind = type_key(label.lower().removeprefix("the "))
    return instances or [thing for thing in doubt.options if type_key(thing.type) == kind]
