"""The REI-Bench paper's pipeline for making vague dialogues, which docs/generate.md describes.

Start at pipeline.py. `seeds` reads the tasks, `writer` supplies sentences, `stages` and `harder`
make the conditions from them, and `mentions` filters the result.
"""
