"""Computes the digest by which a resumed run recognises its data set.

The digest of a data set must stay what it was in release 7707a0d, or stored runs could not be
resumed. So this module undoes later changes to the types before it hashes them.
"""

import hashlib
import re
from dataclasses import replace
from functools import lru_cache

from rei_core import Scene, known_types
from rei_data.episode import Dataset, Task

_NEWER_TURN_FIELDS = ("person", "pointing", "objects", "progress")
_NEWER_SCENE_FIELDS = ("attributes", "people", "robot_located", "origins", "supertype")
_DERIVED_FIELDS = ("alfred", "listed_scene")
_FIRST_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\s_]+")


def digest_of(dataset: Dataset) -> str:
    """Returns the SHA-256 of a data set's tasks, in hexadecimal.

    The data set's name, note and path play no part. Nor does it matter whether an object type is
    spelt "pill organiser" or `PillOrganiser`.
    """
    import msgspec

    # Encoding and decoding turns an int in a float field into a float. JSON would write 0 and 0.0
    # differently.
    tasks = msgspec.msgpack.decode(msgspec.msgpack.encode(dataset), type=Dataset).tasks
    plain = msgspec.to_builtins([_in_camel_case(task) for task in tasks])
    return hashlib.sha256(msgspec.json.encode(_without_newer_fields(plain))).hexdigest()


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


def _without_newer_fields(value: object) -> object:
    """Leaves out the fields that the release lacked, if they are unset or follow from others."""
    if isinstance(value, dict):
        newer = _NEWER_TURN_FIELDS if "speaker" in value else _NEWER_SCENE_FIELDS
        return {
            k: _without_newer_fields(v)
            for k, v in value.items()
            if k not in _DERIVED_FIELDS and (v or k not in newer)
        }
    return list(map(_without_newer_fields, value)) if isinstance(value, list | tuple) else value
