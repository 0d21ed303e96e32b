"""Times guidance's `select` on the steps that saycan_speed.py sends. It runs in guidance's venv."""

import json
import sys
import time

import guidance

model = guidance.models.Transformers(sys.argv[1], echo=False, dtype="float32")
model + "Hello" + guidance.select([" there", " you"])
times = []
for prompt, options in json.load(sys.stdin):
    began = time.perf_counter()
    assert (model + (prompt + guidance.select(options, name="skill")))["skill"] in options
    times.append(time.perf_counter() - began)
print(json.dumps(times))
