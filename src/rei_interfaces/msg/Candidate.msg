# Something that an expression may refer to.

string name
# From 0 to 1.
float32 probability
