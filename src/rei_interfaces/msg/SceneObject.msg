# One thing in a Scene. Perception that knows only names may leave all but id and type unset.

# Unique in the scene.
string id
# What it is: "Potato", "pill organiser".
string type
# The id of what it is in or on. Empty if that is nothing, or unknown.
string parent
# Whether position is known.
bool has_position
# In the Scene's frame, in metres.
geometry_msgs/Point position
# Metres from where the robot works. Skills take the nearest instance of a type.
float64 distance
# Near enough to handle, in view and not shut in.
bool visible

# What can be done with it.
bool pickupable
bool receptacle
bool openable
bool toggleable
bool sliceable

# The state that it is in.
bool is_open
bool is_on
bool heated
bool cooled
bool cleaned
# It is a slice of its type.
bool sliced

# Additions that came after this type was fixed. Ignore keys that you do not know.
# attributes: what perception says of it, with commas between: "red, empty".
Extra[] extras
