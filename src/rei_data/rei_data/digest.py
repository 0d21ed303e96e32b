"""The digest by which a run knows its data again. It is the same as in release 7707a0d."""

import hashlib
import re
from dataclasses import replace
from functools import lru_cache

from rei_core import Scene, known_types
from rei_data.episode import Dataset, Task

_LATER_OF_TURNS = ("person", "pointing", "objects", "progress")
_LATER_OF_SCENES = ("attributes", "people", "robot_located", "origins", "supertype")
_DERIVED = ("alfred", "listed_scene")
_FIRST_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\s_]+")


def digest_of(dataset: Dataset) -> str:
    """The SHA-256 of its tasks, wherever they came from and however they were spelt."""
    import msgspec

    # There and back, since 0 and 0.0 are written differently.
    tasks = msgspec.msgpack.decode(msgspec.msgpack.encode(dataset), type=Dataset).tasks
    plain = msgspec.to_builtins([_in_camel_case(task) for task in tasks])
    return hashlib.sha256(msgspec.json.encode(_without_later_fields(plain))).hexdigest()


def _in_camel_case(task: Task) -> Task:
    """Returns the task with its room as listed, and with every type spelt in CamelCase."""
    scene = task.listed_scene or task.scene
    if all(_camel_case(name) == name for name in scene.types):
        return replace(task, scene=scene, listed_scene=None)
    roles = {role: _camel_case(getattr(task.goal, role)) for role in task.goal.task_type.roles}
    links = {
        condition: tuple(replace(link, referent=_camel_case(link.referent)) for link in found)
        for condition, found in task.links.items()
    }
    goal = replace(task.goal, **roles)  # type: ignore[arg-type]
    return replace(task, scene=_renamed(scene), goal=goal, links=links, listed_scene=None)


def _renamed(scene: Scene) -> Scene:
    ids = {o.id: o.id.replace(o.type, _camel_case(o.type), 1) for o in scene.objects}
    objects = (
        replace(o, id=ids[o.id], type=_camel_case(o.type), parent=ids.get(o.parent, ""))
        for o in scene.objects
    )
    return replace(scene, objects=tuple(objects))


@lru_cache(maxsize=4096)
def _camel_case(name: str) -> str:
    if name in known_types() or not (" " in name or name[:1].islower()):
        return name
    return "".join(word.lower().capitalize() for word in _FIRST_WORD_BOUNDARY.split(name))


def _without_later_fields(value: object) -> object:
    """Leaves out the fields that the release lacked, if they are unset or follow from others."""
    if isinstance(value, dict):
        later = _LATER_OF_TURNS if "speaker" in value else _LATER_OF_SCENES
        return {
            k: _without_later_fields(v)
            for k, v in value.items()
            if k not in _DERIVED and (v or k not in later)
        }
    return list(map(_without_later_fields, value)) if isinstance(value, list | tuple) else value
