# A ResolvedInstruction as structured requests. Act on this or on the instruction, not on both.

builtin_interfaces/Time stamp
# The id of the ResolvedInstruction. Cancel and PlanResult name it.
string instruction_id
# Keeps dialogues apart; may be empty.
string conversation
# The Utterance that it came from.
string turn_id
# In the order in which they are to be done.
ActionRequest[] requests
# Plan on this scene revision or a later one. 0 takes any.
uint64 scene_revision

# Additions that came after this type was fixed. Ignore keys that you do not know.
Extra[] extras
