# A human turn to be understood, with the context in which it was said.

builtin_interfaces/Time stamp
# Keeps dialogues apart; may be empty. In a bench run it is the episode id.
string conversation
Utterance turn
# The earlier turns, oldest first.
Utterance[] context
# The revision of the DialogueContext that ends with this turn.
uint64 context_revision
# The question that this turn may answer, if there is one.
Clarification[<=1] open_question
# The latest instructions that are not known to be finished or cancelled, oldest first. Do not act on them.
ResolvedInstruction[] open_instructions

# Additions that came after this type was fixed. Ignore keys that you do not know.
# said_at: when the turn was said, in seconds of the system's clock.
# possible_echo: present where the turn may be the robot hearing itself.
Extra[] extras
