# Stop working on an instruction. This is no emergency stop.

builtin_interfaces/Time stamp
# Keeps dialogues apart; may be empty. In a bench run it is the episode id.
string conversation
# The ResolvedInstruction, or for a planner that hears turns, the Utterance. Empty where none is known
# to be open: stop whatever is being done for this conversation.
string instruction_id
string reason

# Additions that came after this type was fixed. Ignore keys that you do not know.
Extra[] extras
