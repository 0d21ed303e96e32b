"""What a turn amounts to, given the conversation so far."""
