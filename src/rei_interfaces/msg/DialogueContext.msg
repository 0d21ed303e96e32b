# What the memory holds of one conversation. State only: it triggers nothing.

builtin_interfaces/Time stamp
# Keeps dialogues apart; may be empty. In a bench run it is the episode id.
string conversation
# Grows with every change to the memory.
uint64 revision
# Oldest first.
Utterance[] turns
# The question that awaits an answer, if there is one.
Clarification[<=1] open_question
# The latest instructions that are not known to be finished or cancelled, oldest first. Do not act on them.
ResolvedInstruction[] open_instructions

# Additions that came after this type was fixed. Ignore keys that you do not know.
Extra[] extras
