"""Writing grammars in GBNF, which llguidance, llama.cpp and vLLM all read."""

import json
from collections.abc import Iterable, Mapping


def literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def one_of(texts: Iterable[str]) -> str:
    return f"({' | '.join(map(literal, dict.fromkeys(texts)))})"


def grammar_of(reply: str, rules: Mapping[str, str] | None = None) -> str:
    """A grammar from the expression for the whole reply, and the rules that this names."""
    # With the root a single name, llguidance reads the reply as one token of its lexer. Several
    # would be matched greedily, and "pen" could then never be followed by "cil".
    lines = {"root": "reply", "reply": reply, **(rules or {})}
    return "".join(f"{name} ::= {body}\n" for name, body in lines.items())
