# What a piece of work cost in language-model calls.

uint32 calls
# Tokens in the prompts, cached ones included.
uint64 prompt_tokens
# Of those, the ones that were not computed again.
uint64 cached_tokens
uint64 completion_tokens
# Time spent in the model.
float64 seconds
