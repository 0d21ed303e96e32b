# What is in the room and in which state. It never holds the goal.

std_msgs/Header header
# The conversation that it belongs to, or empty for all. In a bench run it is the episode id.
string conversation
# Grows with every change, across episodes too.
uint64 revision
# Sorted by type, then id, so that the order gives nothing away.
SceneObject[] objects
# The id of the object in the robot's hand, or empty.
string held
# The type on which "put down" would put it, or empty.
string place
# Where the robot stands and which way it faces. A resolver takes a pose that is left unset as unknown.
geometry_msgs/Pose robot

# Additions that came after this type was fixed. Ignore keys that you do not know.
# slot: in a bench run, which of the episodes played at once this belongs to. Slot 0 leaves it out.
# catalogue: under the paper's protocol, in an episode's first scene, the types that the data set adds to AI2-THOR's, as JSON.
Extra[] extras
