# The bench's verdict on one episode, published once the episode is over.

string SUCCESS="success"
# It failed, and no skill named the goal's target.
string OBJECT_OMISSION="object_omission"
# It failed in any other way that is the method's or the planner's own.
string EXECUTION_ERROR="execution_error"
# A crash, a dead peer or a deadline.
string INFRASTRUCTURE_ERROR="infrastructure_error"

builtin_interfaces/Time stamp
# The episode id.
string conversation
# Shared by the episodes that tell one task in different conditions.
string task
# Shared by the tasks that have one scene and goal.
string trial
# Such as "noised-mixed".
string condition
# One of the constants above.
string verdict
# What went wrong, where anything is known.
string detail
# The true goal.
TaskGoal goal
# Whether it held before the robot moved.
bool held_at_start
# The instruction that the planner was given, or empty.
string instruction
# Whether the resolver's structured goal was exactly the true one.
bool goal_correct
# Whether that instruction names the goal's target.
bool names_target
# What was taken for the target: the resolver's choice, or else the first thing picked up. May be empty.
string taken_for_target
# How many expressions of the request the data links to a referent, and how many of them the instruction has right.
uint32 links
uint32 links_correct
# Whether a question was put to the simulated user.
bool asked
# How many skills were tried.
uint32 steps
# How many of the model's answers the planner could not use.
uint32 bad_answers
# Why the simulator lost each attempt that it did. The episode is then played again from its start.
string[] restarts
# The resolver's and the planner's together.
Usage usage
# The time that the episode took, and the resolver's part of it.
float64 seconds
float64 resolver_seconds

# Additions that came after this type was fixed. Ignore keys that you do not know.
# blank_answer: "true" if the method is answers, and the file has no instruction for this episode.
Extra[] extras
