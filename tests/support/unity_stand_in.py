"""Speaks Unity's side of AI2-THOR's protocol on 127.0.0.1, for a crude room of its own.

It shares no code with rei. Its folder, named by STAND_IN, holds `layouts`, gets a log of all
actions, and may hold `faults.json`: a list of [action, "crash" | "hang" | "fail"], each used once.
"""

import http.client
import json
import math
import os
import signal
import time
from pathlib import Path

FOLDER = Path(os.environ["STAND_IN"])
SIZE = 300
DOORS = {"Fridge", "Microwave", "Cabinet", "Drawer", "Safe"}
FOOD = {"Apple", "Bread", "Lettuce", "Potato", "Tomato"}
SWITCHES = {"Faucet", "Microwave", "DeskLamp", "FloorLamp"}
VESSELS = {"Bowl", "Box", "Cup", "Mug", "Pan", "Plate", "Pot"}
MOVES = {"MoveAhead", "MoveBack", "MoveLeft", "MoveRight", "RotateHand"}
SETTINGS = {"Initialize", "SetStateOfAllObjects", "GetReachablePositions"}


def xyz(values):
    return dict(zip("xyz", map(float, values), strict=True))


def apart(a, b):
    return math.hypot(a["x"] - b["x"], a["z"] - b["z"])


class Room:
    def __init__(self, floor_plan=None):
        self.things, self.parents, self.held = {}, {}, None
        self.at, self.yaw, self.horizon = xyz((0, 0.9, 0)), 0.0, 0.0
        if floor_plan is None:
            return
        for name in json.loads((FOLDER / f"layouts/{floor_plan}-openable.json").read_text()):
            kind, *numbers = name.split("|")
            if len(numbers) == 4:
                self.add(name.rpartition("|")[0], kind, xyz(numbers[:3]), receptacle=True)
                kind = numbers.pop()
            self.add(name, kind, xyz(numbers), receptacle=True)
            if kind == "SinkBasin":
                self.add("|".join(["Faucet", *numbers]), "Faucet", xyz(numbers))
        for kind in json.loads((FOLDER / f"layouts/{floor_plan}-objects.json").read_text()):
            if kind.endswith("Lamp"):
                self.add(f"{kind}|+05.00|+00.00|+05.00", kind, xyz((5, 0, 5)), isToggled=True)

    def add(self, name, kind, position, **fields):
        self.things[name] = {
            "objectId": name,
            "objectType": kind,
            "position": position,
            "rotation": xyz((0, 0, 0)),
            "openable": kind in DOORS or kind == "Toilet",
            "toggleable": kind in SWITCHES,
            "sliceable": kind in FOOD,
            "receptacle": kind in VESSELS,
            **dict.fromkeys(("pickupable", "isOpen", "isToggled", "isSliced"), False),
            **fields,
        }

    def holders(self, name):
        return [parent, *self.holders(parent)] if (parent := self.parents.get(name)) else []

    def shut(self, name):
        return self.things[name]["objectType"] in DOORS and not self.things[name]["isOpen"]

    def visible(self, name):
        thing, holders = self.things[name], self.holders(name)
        near = apart(thing["position"], self.at) <= 1.5 or self.held in (name, *holders)
        return near and not thing["isSliced"] and not any(map(self.shut, holders))

    def act(self, action):
        """Whether it worked, or None for an action that Unity does not know."""
        verb = action["action"]
        if verb in MOVES | SETTINGS:
            return True
        if verb == "TeleportFull":
            self.at, self.yaw = xyz(action[axis] for axis in "xyz"), action["rotation"]["y"]
            self.horizon = action.get("horizon", 0.0)
            return True
        if verb == "SetObjectToggles":
            wanted = {toggle["objectType"]: toggle["isOn"] for toggle in action["objectToggles"]}
            for thing in self.things.values():
                thing["isToggled"] = wanted.get(thing["objectType"], thing["isToggled"])
            return True
        if verb == "SetObjectPoses":
            places = [thing for thing in self.things.values() if thing["receptacle"]]
            for pose in action["objectPoses"]:
                kind, at = pose["objectName"].split("_")[0], pose["position"]
                name = "{}|{x:+06.2f}|{y:+06.2f}|{z:+06.2f}".format(kind, **at)
                self.add(name, kind, at, pickupable=True)
                place = min(places, key=lambda place: apart(place["position"], at))
                if apart(place["position"], at) < 0.3:
                    self.parents[name] = place["objectId"]
            return True
        if verb in ("PutObject", "DropHandObject"):
            return self.release(action.get("receptacleObjectId"))
        return self.handle(verb, action["objectId"]) if "objectId" in action else None

    def release(self, place):
        if not self.held or (place and self.shut(place)):
            return False
        for name, thing in self.things.items():
            if self.held in (name, *self.holders(name)):
                thing["position"] = self.things[place]["position"] if place else self.at
        self.parents[self.held], self.held = place, None
        return True

    def handle(self, verb, name):
        thing = self.things[name]
        if not self.visible(name):
            return False
        if verb == "PickupObject":
            self.held, self.parents[name] = name, None
        elif verb in ("OpenObject", "CloseObject"):
            thing["isOpen"] = verb == "OpenObject"
        elif verb in ("ToggleObjectOn", "ToggleObjectOff"):
            thing["isToggled"] = verb == "ToggleObjectOn"
        elif verb == "SliceObject":
            thing["isSliced"], kind = True, f"{thing['objectType']}Sliced"
            for piece in (f"{name}|{kind}_{number}" for number in range(3)):
                self.add(piece, kind, thing["position"], pickupable=True)
                self.parents[piece] = self.parents.get(name)
        else:
            return None
        return True

    def metadata(self, action, worked):
        inside = {name: [] for name in self.things}
        for name in self.things:
            for holder in self.holders(name):
                inside[holder].append(name)
        objects = [
            thing
            | {"visible": self.visible(name), "distance": apart(thing["position"], self.at)}
            | {"receptacleObjectIds": inside[name] if thing["receptacle"] else None}
            for name, thing in self.things.items()
        ]
        cells = None
        if action == "GetReachablePositions":
            cells = [xyz((x / 2, 0.9, z / 2)) for x in range(-24, 25) for z in range(-24, 25)]
        return {
            "screenWidth": SIZE,
            "screenHeight": SIZE,
            "colors": [],
            "thirdPartyCameras": None,
            "objects": objects,
            "inventoryObjects": [{"objectId": self.held}] if self.held else [],
            "agent": {
                "position": self.at,
                "rotation": xyz((0, self.yaw, 0)),
                "cameraHorizon": self.horizon,
            },
            "actionReturn": cells,
            "lastActionSuccess": bool(worked),
            "errorCode": "InvalidAction" if worked is None else "",
            "errorMessage": "" if worked else f"{action} failed",
        }


