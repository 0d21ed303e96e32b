# A piece of a planner's reasoning, kept for study.

# What it is, such as "saycan.scores" or "pddl.problem".
string kind
# How many steps had been carried out by then.
uint32 step
# JSON, in a shape that kind decides.
string json
