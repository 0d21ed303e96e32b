"""The paper's TOCC method, in which a language model rewrites the request as an instruction."""

from importlib.resources import files

from rei_core import Dialogue, Instruction, NoAnswerError, Resolution, Scene, Status
from rei_lm import Message, Prompt, read_messages
from rei_tocc.protocol import Resolver, Settings

MAX_TOKENS = 96


class RewriteResolver(Resolver):
    """The resolver `tocc`. As in the paper, it reads only the dialogue and never the scene."""

    uses_model = True
    uses_scene = False

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._examples = read_messages(files("rei_tocc") / "data/rewrite.txt")

    def resolve(self, dialogue: Dialogue, scene: Scene | None = None) -> Resolution:
        earlier = "\n".join(turn.line for turn in dialogue.context) or "(nothing)"
        question = f"Said earlier:\n{earlier}\nRequest:\n{dialogue.pending.line}"
        prompt = Prompt((*self._examples, Message("user", question)), "Instruction:", "tocc")
        completion = self.model.generate(prompt, MAX_TOKENS, stop=["\n"])
        if completion.truncated:
            raise NoAnswerError(f"the rewrite did not end within {MAX_TOKENS} tokens")
        text = completion.text.strip().strip('"“”*`').strip()
        if not any(character.isalpha() for character in text):
            raise NoAnswerError("the rewrite is empty")
        return Resolution(Status.RESOLVED, Instruction(text))
