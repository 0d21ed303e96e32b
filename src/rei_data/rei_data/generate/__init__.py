"""The paper's pipeline for making vague dialogues. docs/generate.md describes it."""
