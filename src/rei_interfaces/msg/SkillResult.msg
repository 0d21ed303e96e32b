# What came of one Skill.

# There is no such thing here.
string ABSENT="absent"
# It is too far away or out of view.
string NOT_VISIBLE="not_visible"
# It is shut in, or the place to put down is closed.
string CLOSED="closed"
string HAND_FULL="hand_full"
string HAND_EMPTY="hand_empty"
# No place to put down was found first.
string NO_PLACE="no_place"
# It is in that state already.
string ALREADY="already"
# This cannot be done with it, or not in its present state.
string IMPOSSIBLE="impossible"
# The rules allowed it, but a collision or the like did not.
string PHYSICAL="physical"

builtin_interfaces/Time stamp
# Keeps dialogues apart; may be empty. In a bench run it is the episode id.
string conversation
# The instruction that it was carried out for.
string instruction_id
Skill skill
bool success
# On failure, one of the constants above.
string error_code
# On failure, the reason in words that a planner can use.
string error_msg
# The instance that was acted on, if any.
string object_id

# Additions that came after this type was fixed. Ignore keys that you do not know.
Extra[] extras
