"""Builds grammars in GBNF, the format that llguidance, llama.cpp and vLLM all read."""

import json
from collections.abc import Iterable, Mapping


def literal(text: str) -> str:
    """Returns the GBNF expression that matches exactly this text."""
    return json.dumps(text, ensure_ascii=False)


def one_of(texts: Iterable[str]) -> str:
    """Returns the GBNF expression that matches any one of these texts, such as `("a" | "b")`."""
    return f"({' | '.join(map(literal, dict.fromkeys(texts)))})"


def grammar_of(reply: str, rules: Mapping[str, str] | None = None) -> str:
    """Returns a whole grammar, for the `grammar` argument of `LanguageModel.generate`.

    For example, `grammar_of('"find the " thing', {"thing": one_of(["mug", "pen"])})` allows "find
    the mug" and "find the pen".

    Args:
        reply: The GBNF expression that the whole reply must match.
        rules: The expression of each rule that `reply`, or another rule, names.
    """
    # With the root a single name, llguidance reads the reply as one token of its lexer. Several
    # would be matched greedily, and "pen" could then never be followed by "cil".
    lines = {"root": "reply", "reply": reply, **(rules or {})}
    return "".join(f"{name} ::= {body}\n" for name, body in lines.items())
