"""The errors that rei raises on purpose. Each message is meant for the user as it stands."""

from rei_core.domain.usage import Usage


class ReiError(Exception):
    """The base of them all."""


class InputError(ReiError):
    """An option, a file or a model that the user gave cannot be used."""


class InfrastructureError(ReiError):
    """A peer crashed, went away or missed its deadline."""


class NoAnswerError(ReiError):
    """A method or planner gave no usable answer, which is its own failure."""


class BadAnswerError(NoAnswerError):
    """One answer of a language model cannot be used. A planner may pay a step and ask again."""

    def __init__(self, message: str, usage: Usage | None = None) -> None:
        super().__init__(message)
        self.usage = usage or Usage()
        """What the call cost, where the model's back end raises this in place of a reply."""


def describe(error: BaseException) -> str:
    """One line for a message or a log, naming the type of an error that was not foreseen."""
    text = " ".join(str(error).split())
    return text if isinstance(error, ReiError) else f"{type(error).__name__}: {text}"
