"""Makes users' text safe to print on a terminal."""


def printable(text: str) -> str:
    """Replaces each unprintable character by a space, so the text cannot control a terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
