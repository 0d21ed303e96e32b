# One thing that the robot can do.

string FIND="find"
string PICK_UP="pick up"
string PUT_DOWN="put down"
string OPEN="open"
string CLOSE="close"
string TURN_ON="turn on"
string TURN_OFF="turn off"
string SLICE="slice"

# One of the constants above.
string action
# A SceneObject type.
string object_type
# One instance of that type. Empty leaves the choice to the robot.
string object_id

# Additions that came after this type was fixed. Ignore keys that you do not know.
Extra[] extras
