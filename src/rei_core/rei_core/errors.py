"""The errors that rei raises on purpose. Each message can be shown to the user as it is."""

from rei_core.domain.usage import Usage


class ReiError(Exception):
    """The base class of every error that rei raises on purpose."""


class InputError(ReiError):
    """An option, a file or a model that the user gave cannot be used. Commands exit with 2."""


class InfrastructureError(ReiError):
    """Something that rei depends on, such as a node or a server, failed or timed out."""


class NoAnswerError(ReiError):
    """A resolver or a planner gave no usable answer.

    Unlike `InfrastructureError`, this counts as a failure of the method that is being evaluated.
    """


class BadAnswerError(NoAnswerError):
    """One reply of a language model cannot be used.

    A planner may count the reply as a spent step, and ask the model again.
    """

    def __init__(self, message: str, usage: Usage | None = None) -> None:
        super().__init__(message)
        self.usage = usage or Usage()
        """What the call cost, if the model's back end raised this instead of returning a reply."""


def describe(error: BaseException) -> str:
    """Returns an error as one line of text, for a message or a log.

    The line starts with the error's type unless it is a `ReiError`.
    """
    text = " ".join(str(error).split())
    return text if isinstance(error, ReiError) else f"{type(error).__name__}: {text}"
