# How the planner's work on one instruction ended. It does not say whether the task succeeded.

# The planner holds the task to be finished.
string DONE="done"
# It ran out of steps.
string STEP_LIMIT="step_limit"
# It found no plan.
string FAILED="failed"
string CANCELLED="cancelled"
# The planner, its model or the robot broke down.
string ERROR="error"

builtin_interfaces/Time stamp
# Keeps dialogues apart; may be empty. In a bench run it is the episode id.
string conversation
# The ResolvedInstruction, or for a planner that hears turns, the Utterance.
string instruction_id
string planner
# One of the constants above.
string status
# The reason, for any status but DONE.
string detail
# Every skill tried, in order.
SkillResult[] steps
# How many of the model's answers could not be used. Each cost a step.
uint32 bad_answers
Trace[] traces
Usage usage
# Time from instruction to result.
float64 seconds

# Additions that came after this type was fixed. Ignore keys that you do not know.
Extra[] extras
