# One call to the language model. Services cannot be bagged on Jazzy, so calls are mirrored as these.

builtin_interfaces/Time stamp
# Keeps dialogues apart; may be empty. In a bench run it is the episode id.
string conversation
# The node that called.
string caller
Prompt prompt
# What the reply had to fit, in GBNF, or empty.
string grammar
# The text that was generated, or the option that was chosen.
string reply
# Why the call failed, or empty.
string error_msg
Usage usage

# Additions that came after this type was fixed. Ignore keys that you do not know.
Extra[] extras
