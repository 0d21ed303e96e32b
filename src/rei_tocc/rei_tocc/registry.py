"""Finds resolvers by name: the built-in ones, and plug-ins in the group `rei.resolvers`."""

from rei_core import Dialogue, InputError, Resolution, Scene, Turn
from rei_core.runtime import find_class, names_in
from rei_lm import LanguageModel, server_url
from rei_tocc.defaults import ASK_BELOW, ENCODER
from rei_tocc.protocol import Resolver, Settings
from rei_tocc.rewrite import RewriteResolver

_GROUP = "rei.resolvers"


class _Grounded(Resolver):
    """Wraps the grounded resolver, so that ONNX Runtime is imported only when one is created."""

    yields_goal = True

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        if not 0 <= settings.ask_below <= 1:
            raise InputError(f"ask_below must be from 0 to 1, not {settings.ask_below}")
        try:
            from rei_tocc.grounded import GroundedResolver
        except ImportError as error:
            raise InputError(
                f"the grounded resolver needs {error.name}: pip install onnxruntime 'tokenizers<1'"
            ) from error
        self._loaded = GroundedResolver(settings.encoder)

    def resolve(self, dialogue: Dialogue, scene: Scene | None = None) -> Resolution:
        return self._loaded.resolve(dialogue, scene, self.settings)

    def may_be_urgent(self, turn: Turn) -> bool:
        return self._loaded.may_be_urgent(turn)


_BUILT_IN: dict[str, type[Resolver]] = {"tocc": RewriteResolver, "grounded": _Grounded}


def resolver_names() -> list[str]:
    """Returns the names of the built-in resolvers and of the installed plug-ins."""
    return names_in(_GROUP, _BUILT_IN)


def resolver_class(name: str) -> type[Resolver]:
    """Returns the resolver class that has this name, such as "grounded" or "tocc".

    Raises `InputError` if the name is unknown or its plug-in cannot be loaded.
    """
    return find_class(name, _GROUP, _BUILT_IN, Resolver)


def load_grounded(
    ask_below: float = ASK_BELOW,
    encoder: str = ENCODER,
    second_opinion: LanguageModel | None = None,
) -> Resolver:
    """Loads the grounded resolver.

    When its confidence is below `ask_below`, it asks the language model `second_opinion`, if one is
    given, and then the person. `encoder` may be a folder that `make train` wrote.

    Raises `InputError` if `ask_below` is not from 0 to 1, or if the model cannot be loaded.
    """
    return _Grounded(Settings(None, ask_below, encoder, second_opinion=second_opinion))


def check_second_opinion(method: str, second_opinion: str) -> None:
    """Raises `InputError` if `second_opinion` is a bad URL, or if `method` would ignore it.

    Only the method "grounded" uses a second opinion. An empty `second_opinion` always passes.
    """
    server_url(second_opinion)
    if second_opinion and method != "grounded":
        raise InputError(f"second_opinion is for the grounded method, not {method}")
