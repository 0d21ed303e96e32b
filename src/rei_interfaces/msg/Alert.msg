# Someone called for help. This is no safety function.

builtin_interfaces/Time stamp
string id
# Keeps dialogues apart; may be empty. In a bench run it is the episode id.
string conversation
string turn_id
# What the person said.
string text
# From 0 to 1, or NaN where the method gives none.
float32 confidence

# Additions that came after this type was fixed. Ignore keys that you do not know.
# person: the id of the Person who called, if that is known.
Extra[] extras
