"""A tiny checkout in REI-Bench's layouts. All of its content is made up for the tests."""

import json

TASK = "pick_and_place_simple-Apple-None-CounterTop-99/trial_A"
KEYS = [f"{context}-{level}" for context in "123" for level in "123"]
SPLIT = "data/rei_bench/splits/rei_bench.json"
ALFRED = "data/raw/alfred/json_2.1.0"


def located(kind, x, y, z):
    return [kind, [4 * x, 4 * x, 4 * z, 4 * z, 4 * y, 4 * y]]


def pose(name, x, y, z):
    return {
        "objectName": f"{name}_0000",
        "position": {"x": x, "y": y, "z": z},
        "rotation": {"x": 0, "y": 0, "z": 0},
    }


def trial(poses, taken, holder):
    pick_up = {
        "action": "PickupObject",
        "objectId": "{}|{:+06.2f}|{:+06.2f}|{:+06.2f}".format(*taken),
        "coordinateObjectId": located(*taken),
        "coordinateReceptacleObjectId": located(*holder),
    }
    return {
        "task_type": "pick_and_place_simple",
        "pddl_params": {"object_target": taken[0], "parent_target": "CounterTop"},
        "scene": {
            "floor_plan": "FloorPlan99",
            "object_poses": poses,
            "object_toggles": [{"objectType": "DeskLamp", "isOn": False}],
            "dirty_and_empty": True,
            "init_action": {"action": "TeleportFull", "x": 0, "y": 0.9, "z": 0, "rotation": 90},
        },
        "plan": {"high_pddl": [{"planner_action": pick_up}], "low_actions": []},
        "turk_annotations": {"anns": [{"task_desc": "move that thing"}, {"task_desc": "b"}]},
    }


def lines(key):
    """Names the apple as often as the key's condition would, and Mug Hero where it is noised."""
    context, level = key.split("-")
    named = [level != "3" or index == 0 for index in range(3)]
    if context == "3":
        named[1:] = False, False
    noise = "" if context == "1" else " Mug Hero agrees."
    turns = [f"I think of {'the apple' if n else 'it'}.{noise}" for n in named]
    return [*turns, f"Move {'the apple' if level == '1' else 'the fruit'}."]


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content, indent=1))


def make(root, layout):
    """`layout` is "split" or "prepared"."""
    types = [
        "Apple",
        "Egg",
        "Fridge",
        "CounterTop",
        "Sink",
        "SinkBasin",
        "Faucet",
        "Window",
        "Microwave",
        "DeskLamp",
    ]
    save(root / "alfred/gen/layouts/FloorPlan99-objects.json", types)
    fixtures = [
        "Fridge|+03.00|+00.00|+00.00",
        "CounterTop|-03.00|+00.90|+00.00",
        "CounterTop|+03.00|+00.90|-03.00",
    ]
    fixtures += ["Sink|+00.00|+00.90|+03.00|SinkBasin", "Microwave|-03.00|+01.00|+03.00"]
    save(root / "alfred/gen/layouts/FloorPlan99-openable.json", dict.fromkeys(fixtures, ()))
    poses = [pose("Apple", 3, 1.2, 0.1), pose("Egg", 0.1, 1.8, -3)]
    poses += [pose("Potato", -3, 0.95, 0.2), pose("Pan", -3, 0.95, -0.2)]
    main = trial(poses, ("Apple", 3, 1.2, 0.1), ("Fridge", 3, 0, 0))
    if layout == "prepared":
        for key in KEYS:
            *earlier, request = (f"Human: {line}" for line in lines(key))
            added = {f"robot_human_memory{key}": earlier, f"task_desc{key}": request}
            main["turk_annotations"]["anns"][1] |= added
        save(root / ALFRED / TASK / "pp/ann_1.json", main)
        return root
    entry = {"task": TASK, "repeat_idx": 1, "reference": "apple"}
    for key in KEYS:
        entry[f"memory{key}"] = "".join(f"Alice: {line} \n\nRobot: Yes.\n" for line in lines(key))
    save(root / SPLIT, {"valid_seen": [entry]})
    save(root / ALFRED / "train" / TASK / "traj_data.json", main)
    # Only this other trial tells of the cabinet that the egg is in.
    other = trial([pose("Egg", 0, 1.8, -3)], ("Egg", 0, 1.8, -3), ("Cabinet", 0.4, 2, -3))
    save(root / ALFRED / "train/other/trial_B/traj_data.json", other)
    save(root / ALFRED / "tests_seen/trial_C/traj_data.json", {"scene": {}})
    return root
