"""The grounded resolver's defaults, which can be imported without loading its model."""

from pathlib import Path

ASK_BELOW = 0.7
"""The default confidence below which the resolver asks a question."""
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
"""The default `encoder`. It names the pretrained base, and selects the shipped model."""
SHIPPED = Path(__file__).parent / "model"
"""The folder of the model that comes with rei."""
NOT_ENGLISH = "it does not read as English"
"""The `detail` of a resolution for a turn that is not in English."""
