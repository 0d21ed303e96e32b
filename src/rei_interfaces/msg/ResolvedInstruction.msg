# A clear instruction to act on.

builtin_interfaces/Time stamp
# Unique to this instruction. Cancel and PlanResult name it.
string id
# Keeps dialogues apart; may be empty. In a bench run it is the episode id.
string conversation
# The Utterance that it came from.
string turn_id
# What the person said.
string original_text
# The same request in words that need no context.
string text
# Empty where the method does not tell which expressions it resolved.
Reference[] references
# From 0 to 1, or NaN where the method gives none.
float32 confidence
# Whether goal is set: the request is a household task, and the method yields goals.
bool has_goal
TaskGoal goal
# What resolved it, such as "tocc".
string method
# Plan on this scene revision or a later one. 0 takes any.
uint64 scene_revision

# Additions that came after this type was fixed. Ignore keys that you do not know.
# requests: its ActionRequests, as a JSON array of objects.
# condition: a time or a condition, in the person's words. With any, it is not all for now. There may be several.
# stands_for: the id of an earlier Utterance whose request it confirms or gives anew. There may be several.
Extra[] extras
