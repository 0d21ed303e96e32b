"""The commands `rei generate` and `rei data`, one in each file."""
