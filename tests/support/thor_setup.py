"""Puts the stand-in for Unity, a display and a made-up checkout in place."""

import json
import os
import sys
from pathlib import Path

import fake_checkout


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


class StandIn:
    def __init__(self, folder, patch):
        self.folder = folder
        self.checkout = fake_checkout.make(folder / "data", "split")
        (folder / "layouts").symlink_to(self.checkout / "alfred/gen/layouts")
        program = Path(__file__).with_name("unity_stand_in.py")
        self.build = script(folder / "unity", f"exec '{sys.executable}' -S '{program}'")
        script(folder / "xdpyinfo", "echo GLX")
        patch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
        patch.setenv("DISPLAY", ":77")
        patch.setenv("STAND_IN", str(folder))

    def expect(self, *faults):
        """Sets the faults to come, and clears the log."""
        (self.folder / "faults.json").write_text(json.dumps(faults))
        (self.folder / "actions.jsonl").write_text("")

    @property
    def actions(self):
        lines = (self.folder / "actions.jsonl").read_text().split("\n")[:-1]
        return [json.loads(line) for line in lines]

    @property
    def verbs(self):
        return [action["action"] for action in self.actions]

    @property
    def pids(self):
        return {action["pid"] for action in self.actions}
