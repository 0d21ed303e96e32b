"""Lists reasons why a turn gave no order, as they appear in a resolution's `detail`."""

GONE = "what was asked about is no longer here"
NO_ANSWER = "it does not answer the question"
OBJECTION = "someone said no to it"
SAID_NO = "the person said no"
STILL_UNCLEAR = "the answers have left it unclear"
UNCLEAR_CORRECTION = "it corrects the request, but not to anything clear"
FOR_SOMEONE_ELSE = "it is said to someone else"
