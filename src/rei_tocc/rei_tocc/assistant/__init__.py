"""The behaviour that the live assistant adds to a resolver on a real robot.

A resolver only says what a turn means. The assistant must also know what the robot is doing, so
that it can cancel, pause, confirm or refuse. This package holds that logic and imports no ROS;
`rei_tocc.ros` connects it to topics. docs/assistant.md describes the behaviour.

Start with `policy`, which takes an `incoming_turn` and returns a `decision`. It uses:

- `hazards`, to confirm a risky request that rests on a guess;
- `pauses`, to remember what "wait" stopped, so that "carry on" can resume it;
- `replies`, for what to say when there is neither an instruction nor a question;
- `vocabulary`, for a household's own names for objects.

The nodes use the other modules:

- `speech_filter` and `echo` check speech as it arrives;
- `narration` and `location_history` record what the robot did and where objects were;
- `backlog` holds the turns that wait to be resolved;
- `background_model` calls a language model under a time limit;
- `parameters` and `graph` define the nodes' parameters, and which nodes are started.
"""

from rei_tocc.assistant.graph import AssistantOptions, assistant_graph
from rei_tocc.assistant.narration import Narrator
from rei_tocc.phrases import fixed_phrase_kind

__all__ = ["AssistantOptions", "Narrator", "assistant_graph", "fixed_phrase_kind"]
