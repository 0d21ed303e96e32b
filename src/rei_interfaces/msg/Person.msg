# Someone in the room.

# Unique among the people and the scene's objects.
string id
# What they are called: "Mina", "Dad". May be empty.
string name
# Whether position is known.
bool has_position
# Of the head, in the Scene's frame, in metres.
geometry_msgs/Point position
# Whether facing is known.
bool has_facing
# The direction that they face, in the Scene's frame. Only x and y count.
geometry_msgs/Vector3 facing

# Additions that came after this type was fixed. Ignore keys that you do not know.
Extra[] extras
