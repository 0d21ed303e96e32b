"""The frozen types for dialogues, scenes, skills and goals. `rei_core` offers them."""
