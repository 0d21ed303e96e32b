# Who is in the room. Each message takes the place of the one before.

# Its frame must be the Scene's.
std_msgs/Header header
# The conversation that it belongs to, or empty for all.
string conversation
Person[] people

# Additions that came after this type was fixed. Ignore keys that you do not know.
Extra[] extras
