"""A language model that follows a script. Run as a module, it stands behind the real model node."""

import time
from types import MappingProxyType

from rei_core import Usage
from rei_lm import Choice, Completion

REWRITE = "Carry the mug to the shelf."
PLAN = ("find the mug", "pick up the mug", "find the shelf", "put down the mug", "done")


class ScriptedModel:
    facts = MappingProxyType({"back_end": "script"})

    def __init__(self, plan=PLAN, reply=REWRITE, truncated=False):
        self.plan, self.reply, self.truncated = plan, reply, truncated
        self.prompts, self.options = [], []

    def generate(self, prompt, max_tokens, stop=(), grammar=""):
        self.prompts.append(prompt)
        if "mumble" in prompt.messages[-1].content:
            return Completion("", usage=Usage(calls=1))
        if "slowly" in prompt.messages[-1].content.rpartition("Request:")[2]:
            time.sleep(2)
        if "explode" in prompt.messages[-1].content:
            raise MemoryError("on purpose")
        return Completion(self.reply, self.truncated, Usage(calls=1))

    def choose(self, prompt, options, log_weights):
        self.prompts.append(prompt)
        self.options.append([option.strip() for option in options])
        step = int(prompt.reply_start.rpartition("\n")[2].rstrip("."))
        wanted = self.plan[min(step, len(self.plan)) - 1]
        scores = [0.0 if option.strip() == wanted else -20.0 for option in options]
        index = max(range(len(options)), key=lambda i: scores[i] + log_weights[i])
        return Choice(index, tuple(scores), (True,) * len(options), Usage(calls=1))


if __name__ == "__main__":
    from rei_core.ros import run_node
    from rei_lm.ros.node import ModelNode

    run_node(lambda: ModelNode(lambda *_: ScriptedModel()))
