# One end of a topic, as its node sees it.

# The full name.
string topic
# How many opposite ends DDS has matched it with.
uint32 matched
