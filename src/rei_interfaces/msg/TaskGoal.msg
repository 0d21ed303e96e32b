# A household task as a condition on the scene. Things are named by SceneObject type.

string PLACE="pick_and_place_simple"
string STACK="pick_and_place_with_movable_recep"
string HEAT="pick_heat_then_place_in_recep"
string COOL="pick_cool_then_place_in_recep"
string CLEAN="pick_clean_then_place_in_recep"
string EXAMINE="look_at_obj_in_light"
string PLACE_TWO="pick_two_obj_and_place"

# One of the constants above.
string task_type
# The thing that the task is about.
string target
# Whether a slice of the target is wanted.
bool sliced
# Where it ends up. Empty for EXAMINE.
string destination
# What it is carried in. Only for STACK.
string container
# The light to turn on. Only for EXAMINE.
string lamp

# Additions that came after this type was fixed. Ignore keys that you do not know.
Extra[] extras
