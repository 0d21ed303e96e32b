"""The grounded resolver's settings, apart from the code that needs torch."""

from pathlib import Path

ASK_BELOW = 0.7
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SHIPPED = Path(__file__).parents[1] / "data/grounded.safetensors"
NOT_ENGLISH = "it does not read as English"
