# A referring expression and what it was taken to mean.

# The words as they were said: "the heated one".
string expression
# The thing, under the name that the scene or the dialogue gives it.
string referent
# The SceneObject or the Person meant, where one instance is. Otherwise empty.
string object_id
# Its part in the request, such as "target" or "destination". May be empty.
string role
# From 0 to 1.
float32 confidence
# What was considered, best first. May be empty.
Candidate[] candidates

# Additions that came after this type was fixed. Ignore keys that you do not know.
# in_scene: "false" for a thing that was named, and that the scene does not list.
Extra[] extras
