"""The immutable types for dialogues, scenes, skills and goals. Import them from `rei_core`."""
