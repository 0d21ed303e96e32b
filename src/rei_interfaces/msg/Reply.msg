# One short sentence for the robot to say, where a turn gives neither an instruction nor a question.

# It sounded like a request or an answer, and its meaning could not be made out.
string NOT_UNDERSTOOD="not_understood"
# It was given up: turns came too fast, or the assistant was not working.
string DROPPED="dropped"
# It was too old to act on, or what it referred to had expired.
string TOO_LATE="too_late"
# It was understood, and cannot be done.
string CANNOT_DO="cannot_do"
# It answered a question that someone else was asked.
string WRONG_PERSON="wrong_person"
# It called off part of an instruction, and the rest was cancelled with it.
string CANCELLED="cancelled"

builtin_interfaces/Time stamp
string id
# Keeps dialogues apart; may be empty.
string conversation
# The Utterance that this replies to.
string turn_id
# The id of the Person who spoke, if that is known.
string person
# The words to say.
string text
# One of the constants above. There may be others later.
string reason

# Additions that came after this type was fixed. Ignore keys that you do not know.
Extra[] extras
