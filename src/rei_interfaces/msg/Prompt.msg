# What a language model is to continue.

ChatMessage[] messages
# The start of the model's reply, which it carries on from.
string reply_start
# Prompts with the same key share a key-value cache, so the start that they have in common is computed once.
string cache_key
