"""What the assistant adds to a resolver on a real robot. docs/assistant.md describes it."""
