"""What planners show to a language model, and how they read its answers."""
