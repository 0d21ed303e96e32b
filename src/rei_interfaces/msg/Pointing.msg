# Someone points. It goes with that person's next Utterance, if that comes soon enough.

# Its frame must be the Scene's.
std_msgs/Header header
# Keeps dialogues apart; may be empty.
string conversation
# The id of the Person who points. Empty if that is unknown.
string person
# The ray starts here, at the eye or the elbow.
geometry_msgs/Point origin
# It passes through here, at the fingertip, and goes on for any distance.
geometry_msgs/Point toward

# Additions that came after this type was fixed. Ignore keys that you do not know.
Extra[] extras
