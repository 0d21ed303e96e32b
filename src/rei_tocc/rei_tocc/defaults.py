"""The grounded resolver's settings, apart from the code that loads its model."""

from pathlib import Path

ASK_BELOW = 0.7
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SHIPPED = Path(__file__).parent / "model"
NOT_ENGLISH = "it does not read as English"
