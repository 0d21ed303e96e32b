# A question to the person, about a request that could not be settled.

builtin_interfaces/Time stamp
string id
# Keeps dialogues apart; may be empty. In a bench run it is the episode id.
string conversation
# The Utterance that is being asked about.
string turn_id
# The words to say.
string question
# The vague words that the question is about, if any.
string expression
# Their part in the request, as in Reference. May be empty.
string role
# The answers on offer, in the order in which the question names them. Empty for an open question.
string[] options
# After this moment an answer starts nothing. Zero means never.
builtin_interfaces/Time expires
# Where the question asks for a yes or a no: what a yes would start. Do not act on it.
ResolvedInstruction[<=1] proposal

# Additions that came after this type was fixed. Ignore keys that you do not know.
# candidate: the id of a SceneObject or a Person that is on offer. There may be several.
# in_doubt: "true" if the proposal is the resolver's best guess, and not a sure one that is held back.
Extra[] extras
