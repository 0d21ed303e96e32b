"""Describes the names, flags and topics that the rei on the import path offers.

To pin a new release, run `python tests/support/public_api.py > FOLDER/api.json` at its commit,
where FOLDER is that release's folder under tests/fixtures.
"""

import argparse
import dataclasses
import enum
import inspect
import json
from importlib import import_module
from unittest import mock

MODULES = (
    "rei_bench.bag rei_bench.report rei_core rei_data rei_lm rei_planner rei_sim rei_tocc"
).split()


def arguments_of(function):
    """Returns the arguments in order, with `*` before keyword-only and `=` after optional ones."""
    return [
        "*" * (given.kind is given.KEYWORD_ONLY)
        + given.name
        + "=" * (given.default is not given.empty or "VAR" in given.kind.name)
        for given in inspect.signature(function).parameters.values()
    ]


def describe(name, value):
    """Yields each dotted name that an offered value brings, with its arguments if it has any."""
    if not inspect.isclass(value):
        yield name, arguments_of(value) if inspect.isfunction(value) else None
        return
    ours = [base for base in value.__mro__ if base.__module__.startswith("rei_")]
    is_plain = issubclass(value, enum.Enum) or not any("__init__" in vars(base) for base in ours)
    yield name, None if is_plain else arguments_of(value)
    members = {member for base in ours for member in vars(base)}
    if dataclasses.is_dataclass(value):
        members |= {field.name for field in dataclasses.fields(value)}
    for member in sorted(member for member in members if not member.startswith("_")):
        found = getattr(value, member, None)
        is_call = inspect.isfunction(found) or inspect.ismethod(found)
        yield f"{name}.{member}", arguments_of(found) if is_call else None


def offered_names():
    modules = map(import_module, MODULES)
    return dict(
        entry
        for module in modules
        for name in module.__all__
        for entry in describe(f"{module.__name__}:{name}", getattr(module, name))
    )


def command_parser():
    """Returns the parser that the `rei` command builds, with all of its commands."""
    from rei_bench.cli import main

    stop = {"autospec": True, "side_effect": KeyboardInterrupt}
    with mock.patch.object(argparse.ArgumentParser, "parse_args", **stop) as parse:
        main([])
    return parse.call_args.args[0]


def command_lines(parser, words=()):
    """Yields the shortest line for each command, and that line with each flag added in turn."""
    required, optional = list(words), []
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, command in action.choices.items():
                yield from command_lines(command, (*words, name))
            return
        values = [] if action.nargs == 0 else [next(iter(action.choices or ["1"]))]
        if action.required:
            required += [*action.option_strings[:1], *values]
        elif action.dest != "help":
            optional += [[flag, *values] for flag in action.option_strings] or [values]
    for added in ([], *optional):
        yield " ".join([*required, *added])


def topic_types():
    from rei_core.ros import topics

    found = [value for value in vars(topics).values() if isinstance(value, topics.Topic)]
    return {topic.name: topic.type.__name__ for topic in found}


if __name__ == "__main__":
    api = {
        "names": {
            name: given if given is None else " ".join(given)
            for name, given in offered_names().items()
        },
        "command_lines": list(command_lines(command_parser())),
        "topics": topic_types(),
    }
    print(json.dumps(api, indent=1))
