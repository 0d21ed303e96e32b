"""The grounded resolver's settings, apart from the code that needs torch."""

from pathlib import Path

ASK_BELOW = 0.6
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SHIPPED = Path(__file__).parents[1] / "data/grounded.safetensors"
