# One message of a Prompt.

# "system", "user" or "assistant".
string role
string content
