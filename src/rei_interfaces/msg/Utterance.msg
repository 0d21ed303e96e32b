# One turn of speech. The robot also reports here what it said and did.

string HUMAN="human"
string ROBOT="robot"

# When it was said; a turn that is too old starts nothing. May be zero. In the memory's copies, when the memory heard it.
builtin_interfaces/Time stamp
# Unique to this turn. The memory makes one up if it is empty.
string id
# Keeps dialogues apart; may be empty. In a bench run it is the episode id.
string conversation
# HUMAN or ROBOT. Empty counts as HUMAN.
string speaker
string text
# Whoever needs the scene for this turn waits for this revision or a later one. 0 takes any.
uint64 scene_revision

# Additions that came after this type was fixed. Ignore keys that you do not know.
# person: the id of the Person who spoke.
# pointing: six numbers with spaces between, the origin and toward of a Pointing.
# object: in a robot's turn, the id of a SceneObject that it handled. There may be several.
#   The memory's copy of a human turn has those that its instruction was about.
# fate: in the memory's copy of a human turn, as in its Resolution.
# slot: in a bench run, which of the episodes played at once this belongs to. Slot 0 leaves it out.
Extra[] extras
