"""Opens whatever `--dataset` names, and provides the starter episodes and their rooms."""

from dataclasses import replace
from pathlib import Path

from rei_core import InputError, Point, Scene, SceneObject
from rei_data.digest import digest_of as digest_of
from rei_data.episode import Dataset

STARTER = Path(__file__).parent / "data/starter.jsonl"
"""The path of the starter episodes, which are model-written and are not REI-Bench."""

_DUPLICATED_OBJECTS = {
    "kitchen": ("Mug", "red", "blue", "Shelf"),
    "lounge": ("Vase", "white", "green", "CoffeeTable"),
    "bathroom": ("Candle", "white", "yellow", "Toilet"),
    "bedroom": ("Mug", "white", "green", "Shelf"),
}
"""For each starter room: the object type to duplicate, the colour of the original, the colour of
the copy, and the receptacle that holds the copy.
"""


def load_dataset(
    path: Path | str = STARTER, *, robot_turns: bool = False, write_cache: bool = True
) -> Dataset:
    """Reads an episode file, or a checkout of the REI-Bench repository.

    Args:
        path: The file or the checkout's folder. By default, it is the starter episodes.
        robot_turns: Whether to keep the robot's lines in REI-Bench's dialogues. The authors leave
            them out. It has no effect on an episode file.
        write_cache: Whether a parsed checkout may be saved in the user's cache folder. An existing
            cache is read either way.

    Raises:
        InputError: The path does not exist, or the data has an error. The message gives its place.
    """
    # These are imported late, because `ros2 launch` may import this package with a Python that
    # lacks msgspec.
    from rei_data.formats.episode_file import read_episode_file
    from rei_data.sources.cache import cached
    from rei_data.sources.checkout import Checkout
    from rei_data.sources.rei_bench import read_rei_bench

    path = Path(path).expanduser()
    if not path.exists():
        raise InputError(f"the data set {path} does not exist")
    if path.suffix.lower() in (".yaml", ".yml"):
        raise InputError(f"{path} is a seed file; make episodes of it with rei generate")
    if not path.is_dir():
        return read_episode_file(path)
    checkout = Checkout(path.resolve())
    checkout.check()
    return cached(
        (checkout.root, robot_turns),
        checkout.fingerprint(),
        lambda: read_rei_bench(checkout, robot_turns),
        write_cache,
    )


def starter_room(name: str) -> Scene:
    """Returns a room of the starter episodes, for trying the assistant by hand.

    One object is duplicated in another colour, such as a red and a blue mug, so that a request can
    be ambiguous.

    Args:
        name: `kitchen`, `lounge`, `bathroom` or `bedroom`.

    Raises:
        InputError: There is no such room.
    """
    first_tasks = {"kitchen": 2, "lounge": 0, "bathroom": 1, "bedroom": 10}
    if name.lower() not in first_tasks:
        raise InputError(f"unknown room {name!r}; choose from {', '.join(first_tasks)}")
    scene = load_dataset().tasks[first_tasks[name.lower()]].scene
    object_type, colour, second_colour, place = _DUPLICATED_OBJECTS[name.lower()]
    if not scene.of_type(place):
        added = SceneObject.of_type(place, place, position=Point(-0.5, -3.0, 1.4))
        scene = replace(scene, objects=(*scene.objects, added))
    first, holder = scene.of_type(object_type)[0], scene.of_type(place)[0]
    second = replace(
        first,
        id=f"{first.id} 2",
        parent=holder.id,
        position=holder.position,
        attributes=(second_colour,),
    )
    others = (thing for thing in scene.objects if thing is not first)
    return replace(scene, objects=(*others, replace(first, attributes=(colour,)), second))
