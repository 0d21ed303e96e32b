# One thing to do, for an executive that reads no English.

string PUT="put"
# To a person.
string BRING="bring"
string PICK_UP="pick_up"
# It has a destination and no target.
string GO="go"
string FIND="find"
string OPEN="open"
string CLOSE="close"
string SWITCH_ON="switch_on"
string SWITCH_OFF="switch_off"
string CLEAN="clean"
string HEAT="heat"
string COOL="cool"
string CUT="cut"
string DISCARD="discard"
# Anything else. The verb and the text say what.
string OTHER="other"

# One of the constants above. Treat any that you do not know as OTHER.
string action
# The verb as it was said, with its particle: "pop", "turn off". May be empty.
string verb
# The ids of the SceneObjects to act on.
string[] target
# The id of the SceneObject or the Person that the target, or the robot, is to go to. Empty if none is known.
string[] destination
# The id of the SceneObject that the target is to be taken from, if that was said.
string[] source
# How many were asked for, or 0 if no number was said.
uint32 count
# When or whether to do it, in the person's words: "in ten minutes". Empty means now.
string condition
# This request alone, in words that need no context, with any condition and prohibition.
string text
# What the request names for a role, and the scene does not list. Such a thing has no id above.
string[] missing

# Additions that came after this type was fixed. Ignore keys that you do not know.
Extra[] extras
