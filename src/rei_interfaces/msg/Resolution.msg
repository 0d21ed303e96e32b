# What came of a PendingTurn. There is exactly one for each. Act on ResolvedInstruction, not on this.

# An instruction was published.
string RESOLVED="resolved"
# A Clarification was published.
string CLARIFY="clarify"
# The turn asks for nothing.
string NO_REQUEST="no_request"
# The person called the robot off.
string STOP="stop"
# The person called for help.
string ALERT="alert"
# The method gave no usable answer.
string FAILED="failed"
# The resolver or its model broke down.
string ERROR="error"
# The turn was given up: it was too old, a stop overtook it, or turns came faster than they could be resolved.
string DROPPED="dropped"

builtin_interfaces/Time stamp
# Keeps dialogues apart; may be empty. In a bench run it is the episode id.
string conversation
string turn_id
# One of the constants above.
string status
# The instruction for RESOLVED, and the best guess, if any, for CLARIFY.
ResolvedInstruction[<=1] instruction
# The question for CLARIFY.
Clarification[<=1] question
# The reason, where there is no instruction.
string detail
Usage usage
# Time taken to resolve the turn.
float64 seconds

# Additions that came after this type was fixed. Ignore keys that you do not know.
# fate: given (an instruction was published), proposed (one awaits a yes), declined (it was refused) or other.
# reply: the text of the Reply, if one was published.
Extra[] extras
