"""The request fields with which servers constrain a reply to a grammar or to a list of names."""

import json
from collections.abc import Callable, Sequence
from typing import Any

GRAMMAR_FIELDS: dict[str, Callable[[str], dict[str, Any]]] = {
    "grammar": lambda text: {"grammar": text},  # llama.cpp
    "structured_outputs": lambda text: {"structured_outputs": {"grammar": text}},  # vLLM
    "guided_grammar": lambda text: {"guided_grammar": text},  # vLLM before 0.11
}


def schema_fields(names: Sequence[str]) -> dict[str, Any]:
    """Returns the fields that ask for a JSON object holding one of the names."""
    schema = {
        "type": "object",
        "properties": {"next": {"type": "string", "enum": list(names)}},
        "required": ["next"],
        "additionalProperties": False,
    }
    described = {"name": "choice", "strict": True, "schema": schema}
    return {"response_format": {"type": "json_schema", "json_schema": described}}


def chosen_name(text: str) -> str:
    """Returns the name in a reply to `schema_fields`, or else the whole reply."""
    try:
        return str(json.loads(text)["next"])
    except (LookupError, TypeError, ValueError):
        return text