def form(metadata):
    # Unity sends the bottom row first. That row is red here, and the rest black.
    image = b"\xff\0\0" * SIZE + bytes(3 * SIZE * (SIZE - 1))
    text = 'text/plain; charset="utf-8"'
    parts = [
        ('name="image"; filename="frame.rgb"', "application/octet-stream", image),
        ('name="metadata"', text, json.dumps(metadata).encode()),
        ('name="token"', text, os.environ["AI2THOR_CLIENT_TOKEN"].encode()),
    ]
    head = "\r\n--EDGE\r\nContent-Type: {}\r\nContent-disposition: form-data; {}\r\n\r\n"
    body = b"".join(head.format(kind, name).encode() + data for name, kind, data in parts)
    return body + b"\r\n--EDGE--\r\n"


def fault_for(verb):
    path = FOLDER / "faults.json"
    faults = json.loads(path.read_text()) if path.exists() else []
    if faults and faults[0][0] == verb:
        path.write_text(json.dumps(faults[1:]))
        return faults[0][1]
    return None


def main():
    assert os.environ["AI2THOR_HOST"] == "127.0.0.1"
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # As a stuck Unity does.
    link = http.client.HTTPConnection("127.0.0.1", int(os.environ["AI2THOR_PORT"]))
    room, action, worked = Room(), {"action": "Start", "sequenceId": 0}, True
    while True:
        verb = action["action"]
        with (FOLDER / "actions.jsonl").open("a") as log:
            print(json.dumps(action | {"pid": os.getpid()}), file=log)
        fault = fault_for(verb)
        if fault == "crash":
            os._exit(3)
        if fault == "hang":
            time.sleep(600)
        if verb == "Reset":
            room, worked = Room(action["sceneName"].removesuffix("_physics")), True
        elif verb != "Start":
            worked = False if fault else room.act(action)
        state = {"sequenceId": action["sequenceId"], "activeAgentId": 0}
        state["agents"] = [room.metadata(verb, worked)]
        headers = {"Content-Type": "multipart/form-data; boundary=EDGE"}
        try:
            link.request("POST", "/train", form(state), headers)
            action = json.loads(link.getresponse().read())
        except OSError:
            time.sleep(600)  # Unity outlives its client.


if __name__ == "__main__":
    main()
