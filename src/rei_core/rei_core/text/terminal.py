"""Users' text on a terminal."""


def printable(text: str) -> str:
    """With spaces for control characters, so that it can send no command to a terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
